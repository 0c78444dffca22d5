#include "trace/timeline.h"

#include "trace/lanes.h"
#include "trace/pairing.h"

struct prof_timeline_thread {
	const struct prof_thread *named;
	uint32_t lane_count;
	struct prof_arrival arrival;
	/* If live. */
	struct prof_pairs pairs;
	struct prof_num last_time;
};

/* The owners of the tracks that are no thread's. */
static const char untimed, asides;

/* NULL if memory ran out. Valid until the next call. */
static struct prof_timeline_thread *thread_of(struct prof_timeline *timeline,
					      const struct prof_thread *thread)
{
	uint64_t number = prof_map_get(&timeline->by_identity, thread->identity->id);
	if (!number) {
		number = timeline->thread_count + 1;
		if (!PROF_RESERVE(timeline->threads, timeline->thread_capacity, number) ||
		    !prof_map_put(&timeline->by_identity, thread->identity->id, number))
			return NULL;
		timeline->threads[timeline->thread_count++] = (struct prof_timeline_thread){
			.named = thread,
			.lane_count = 1,
			.arrival.thread = thread,
			.pairs.repeated_attr = timeline->repeated_attr,
			.last_time = prof_num_of(INT64_MIN),
		};
	}
	return &timeline->threads[number - 1];
}

const struct prof_thread *prof_timeline_thread(const struct prof_timeline *timeline, size_t index)
{
	return timeline->threads[index].named;
}

const struct prof_thread *prof_timeline_named(const struct prof_timeline *timeline,
					      const struct prof_thread *thread)
{
	uint64_t number = prof_map_get(&timeline->by_identity, thread->identity->id);
	return number ? timeline->threads[number - 1].named : thread;
}

static struct prof_outlet *outlet_of(struct prof_timeline *timeline)
{
	timeline->outlet.sink = timeline->sink;
	timeline->outlet.reading.metric = timeline->counter;
	return &timeline->outlet;
}

void prof_timeline_batch_add(struct prof_timeline_batch *batch,
			     const struct prof_interval *interval)
{
	struct prof_sort_batch *intervals = &batch->intervals;
	if (interval->flags & PROF_INTERVAL_UNTIMED) {
		prof_interval_pack(intervals, &untimed, interval);
	} else if (interval->kind == PROF_INTERVAL_ASIDE) {
		prof_interval_pack(intervals, &asides, interval);
	} else if (interval->group && prof_is_edge(interval)) {
		prof_pack_grouped_edge(&batch->grouped_edges, interval);
	} else {
		prof_interval_pack(intervals, interval->thread->identity, interval);
		if (PROF_GROW(batch->arrivals, batch->arrival_capacity, intervals->recent + 1))
			prof_arrival_add(&batch->arrivals[intervals->recent], interval);
	}
}

void prof_timeline_batch_sort(struct prof_timeline_batch *batch)
{
	prof_sort_batch_sort(&batch->intervals);
	prof_sort_batch_sort(&batch->grouped_edges);
}

void prof_timeline_batch_clear(struct prof_timeline_batch *batch)
{
	prof_sort_batch_clear(&batch->intervals);
	prof_sort_batch_clear(&batch->grouped_edges);
	for (size_t i = 0; i < batch->arrival_capacity; i++) {
		free(batch->arrivals[i].frames);
		batch->arrivals[i] = (struct prof_arrival){ 0 };
	}
}

void prof_timeline_batch_free(struct prof_timeline_batch *batch)
{
	prof_timeline_batch_clear(batch);
	prof_sort_batch_free(&batch->intervals);
	prof_sort_batch_free(&batch->grouped_edges);
	free(batch->arrivals);
}

static int take(struct prof_timeline *timeline, struct prof_timeline_batch *batch,
		struct prof_error *err)
{
	for (size_t i = 0; i < batch->arrival_capacity; i++) {
		const struct prof_arrival *later = &batch->arrivals[i];
		if (!later->thread)
			continue;
		struct prof_timeline_thread *known = thread_of(timeline, later->thread);
		if (!known)
			return prof_fail_memory(err);
		prof_arrival_join(&known->arrival, later);
		timeline->has_lasting_spans |= later->spans.count || later->edges.count;
	}
	timeline->has_asides |= prof_map_get(&batch->intervals.by_owner, (uintptr_t)&asides) != 0;
	timeline->grouped_edges.budget_shift = PROF_SECOND_SORTER_SHIFT;
	/* Pairing adds intervals while it reads the edges, whose sorter must then be left alone. */
	if (prof_sorter_take(&timeline->intervals, &batch->intervals, err) < 0 ||
	    (batch->grouped_edges.track_count &&
	     prof_sorter_take(&timeline->grouped_edges, &batch->grouped_edges, err) < 0))
		return -1;
	prof_timeline_batch_clear(batch);
	return 0;
}

