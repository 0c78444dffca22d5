#include "format/perf-data/order.h"

/* A processor's records are in order already. A stretch that is flushed at its end needs no
 * sorting, only merging, which pays unless it is short. */
#define SHORT_STRETCH ((size_t)16 << 10)
#define LONGEST_STRETCH ((size_t)128 << 10)

int prof_perf_order_add(struct prof_perf_order *order, const struct prof_perf_record *record,
			uint64_t time, struct prof_error *err)
{
	struct prof_sorter *sorter = &order->rounds[order->newest].sorter;
	sorter->budget_shift = 1;
	if (sorter->singles.cost > (time < order->last ? SHORT_STRETCH : LONGEST_STRETCH) &&
	    prof_sorter_flush(sorter, err) < 0)
		return -1;
	order->last = time;
	order->latest = PROF_MAX(order->latest, time);
	const struct prof_sort_key key = prof_sort_key_of(time);
	char *to = prof_sort_batch_add(&sorter->singles, NULL, &key,
				       sizeof record->position + record->header.size);
	if (!to)
		return prof_fail_memory(err);
	PROF_PACK(to, true, record->position);
	PROF_PACK(to, true, record->header);
	memcpy(to, record->body, prof_perf_body(record).len);
	return 0;
}

static int advance(struct prof_perf_round *round, struct prof_error *err)
{
	round->next = NULL;
	return prof_sort_next(&round->reader, &round->next, err);
}

int prof_perf_order_end_round(struct prof_perf_order *order, struct prof_error *err)
{
	struct prof_perf_round *round = &order->rounds[order->newest];
	order->ready_until = order->safe_until;
	order->safe_until = order->latest;
	order->is_giving = true;
	if (prof_sorter_flush(&round->sorter, err) < 0 ||
	    prof_sort_open(&round->reader, &round->sorter, NULL, err) < 0)
		return -1;
	return advance(round, err) < 0 ? -1 : 0;
}

int prof_perf_order_finish(struct prof_perf_order *order, struct prof_error *err)
{
	order->safe_until = order->latest;
	return prof_perf_order_end_round(order, err);
}

int prof_perf_order_take(struct prof_perf_order *order, struct prof_perf_record *record,
			 struct prof_error *err)
{
	if (!order->is_giving)
		return 0;
	if (order->given && advance(order->given, err) < 0)
		return -1;
	struct prof_perf_round *newer = &order->rounds[order->newest];
	struct prof_perf_round *older = &order->rounds[!order->newest];
	bool takes_newer =
		newer->next &&
		(older->next ? prof_sort_key_less(&newer->next->key, &older->next->key)
			     : prof_sort_key_number(&newer->next->key) <= order->ready_until);
	order->given = takes_newer ? newer : older->next ? older : NULL;
	if (!order->given) {
		prof_sort_close(&older->reader);
		prof_sorter_clear(&older->sorter);
		order->newest = !order->newest;
		order->is_giving = false;
		return 0;
	}
	record->body = order->given->next->bytes.data;
	PROF_UNPACK(record->body, true, record->position);
	PROF_UNPACK(record->body, true, record->header);
	return 1;
}

void prof_perf_order_free(struct prof_perf_order *order)
{
	for (size_t i = 0; i < PROF_COUNT_OF(order->rounds); i++) {
		prof_sort_close(&order->rounds[i].reader);
		prof_sorter_free(&order->rounds[i].sorter);
	}
}
