#include "format/perf-data/order.h"

#define MAX_ROUND ((size_t)256 << 20)
#define LOOK_AHEAD 4

struct prof_perf_waiting {
	uint64_t time;
	uint32_t round, offset; /* of its position, header and body */
};

int prof_perf_order_add(struct prof_perf_order *order, const struct prof_perf_record *record,
			uint64_t time, struct prof_error *err)
{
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
	order->count -= order->ready;
	if (order->ready)
		memmove(order->waiting, order->waiting + order->ready,
			order->count * sizeof *order->waiting);
	order->ready = order->taken = 0;
	if (!sort(order))
		return prof_fail_memory(err);
	while (order->ready < order->count &&
	       order->waiting[order->ready].time <= order->safe_until)
		order->ready++;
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

static const char *bytes_of(const struct prof_perf_order *order, size_t index)
{
	return order->rounds[order->waiting[index].round].data + order->waiting[index].offset;
}

bool prof_perf_order_take(struct prof_perf_order *order, struct prof_perf_record *record)
{
	if (order->taken == order->ready)
		return false;
	if (order->taken + LOOK_AHEAD < order->ready) {
		const char *later = bytes_of(order, order->taken + LOOK_AHEAD);
		for (size_t line = 0; line < 4; line++)
			__builtin_prefetch(later + 64 * line);
	}
	const char *from = bytes_of(order, order->taken++);
	memcpy(&record->position, from, sizeof record->position);
	memcpy(&record->header, from + sizeof record->position, sizeof record->header);
	record->body = from + sizeof record->position + sizeof record->header;
	return true;
}

void prof_perf_order_free(struct prof_perf_order *order)
{
	prof_buf_free(&order->rounds[0]);
	prof_buf_free(&order->rounds[1]);
	free(order->waiting);
	free(order->spare);
}
