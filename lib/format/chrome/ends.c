/* Makes spans of a thread's B and E events, where the next E is not simply that of the last B.
 *
 * An E closes the innermost B of its name. If there is none, it is either a stray or the end of the
 * innermost B under another name. Counting names over the whole thread tells which. */
#include "format/chrome/trace.h"
#include "trace/lanes.h"

/* Each B looks through the strays that are held, and the time is to stay linear. */
#define MOST_HELD 1000
/* A map holds no zeros. */
#define BALANCED ((uint64_t)1 << 63)

struct pairing {
	struct prof_chrome_trace *trace;
	struct prof_spool *spans;
	unsigned span_flags;
	struct prof_chrome_pairs pairs;
	/* By a frame's id: BALANCED, plus its B events, less the E events that name it. */
	struct prof_map balances;
	bool has_nameless_ends;
	struct prof_num last_time;
	/* Strays, all of one time and packed. A B of that time may yet claim one. */
	struct prof_buf held;
	struct prof_num held_time;
	unsigned held_count;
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
	if (edge->kind != PROF_INTERVAL_BEGIN && edge->kind != PROF_INTERVAL_END)
		return 0;
	pairing->has_nameless_ends |= !edge->frame;
	return edge->frame ? shift_balance(pairing, edge->frame,
					   edge->kind == PROF_INTERVAL_BEGIN ? 1 : -1, err)
			   : 0;
}

static int add(struct pairing *pairing, const struct prof_interval *interval,
	       struct prof_error *err)
{
	return prof_spool_add(pairing->spans, pairing, interval, err);
}

static int close_innermost(struct pairing *pairing, const struct prof_interval *end,
			   struct prof_error *err)
{
	struct prof_interval span;
	prof_chrome_pairs_end(&pairing->pairs, end, &span);
	return add(pairing, &span, err);
}

static int add_stray(struct pairing *pairing, const struct prof_interval *end,
		     struct prof_error *err)
{
	struct prof_interval stray;
	prof_chrome_pairs_stray(&pairing->pairs, end, &stray);
	/* It sorts before what begins at its time, lest it close that. */
	stray.times.end = prof_num_of(INT64_MAX);
	return add(pairing, &stray, err);
}

/* Gives the next of the held strays. */
static bool next_held(struct prof_text *rest, struct prof_interval *end)
{
	if (!rest->len)
		return false;
	prof_interval_unpack(rest->data, end);
	*rest = prof_text_between(end->attrs.data + end->attrs.len, rest->data + rest->len);
	return true;
}

static int release_held(struct pairing *pairing, struct prof_error *err)
{
	struct prof_interval end;
	for (struct prof_text rest = prof_buf_text(&pairing->held); next_held(&rest, &end);)
		if (add_stray(pairing, &end, err) < 0)
			return -1;
	pairing->trace->stray_ends += pairing->held_count;
	pairing->held.len = pairing->held_count = 0;
	return 0;
}

/* A writer that sorts by time may put the E of a span without length before its B. */
static int take_begin(struct pairing *pairing, const struct prof_interval *edge,
		      struct prof_error *err)
{
	if (prof_chrome_pairs_begin(&pairing->pairs, edge, err) < 0)
		return -1;
	struct prof_interval end;
	char *start = pairing->held.data;
	for (struct prof_text rest = prof_buf_text(&pairing->held); next_held(&rest, &end);) {
		if (end.frame == edge->frame) {
			int result = close_innermost(pairing, &end, err);
			memmove(start, rest.data, rest.len);
			pairing->held.len -= (size_t)(rest.data - start);
			pairing->held_count--;
			return result;
		}
		start += rest.data - start;
	}
	return 0;
}

/* Closes the span at this depth. Those within it stay open if they have an E to come. The others
 * end with it, and have no leave. */
static int close_at(struct pairing *pairing, uint32_t depth, const struct prof_interval *end,
		    struct prof_error *err)
{
	struct prof_chrome_pairs *pairs = &pairing->pairs;
	for (uint32_t inner = pairs->depth; inner > depth && !pairing->has_nameless_ends; inner--) {
		const struct prof_frame *frame = pairs->open[inner - 1].frame;
		if (balance_of(pairing, frame) <= 0)
			continue;
		struct prof_interval span;
		prof_chrome_pairs_raise(pairs, inner);
		prof_chrome_pairs_end(pairs, NULL, &span);
		span.times.end = end->times.start;
		if (shift_balance(pairing, frame, -1, err) < 0 || add(pairing, &span, err) < 0)
			return -1;
	}
	prof_chrome_pairs_raise(pairs, depth);
	return close_innermost(pairing, end, err);
}

static int take_end(struct pairing *pairing, const struct prof_interval *edge,
		    struct prof_error *err)
{
	const struct prof_chrome_pairs *pairs = &pairing->pairs;
	if (!pairs->depth)
		return add_stray(pairing, edge, err);
	uint32_t depth = edge->frame ? prof_chrome_pairs_find(pairs, edge->frame) : pairs->depth;
	if (depth)
		return close_at(pairing, depth, edge, err);
	const struct prof_frame *innermost = pairs->open[pairs->depth - 1].frame;
	if (balance_of(pairing, innermost) > 0 && balance_of(pairing, edge->frame) < 0)
		return shift_balance(pairing, innermost, -1, err) < 0
			       ? -1
			       : close_innermost(pairing, edge, err);
	if (pairing->held_count == MOST_HELD && release_held(pairing, err) < 0)
		return -1;
	prof_interval_pack(&pairing->held, edge);
	pairing->held_time = edge->times.start;
	pairing->held_count++;
	return 0;
}

static int pair(void *context, const struct prof_interval *interval, struct prof_error *err)
{
	struct pairing *pairing = context;
	if (prof_num_less(pairing->last_time, interval->times.end))
		pairing->last_time = interval->times.end;
	if (pairing->held_count && prof_num_less(pairing->held_time, interval->times.start) &&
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

int prof_chrome_pair_edges(struct prof_chrome_trace *trace, const struct prof_spool_track *track,
			   bool names_nest, struct prof_spool *spans, struct prof_error *err)
{
	struct pairing pairing = {
		.trace = trace,
		.spans = spans,
		.last_time = prof_num_of(INT64_MIN),
		.span_flags = prof_came_children_first(track) ? PROF_INTERVAL_CHILD_FIRST : 0,
	};
	int result =
		names_nest ? 0 : prof_spool_read(&trace->events, track, count_edge, &pairing, err);
	if (result == 0 &&
	    (result = prof_spool_read(&trace->events, track, pair, &pairing, err)) == 0)
		result = release_held(&pairing, err);
	const struct prof_interval last = { .times.start = pairing.last_time,
					    .attrs = PROF_TEXT(PROF_CHROME_UNCLOSED) };
	/* Where every end has a name, the order of the file decides nothing. */
	trace->edges_out_of_order += pairing.has_nameless_ends ? track->edges.backwards : 0;
	trace->unclosed += pairing.pairs.depth;
	while (result == 0 && pairing.pairs.depth)
		result = close_innermost(&pairing, trace->is_window ? &last : NULL, err);
	prof_chrome_pairs_free(&pairing.pairs);
	prof_map_free(&pairing.balances);
	prof_buf_free(&pairing.held);
	return result < 0 ? -1 : prof_spool_flush(spans, err);
}
