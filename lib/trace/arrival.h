/* What the order in which a thread's intervals arrive says about them. Nearly always, each end that
 * has a name has that of the innermost begin, and then both can be passed on as they are. Stretches
 * of an input are watched on their own, and then joined. Zeroed is empty. */
#ifndef PROF_TRACE_ARRIVAL_H
#define PROF_TRACE_ARRIVAL_H
#include "trace/interval.h"

struct prof_arrival {
	const struct prof_thread *thread; /* as it first came */
	bool has_spans, has_named_ends;
	/* Counted over neighbours: the spans that have a length and are not firm; the edges. */
	struct prof_series {
		uint64_t count;
		uint64_t backwards;	  /* sorts before its predecessor */
		uint64_t inward, outward; /* lies within it; lies around it */
		struct prof_times first, last;
	} spans, edges;
	/* The ends whose begins came before the stretch, and then the begins that are open. */
	const struct prof_frame **frames;
	size_t early, count, capacity;
	bool names_cross;
};

static inline bool prof_times_hold(const struct prof_times *outer, const struct prof_times *inner)
{
	return prof_times_before(outer, inner) && !prof_num_less(outer->end, inner->end);
}

/* A begin or end has no length, so it can only go backwards. */
__attribute__((always_inline)) static inline void
prof_series_add(struct prof_series *series, const struct prof_times *times, bool has_length)
{
	if (!series->count++) {
		series->first = *times;
	} else {
		series->backwards += prof_times_before(times, &series->last);
		series->inward += has_length && prof_times_hold(&series->last, times);
		series->outward += has_length && prof_times_hold(times, &series->last);
	}
	series->last = *times;
}

static inline void prof_series_join(struct prof_series *series, const struct prof_series *later)
{
	if (!later->count)
		return;
	prof_series_add(series, &later->first, true);
	series->count += later->count - 1;
	series->backwards += later->backwards;
	series->inward += later->inward;
	series->outward += later->outward;
	series->last = later->last;
}

static inline void prof_arrival_nest(struct prof_arrival *arrival, bool is_begin,
				     const struct prof_frame *frame)
{
	if (!is_begin && arrival->count > arrival->early) {
		arrival->names_cross |= arrival->frames[--arrival->count] != frame && frame;
	} else if (arrival->count < PROF_MAX_DEPTH &&
		   PROF_GROW(arrival->frames, arrival->capacity, arrival->count + 1)) {
		arrival->frames[arrival->count++] = frame;
		arrival->early += !is_begin;
	} else {
		arrival->names_cross = true;
	}
}

static inline void prof_arrival_add(struct prof_arrival *arrival,
				    const struct prof_interval *interval)
{
	const struct prof_times *times = &interval->times;
	if (!arrival->thread)
		arrival->thread = interval->thread;
	if (prof_is_edge(interval)) {
		prof_series_add(&arrival->edges, times, false);
		arrival->has_named_ends |= interval->kind == PROF_INTERVAL_END && interval->frame;
		prof_arrival_nest(arrival, interval->kind == PROF_INTERVAL_BEGIN, interval->frame);
	} else if (interval->kind == PROF_INTERVAL_SPAN) {
		arrival->has_spans = true;
		if (!(interval->flags & PROF_INTERVAL_FIRM) &&
		    prof_num_less(times->start, times->end))
			prof_series_add(&arrival->spans, times, true);
	}
}

static inline void prof_arrival_join(struct prof_arrival *arrival, const struct prof_arrival *later)
{
	arrival->has_spans |= later->has_spans;
	arrival->has_named_ends |= later->has_named_ends;
	prof_series_join(&arrival->spans, &later->spans);
	prof_series_join(&arrival->edges, &later->edges);
	for (size_t i = 0; i < later->count; i++)
		prof_arrival_nest(arrival, i >= later->early, later->frames[i]);
	arrival->names_cross |= later->names_cross;
}

static inline bool prof_arrival_names_nest(const struct prof_arrival *arrival)
{
	return !arrival->names_cross && !arrival->edges.backwards;
}

/* Writers that record a span when it ends put the inner of two equal spans first, too. A rare
 * late parent says nothing, since a streaming writer cannot hold a long span's place. */
static inline bool prof_came_children_first(const struct prof_arrival *arrival)
{
	return arrival->spans.outward > arrival->spans.inward + arrival->spans.count / 256;
}
#endif
