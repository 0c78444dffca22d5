/* Makes spans of a thread's begins and ends, where the next end is not simply that of the last
 * begin.
 *
 * An end closes the innermost begin of its name. If there is none, it is either a stray or the end
 * of the innermost begin under another name. Counting names over the whole thread tells which, and
 * also which begins are left for the ends without a name. */
#include "analysis/spans.h"
#include "trace/pairing.h"

/* Each begin looks through the strays that are held, and the time is to stay linear. */
#define MOST_HELD 1000
/* A map holds no zeros. */
#define BALANCED ((uint64_t)1 << 63)

struct pairing {
	struct prof_timeline *timeline;
	struct prof_sorter *spans;
	const struct prof_thread *owner;
	const struct prof_frame *unmatched; /* of an end that its decoder knows to close nothing */
	unsigned span_flags;
	struct prof_pairs pairs;
	/* By a frame's id: BALANCED, plus its begins, less the ends that name it. */
	struct prof_map balances;
	bool has_nameless_ends;
	struct prof_num last_time;
	/* Strays, all of one time. A begin of that time may yet claim one. */
	struct held {
		struct prof_interval end;
		struct prof_buf attrs;
	} * held;
	size_t held_count, held_capacity;
};

static int64_t balance_of(const struct pairing *pairing, const struct prof_frame *frame)
{
	uint64_t balance = prof_map_get(&pairing->balances, frame->id);
	return balance ? (int64_t)(balance - BALANCED) : 0;
}

static int shift_balance(struct pairing *pairing, const struct prof_frame *frame, int change,
			 struct prof_error *err)
{
	uint64_t balance = BALANCED + (uint64_t)(balance_of(pairing, frame) + change);
	return prof_map_put(&pairing->balances, frame->id, balance) ? 0 : prof_fail_memory(err);
}

static int count_edge(void *context, const struct prof_interval *edge, struct prof_error *err)
{
	struct pairing *pairing = context;
	if (!prof_is_edge(edge))
		return 0;
	pairing->has_nameless_ends |= !edge->frame;
	return edge->frame ? shift_balance(pairing, edge->frame,
					   edge->kind == PROF_INTERVAL_BEGIN ? 1 : -1, err)
			   : 0;
}

static int add(struct pairing *pairing, const struct prof_interval *interval,
	       struct prof_error *err)
{
	return prof_interval_add(pairing->spans, pairing->owner, interval, err);
}

static int close_innermost(struct pairing *pairing, const struct prof_interval *end,
			   struct prof_error *err)
{
	struct prof_interval span;
	prof_pairs_end(&pairing->pairs, end, &span);
	return add(pairing, &span, err);
}

static int add_stray(struct pairing *pairing, const struct prof_interval *end,
		     struct prof_error *err)
{
	struct prof_interval stray;
	prof_pairs_stray(&pairing->pairs, end, &stray);
	/* It sorts before what begins at its time, lest it close that. */
	stray.times.end = prof_num_of(INT64_MAX);
	return add(pairing, &stray, err);
}

static int release_held(struct pairing *pairing, struct prof_error *err)
{
	for (size_t i = 0; i < pairing->held_count; i++)
		if (add_stray(pairing, &pairing->held[i].end, err) < 0)
			return -1;
	pairing->timeline->stray_ends += pairing->held_count;
	pairing->held_count = 0;
	return 0;
}

static int hold(struct pairing *pairing, const struct prof_interval *end, struct prof_error *err)
{
	if (pairing->held_count == MOST_HELD && release_held(pairing, err) < 0)
		return -1;
	if (!PROF_GROW(pairing->held, pairing->held_capacity, pairing->held_count + 1))
		return prof_fail_memory(err);
	struct held *held = &pairing->held[pairing->held_count++];
	held->attrs.len = 0;
	prof_buf_put_text(&held->attrs, end->attrs);
	held->end = *end;
	held->end.attrs = prof_buf_text(&held->attrs);
	return 0;
}

/* A writer that sorts by time may put the end of a span without length before its begin. */
static int take_begin(struct pairing *pairing, const struct prof_interval *edge,
		      struct prof_error *err)
{
	if (prof_pairs_begin(&pairing->pairs, edge, err) < 0)
		return -1;
	for (size_t i = 0; i < pairing->held_count; i++) {
		struct held *held = pairing->held;
		if (held[i].end.frame == edge->frame) {
			struct held claimed = held[i];
			memmove(held + i, held + i + 1, (--pairing->held_count - i) * sizeof *held);
			held[pairing->held_count] = claimed;
			return close_innermost(pairing, &claimed.end, err);
		}
	}
	return 0;
}

/* Closes the span at this depth. Those within it stay open if they have an end to come. The others
 * end with it, and have no leave. */
