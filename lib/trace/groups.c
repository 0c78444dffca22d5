/* Pairs the begins and ends of groups, such as asynchronous operations. They are sorted by group
 * and name, and only then by time, so that one stack is enough however many are open at once. */
#include "trace/pairing.h"

struct pairing {
	struct prof_timeline *timeline;
	struct prof_pairs pairs;
	int64_t key; /* of the open begins */
};

static int64_t key_of(const struct prof_interval *edge)
{
	struct prof_text name = edge->frame->name->text;
	return (int64_t)((edge->group ^ prof_hash(name.data, name.len)) >> 1);
}

void prof_pack_grouped_edge(struct prof_sort_batch *batch, const struct prof_interval *edge)
{
	struct prof_sort_key key = { .major.whole = key_of(edge) };
	if (!(edge->flags & PROF_INTERVAL_AS_ADDED))
		key.minor = edge->times.start;
	prof_interval_pack_by(batch, NULL, &key, edge);
}

static int add_point(struct pairing *pairing, struct prof_interval edge, struct prof_error *err)
{
	edge.kind = PROF_INTERVAL_POINT;
	edge.group = edge.flags = 0;
	edge.times.end = edge.times.start;
	return prof_timeline_add(pairing->timeline, &edge, err);
}

static int give_up_on_begins(struct pairing *pairing, struct prof_error *err)
{
	while (pairing->pairs.depth) {
		struct prof_interval begin;
		prof_pairs_end(&pairing->pairs, NULL, &begin);
		if (add_point(pairing, begin, err) < 0)
			return -1;
	}
	return 0;
}

static int pair(void *context, const struct prof_interval *edge, struct prof_error *err)
{
	struct pairing *pairing = context;
	struct prof_pairs *pairs = &pairing->pairs;
	int64_t key = key_of(edge);
	if (key != pairing->key && give_up_on_begins(pairing, err) < 0)
		return -1;
	pairing->key = key;
	if (edge->kind == PROF_INTERVAL_BEGIN)
		return prof_pairs_begin(pairs, edge, err);
	if (!pairs->depth || prof_num_less(edge->times.start, pairs->open[pairs->depth - 1].time))
		return add_point(pairing, *edge, err);
	struct prof_interval span;
	prof_pairs_end(pairs, edge, &span);
	if (edge->flags & PROF_INTERVAL_FIRM) {
		span.flags |= PROF_INTERVAL_FIRM;
		return prof_timeline_add(pairing->timeline, &span, err);
	}
	span.group = edge->group;
	return prof_interval_add(&pairing->timeline->grouped_spans, span.thread->identity, &span,
				 err);
}

int prof_pair_grouped_edges(struct prof_timeline *timeline, struct prof_error *err)
{
	struct pairing pairing = { timeline, .pairs.repeated_attr = timeline->repeated_attr };
	timeline->grouped_spans.budget_shift = PROF_SECOND_SORTER_SHIFT;
	int result = prof_intervals_read(&timeline->grouped_edges, NULL, pair, &pairing, err);
	if (result == 0)
		result = give_up_on_begins(&pairing, err);
	prof_pairs_free(&pairing.pairs);
	prof_sorter_free(&timeline->grouped_edges);
	return result < 0 ? -1 : prof_sorter_flush(&timeline->grouped_spans, err);
}
