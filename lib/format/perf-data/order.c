#include "format/perf-data/order.h"

#define MAX_ROUND ((size_t)256 << 20)

struct prof_perf_waiting {
	uint64_t time;
	uint32_t round, offset; /* of its position, header and body */
};

int prof_perf_order_add(struct prof_perf_order *order, const struct prof_perf_record *record,
			uint64_t time, struct prof_error *err)
{
	if (!time)
		return order->deliver(order->context, record, err);
	struct prof_buf *round = &order->rounds[order->round];
	size_t size = sizeof record->position + record->header.size;
	char *to = prof_buf_reserve(round, size);
	if (!to || !PROF_GROW(order->waiting, order->capacity, order->count + 1))
		return prof_fail_memory(err);
	order->waiting[order->count++] =
		(struct prof_perf_waiting){ time, order->round, round->len };
	to = mempcpy(to, &record->position, sizeof record->position);
	to = mempcpy(to, &record->header, sizeof record->header);
	memcpy(to, record->body, prof_perf_body(record).len);
	round->len += size;

	order->latest = PROF_MAX(order->latest, time);
	order->late += order->overflowed && time < order->delivered_until;
	if (round->len < MAX_ROUND)
		return 0;
	order->overflowed = true;
	return prof_perf_order_end_round(order, err);
}

static size_t run_end(const struct prof_perf_waiting *from, size_t start, size_t count)
{
	size_t end = PROF_MIN(start + 1, count);
	while (end < count && from[end].time >= from[end - 1].time)
		end++;
	return end;
}

/* Merges neighbouring runs in pairs. */
static void merge_runs(const struct prof_perf_waiting *from, struct prof_perf_waiting *to,
		       size_t count)
{
	for (size_t left = 0; left < count;) {
		size_t middle = run_end(from, left, count), end = run_end(from, middle, count);
		for (size_t right = middle; left < middle || right < end;) {
			bool take_left = right == end ||
					 (left < middle && from[left].time <= from[right].time);
			*to++ = from[take_left ? left++ : right++];
		}
		left = end;
	}
}

/* Stable, and quicker than qsort by far since each processor's records are in order already. */
static bool sort(struct prof_perf_order *order)
{
	if (!PROF_GROW(order->spare, order->spare_capacity, order->count))
		return false;
	while (run_end(order->waiting, 0, order->count) < order->count) {
		merge_runs(order->waiting, order->spare, order->count);
		merge_runs(order->spare, order->waiting, order->count);
	}
	return true;
}

int prof_perf_order_end_round(struct prof_perf_order *order, struct prof_error *err)
{
	if (!sort(order))
		return prof_fail_memory(err);
	size_t done = 0;
	for (; done < order->count && order->waiting[done].time <= order->safe_until; done++) {
		const struct prof_perf_waiting *next = &order->waiting[done];
		const char *from = order->rounds[next->round].data + next->offset;
		struct prof_perf_record record;
		memcpy(&record.position, from, sizeof record.position);
		memcpy(&record.header, from + sizeof record.position, sizeof record.header);
		record.body = from + sizeof record.position + sizeof record.header;
		if (order->deliver(order->context, &record, err) < 0)
			return -1;
	}
	order->count -= done;
	if (done)
		memmove(order->waiting, order->waiting + done,
			order->count * sizeof *order->waiting);
	order->delivered_until = order->safe_until;
	order->safe_until = order->latest;
	order->round ^= 1;
	order->rounds[order->round].len = 0;
	return 0;
}

int prof_perf_order_finish(struct prof_perf_order *order, struct prof_error *err)
{
	order->safe_until = order->latest;
	return prof_perf_order_end_round(order, err);
}

void prof_perf_order_free(struct prof_perf_order *order)
{
	prof_buf_free(&order->rounds[0]);
	prof_buf_free(&order->rounds[1]);
	free(order->waiting);
	free(order->spare);
}