static int close_at(struct pairing *pairing, uint32_t depth, const struct prof_interval *end,
		    struct prof_error *err)
{
	struct prof_pairs *pairs = &pairing->pairs;
	for (uint32_t inner = pairs->depth; inner > depth && !pairing->has_nameless_ends; inner--) {
		const struct prof_frame *frame = pairs->open[inner - 1].frame;
		if (balance_of(pairing, frame) <= 0)
			continue;
		struct prof_interval span;
		prof_pairs_raise(pairs, inner);
		prof_pairs_end(pairs, NULL, &span);
		span.times.end = end->times.start;
		if (shift_balance(pairing, frame, -1, err) < 0 || add(pairing, &span, err) < 0)
			return -1;
	}
	prof_pairs_raise(pairs, depth);
	return close_innermost(pairing, end, err);
}

/* Two recorders may share a thread, one with named ends and one without, and their spans cross. */
static uint32_t depth_for_nameless_end(const struct pairing *pairing)
{
	const struct prof_pairs *pairs = &pairing->pairs;
	for (uint32_t depth = pairs->depth;
	     pairing->balances.count && depth && pairs->depth - depth < PROF_SEARCHED_DEPTH;
	     depth--)
		if (balance_of(pairing, pairs->open[depth - 1].frame) > 0)
			return depth;
	return pairs->depth;
}

static int take_end(struct pairing *pairing, const struct prof_interval *edge,
		    struct prof_error *err)
{
	const struct prof_pairs *pairs = &pairing->pairs;
	if (!pairs->depth || edge->frame == pairing->unmatched)
		return add_stray(pairing, edge, err);
	if (!edge->frame)
		return close_at(pairing, depth_for_nameless_end(pairing), edge, err);
	uint32_t depth = prof_pairs_find(pairs, edge->frame);
	if (depth)
		return close_at(pairing, depth, edge, err);
	const struct prof_frame *innermost = pairs->open[pairs->depth - 1].frame;
	if (balance_of(pairing, innermost) > 0 && balance_of(pairing, edge->frame) < 0)
		return shift_balance(pairing, innermost, -1, err) < 0
			       ? -1
			       : close_innermost(pairing, edge, err);
	return hold(pairing, edge, err);
}

static int pair(void *context, const struct prof_interval *interval, struct prof_error *err)
{
	struct pairing *pairing = context;
	if (prof_num_less(pairing->last_time, interval->times.end))
		pairing->last_time = interval->times.end;
	if (pairing->held_count &&
	    prof_num_less(pairing->held->end.times.start, interval->times.start) &&
	    release_held(pairing, err) < 0)
		return -1;
	if (interval->kind == PROF_INTERVAL_BEGIN)
		return take_begin(pairing, interval, err);
	if (interval->kind == PROF_INTERVAL_END)
		return take_end(pairing, interval, err);
	struct prof_interval other = *interval;
	other.flags |= pairing->span_flags;
	return add(pairing, &other, err);
}

int prof_pair_edges(struct prof_timeline *timeline, const struct prof_arrival *arrival,
		    struct prof_sorter *spans, struct prof_error *err)
{
	struct pairing pairing = {
		.timeline = timeline,
		.spans = spans,
		.owner = arrival->thread->identity,
		.unmatched = prof_frame_named(PROF_TEXT(PROF_UNMATCHED_END)),
		.pairs.repeated_attr = timeline->repeated_attr,
		.last_time = prof_num_of(INT64_MIN),
		.span_flags = prof_came_children_first(arrival) ? PROF_INTERVAL_CHILD_FIRST : 0,
	};
	const struct prof_sorter *all = &timeline->intervals;
	int result = 0;
	if (!prof_arrival_names_nest(arrival))
		result = prof_intervals_read(all, pairing.owner, count_edge, &pairing, err);
	if (result == 0 &&
	    (result = prof_intervals_read(all, pairing.owner, pair, &pairing, err)) == 0)
		result = release_held(&pairing, err);
	const struct prof_interval last = { .times.start = pairing.last_time,
					    .attrs = PROF_TEXT(PROF_UNCLOSED) };
	/* Where every end has a name, the order of arrival decides nothing. */
	timeline->edges_out_of_order += pairing.has_nameless_ends ? arrival->edges.backwards : 0;
	timeline->unclosed += pairing.pairs.depth;
	while (result == 0 && pairing.pairs.depth)
		result = close_innermost(&pairing, timeline->is_window ? &last : NULL, err);
	prof_pairs_free(&pairing.pairs);
	prof_map_free(&pairing.balances);
	for (size_t i = 0; i < pairing.held_capacity; i++)
		prof_buf_free(&pairing.held[i].attrs);
	free(pairing.held);
	return result < 0 ? -1 : prof_sorter_flush(spans, err);
}
