#include "format/perf-data/order.h"

#define MAX_ROUND ((size_t)256 << 20)
/* Old versions of perf mark no rounds, so a first one this long is likely the whole recording. */
#define MAX_FIRST_ROUND ((size_t)48 << 20)
#define LOOK_AHEAD 4

struct prof_perf_waiting {
	uint64_t time;
	uint32_t round, offset; /* of its position, header and body */
};

static const char *bytes_of(const struct prof_perf_order *order, size_t index)
{
	return order->rounds[order->waiting[index].round].data + order->waiting[index].offset;
}

static void unpack(const char *from, struct prof_perf_record *record)
{
	memcpy(&record->position, from, sizeof record->position);
	memcpy(&record->header, from + sizeof record->position, sizeof record->header);
	record->body = from + sizeof record->position + sizeof record->header;
}

static void drop_taken(struct prof_perf_order *order)
{
	order->count -= order->ready;
	if (order->ready)
		memmove(order->waiting, order->waiting + order->ready,
			order->count * sizeof *order->waiting);
	order->ready = order->taken = 0;
}

static int move_to_spool(struct prof_perf_order *order, struct prof_error *err)
{
	drop_taken(order);
	order->is_spooling = true;
	order->spool.budget_shift = 1;
	for (size_t i = 0; i < order->count; i++) {
		struct prof_perf_record record;
		unpack(bytes_of(order, i), &record);
		/* Flipping the top bit keeps the order of unsigned times. */
		struct prof_num time = prof_num_of((int64_t)(order->waiting[i].time ^ 1ull << 63));
		struct prof_interval point = {
			.kind = PROF_INTERVAL_POINT,
			.times = { time, time },
			.attrs = { bytes_of(order, i),
				   sizeof record.position + record.header.size },
		};
		if (prof_spool_add(&order->spool, order, &point, err) < 0)
			return -1;
	}
	order->count = order->rounds[order->round].len = 0;
	return 0;
}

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
	bool fits = round->len < (order->has_marks ? MAX_ROUND : MAX_FIRST_ROUND);
	return fits && !order->is_spooling ? 0 : move_to_spool(order, err);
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
	order->has_marks = true;
	drop_taken(order);
	if (!sort(order))
		return prof_fail_memory(err);
	while (order->ready < order->count &&
	       order->waiting[order->ready].time <= order->safe_until)
		order->ready++;
	order->safe_until = order->latest;
	order->round ^= 1;
	order->rounds[order->round].len = 0;
	return 0;
}

int prof_perf_order_finish(struct prof_perf_order *order, struct prof_error *err)
{
	order->safe_until = order->latest;
	if (!order->is_spooling)
		return prof_perf_order_end_round(order, err);
	if (prof_spool_flush(&order->spool, err) < 0)
		return -1;
	return prof_spool_open(&order->spooled, &order->spool, order->spool.held.tracks, err);
}

int prof_perf_order_take(struct prof_perf_order *order, struct prof_perf_record *record,
			 struct prof_error *err)
{
	if (order->is_spooling) {
		const struct prof_interval *point;
		int more = prof_spool_next(&order->spooled, &point, err);
		if (more > 0)
			unpack(point->attrs.data, record);
		return more;
	}
	if (order->taken == order->ready)
		return 0;
	if (order->taken + LOOK_AHEAD < order->ready) {
		const char *later = bytes_of(order, order->taken + LOOK_AHEAD);
		for (size_t line = 0; line < 4; line++)
			__builtin_prefetch(later + 64 * line);
	}
	unpack(bytes_of(order, order->taken++), record);
	return 1;
}

void prof_perf_order_free(struct prof_perf_order *order)
{
	prof_buf_free(&order->rounds[0]);
	prof_buf_free(&order->rounds[1]);
	free(order->waiting);
	free(order->spare);
	prof_spool_close(&order->spooled);
	prof_spool_free(&order->spool);
}