int prof_timeline_take(struct prof_timeline *timeline, struct prof_timeline_batch *batch,
		       struct prof_error *err)
{
	return take(timeline, &timeline->singles, err) < 0 ? -1 : take(timeline, batch, err);
}

static int put_untimed(void *context, const struct prof_interval *interval, struct prof_error *err)
{
	struct prof_timeline *timeline = context;
	const struct prof_thread *thread = interval->thread;
	if (interval->flags & PROF_INTERVAL_NAMES_THREAD) {
		struct prof_timeline_thread *known = thread_of(timeline, thread);
		if (!known)
			return prof_fail_memory(err);
		known->named = thread;
	}
	return prof_outlet_put(outlet_of(timeline),
			       thread ? prof_timeline_named(timeline, thread) : NULL, interval,
			       err);
}

static int put_live(struct prof_timeline *timeline, const struct prof_interval *interval,
		    struct prof_error *err)
{
	if (interval->flags & PROF_INTERVAL_UNTIMED)
		return put_untimed(timeline, interval, err);
	struct prof_timeline_thread *known = thread_of(timeline, interval->thread);
	if (!known)
		return prof_fail_memory(err);
	bool is_span = interval->kind == PROF_INTERVAL_SPAN;
	timeline->spans_out_of_order +=
		is_span && prof_num_less(interval->times.start, known->last_time);
	if (interval->kind != PROF_INTERVAL_POINT)
		known->last_time = interval->times.end;
	struct prof_outlet *outlet = outlet_of(timeline);
	if (prof_pairs_put(&known->pairs, outlet, known->named, interval, err) < 0)
		return -1;
	return is_span ? prof_outlet_put_leave(outlet, known->named, interval, err) : 0;
}

int prof_timeline_add(struct prof_timeline *timeline, const struct prof_interval *interval,
		      struct prof_error *err)
{
	if (timeline->is_live && !timeline->is_started && interval->kind != PROF_INTERVAL_ASIDE &&
	    !(interval->group && prof_is_edge(interval)))
		return put_live(timeline, interval, err);
	struct prof_timeline_batch *singles = &timeline->singles;
	prof_timeline_batch_add(singles, interval);
	bool is_full = prof_sort_batch_is_full(&singles->intervals) ||
		       prof_sort_batch_is_full(&singles->grouped_edges);
	return is_full ? take(timeline, singles, err) : 0;
}

int prof_timeline_start(struct prof_timeline *timeline, struct prof_error *err)
{
	if (timeline->is_started)
		return 0;
	timeline->is_started = true;
	if (take(timeline, &timeline->singles, err) < 0 ||
	    prof_pair_grouped_edges(timeline, err) < 0 ||
	    take(timeline, &timeline->singles, err) < 0)
		return -1;
	return prof_intervals_read(&timeline->intervals, &untimed, put_untimed, timeline, err);
}

int prof_timeline_read_asides(const struct prof_timeline *timeline, prof_interval_visitor *visit,
			      void *context, struct prof_error *err)
{
	return prof_intervals_read(&timeline->intervals, &asides, visit, context, err);
}

struct replay {
	struct prof_timeline *timeline;
	const struct prof_thread *thread;
	struct prof_num last_time;
	struct prof_num end; /* that of the timeline, or later */
	uint32_t late_depth; /* of the open spans that began after it */
	struct prof_pairs pairs;
	struct prof_lanes lanes;
};

static int put_edge(void *context, const struct prof_interval *interval, struct prof_error *err)
{
	struct replay *replay = context;
	replay->last_time = interval->times.start;
	return prof_pairs_put(&replay->pairs, replay->lanes.outlet, replay->thread, interval, err);
}

/* Leaves out the spans within one that begins after the end, which keeps the last time. */
static int put_edge_if_needed(void *context, const struct prof_interval *interval,
			      struct prof_error *err)
{
	struct replay *replay = context;
	if (prof_is_edge(interval) && prof_num_less(replay->end, interval->times.start)) {
		bool is_begin = interval->kind == PROF_INTERVAL_BEGIN;
		uint32_t depth = replay->late_depth;
		replay->late_depth = is_begin ? depth + 1 : depth - (depth > 0);
		if (depth > !is_begin)
			return 0;
	}
	return put_edge(context, interval, err);
}

static bool edges_pair_in_turn(const struct prof_timeline *timeline,
			       const struct prof_arrival *arrival)
{
	if (timeline->edges_come_unsorted)
		return prof_arrival_names_nest(arrival) || !arrival->has_named_ends;
	return prof_arrival_names_nest(arrival) &&
	       !(timeline->is_window && arrival->count > arrival->early);
}

