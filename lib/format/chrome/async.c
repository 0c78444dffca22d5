/* Pairs async events. They arrive sorted by operation and name, and within that by time, or
 * for clang's headers as in the file. */
#include "format/chrome/trace.h"

struct pairing {
	struct prof_chrome_trace *trace;
	struct prof_spool *spans;
	struct prof_chrome_pairs pairs;
	int64_t sort_key; /* of the open begins */
};

static int add_mark(struct pairing *pairing, struct prof_interval *edge, struct prof_error *err)
{
	edge->kind = PROF_INTERVAL_POINT;
	edge->flags = 0;
	edge->times.end = edge->times.start;
	return prof_spool_add(&pairing->trace->events, edge->detail.thread, edge, err);
}

static int give_up_on_begins(struct pairing *pairing, struct prof_error *err)
{
	while (pairing->pairs.depth) {
		struct prof_interval begin;
		prof_chrome_pairs_end(&pairing->pairs, NULL, &begin);
		if (add_mark(pairing, &begin, err) < 0)
			return -1;
	}
	return 0;
}

static int pair(void *context, const struct prof_interval *sorted, struct prof_error *err)
{
	struct pairing *pairing = context;
	if (sorted->times.start.whole != pairing->sort_key && give_up_on_begins(pairing, err) < 0)
		return -1;
	pairing->sort_key = sorted->times.start.whole;
	struct prof_interval edge = *sorted, span;
	bool is_header = edge.flags & PROF_INTERVAL_FIRM;
	edge.times.start = is_header ? edge.readings.end : prof_chrome_mirror_time(edge.times.end);
	if (edge.kind == PROF_INTERVAL_BEGIN)
		return prof_chrome_pairs_begin(&pairing->pairs, &edge, err);
	const struct prof_chrome_pairs *pairs = &pairing->pairs;
	if (!pairs->depth || prof_num_less(edge.times.start, pairs->open[pairs->depth - 1].time))
		return add_mark(pairing, &edge, err);
	prof_chrome_pairs_end(&pairing->pairs, &edge, &span);
	span.flags |= PROF_INTERVAL_DETAIL;
	if (is_header) {
		span.flags |= PROF_INTERVAL_FIRM;
		return prof_spool_add(&pairing->trace->events, span.detail.thread, &span, err);
	}
	span.detail.group = edge.detail.group;
	return prof_spool_add(pairing->spans, span.detail.thread, &span, err);
}

int prof_chrome_pair_async(struct prof_chrome_trace *trace, struct prof_spool *spans,
			   struct prof_error *err)
{
	struct prof_spool *edges = &trace->async_edges;
	struct pairing pairing = { .trace = trace, .spans = spans };
	int result = prof_spool_flush(edges, err);
	if (result == 0 && edges->held.track_count)
		result = prof_spool_read(edges, edges->held.tracks, pair, &pairing, err);
	if (result == 0)
		result = give_up_on_begins(&pairing, err);
	prof_chrome_pairs_free(&pairing.pairs);
	prof_spool_free(edges);
	return result < 0 ? -1 : prof_spool_flush(spans, err);
}