static int put_edges(struct replay *replay, const struct prof_timeline_thread *known,
		     struct prof_error *err)
{
	struct prof_timeline *timeline = replay->timeline;
	const struct prof_arrival *arrival = &known->arrival;
	replay->thread = known->named;
	/* No edge is earlier than the input's first time. */
	struct prof_num end =
		prof_moment_time(timeline->end, arrival->edges.first.start, PROF_LATEST);
	if (arrival->edges.count && prof_num_less(end, replay->end))
		replay->end = end;
	bool needs_no_repair = prof_arrival_names_nest(arrival) && !arrival->count;
	prof_interval_visitor *put =
		timeline->end.given && needs_no_repair ? put_edge_if_needed : put_edge;
	int result =
		prof_intervals_read(&timeline->intervals, known->named->identity, put, replay, err);
	const struct prof_interval last = { .kind = PROF_INTERVAL_END,
					    .times.start = replay->last_time,
					    .attrs = PROF_TEXT(PROF_UNCLOSED) };
	timeline->unclosed += replay->pairs.depth;
	while (result == 0 && timeline->is_window && replay->pairs.depth)
		result = put_edge(replay, &last, err);
	replay->pairs.depth = replay->pairs.attrs.len = 0;
	return result;
}

static int put_thread(struct replay *replay, struct prof_timeline_thread *known,
		      struct prof_error *err)
{
	struct prof_timeline *timeline = replay->timeline;
	const struct prof_arrival *arrival = &known->arrival;
	struct prof_lanes *lanes = &replay->lanes;
	if (!arrival->has_spans && edges_pair_in_turn(timeline, arrival))
		return put_edges(replay, known, err);
	/* Where edges meet spans, or cross each other, a begin's place depends on its end. So they
	 * become spans first, of which each says how it came. */
	struct prof_sorter paired = { .budget_shift = PROF_SECOND_SORTER_SHIFT };
	bool has_edges = arrival->edges.count;
	lanes->children_first = !has_edges && prof_came_children_first(arrival);
	int result = has_edges ? prof_pair_edges(timeline, arrival, &paired, err) : 0;
	if (result == 0)
		result = prof_lanes_put(lanes, has_edges ? &paired : &timeline->intervals,
					known->named, 0, err);
	prof_sorter_free(&paired);
	known->lane_count = lanes->count;
	return result;
}

/* Threads come in the order of their first intervals, and then again with their groups' spans. */
static int put_threads(struct replay *replay, struct prof_error *err)
{
	struct prof_timeline *timeline = replay->timeline;
	const struct prof_sort_batch *held = &timeline->intervals.held;
	for (size_t i = 0; i < held->track_count; i++) {
		const void *owner = held->tracks[i].owner;
		if (owner != &untimed && owner != &asides &&
		    put_thread(replay, thread_of(timeline, owner), err) < 0)
			return -1;
	}
	replay->lanes.rounding = 0;
	replay->lanes.children_first = false;
	held = &timeline->grouped_spans.held;
	for (size_t i = 0; i < held->track_count; i++) {
		const struct prof_timeline_thread *known =
			thread_of(timeline, held->tracks[i].owner);
		if (!known)
			return prof_fail_memory(err);
		if (prof_lanes_put(&replay->lanes, &timeline->grouped_spans, known->named,
				   known->lane_count, err) < 0)
			return -1;
	}
	return prof_lanes_put_clipped(&replay->lanes, err);
}

int prof_timeline_finish(struct prof_timeline *timeline, struct prof_error *err)
{
	struct replay replay = {
		.timeline = timeline,
		.end = PROF_LATEST,
		.pairs.repeated_attr = timeline->repeated_attr,
		.lanes = { .outlet = outlet_of(timeline), .rounding = timeline->rounding },
	};
	for (size_t i = 0; i < timeline->thread_count; i++)
		timeline->unclosed += timeline->threads[i].pairs.depth;
	int result = prof_timeline_start(timeline, err) < 0 ? -1 : put_threads(&replay, err);
	prof_lanes_free(&replay.lanes);
	prof_pairs_free(&replay.pairs);
	return result;
}

void prof_timeline_free(struct prof_timeline *timeline)
{
	for (size_t i = 0; i < timeline->thread_count; i++) {
		prof_pairs_free(&timeline->threads[i].pairs);
		free(timeline->threads[i].arrival.frames);
	}
	free(timeline->threads);
	prof_map_free(&timeline->by_identity);
	prof_timeline_batch_free(&timeline->singles);
	prof_sorter_free(&timeline->intervals);
	prof_sorter_free(&timeline->grouped_edges);
	prof_sorter_free(&timeline->grouped_spans);
}
