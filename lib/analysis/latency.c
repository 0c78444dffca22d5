#include "analysis/latency.h"

/* Each power of two is cut into this many buckets, and a bucket stands for its middle. */
#define STEP_BITS 6
#define STEPS (1u << STEP_BITS)

static uint32_t bucket_of(uint64_t value)
{
	if (value < 2 * STEPS)
		return (uint32_t)value;
	unsigned dropped = 63 - (unsigned)__builtin_clzll(value) - STEP_BITS;
	return dropped * STEPS + (uint32_t)(value >> dropped);
}

static struct prof_num middle_of(uint32_t bucket, const struct prof_latency *row)
{
	unsigned dropped = bucket < 2 * STEPS ? 0 : bucket / STEPS - 1;
	int64_t low = (int64_t)(bucket - dropped * STEPS) << dropped;
	struct prof_num middle = prof_num_of(low + ((int64_t)1 << dropped) / 2);
	return prof_num_less(middle, row->min)	 ? row->min
	       : prof_num_less(row->max, middle) ? row->max
						 : middle;
}

int prof_latencies_add(struct prof_latencies *latencies, uint32_t index, struct prof_num cost,
		       struct prof_error *err)
{
	uint64_t key = prof_map_pair(index, bucket_of((uint64_t)prof_num_round(cost)));
	if (!PROF_GROW(latencies->rows, latencies->capacity, index + 1) ||
	    !prof_map_put(&latencies->counts, key, prof_map_get(&latencies->counts, key) + 1))
		return prof_fail_memory(err);
	struct prof_latency *row = &latencies->rows[index];
	if (!row->calls++ || prof_num_less(cost, row->min))
		row->min = cost;
	if (prof_num_less(row->max, cost))
		row->max = cost;
	return __builtin_add_overflow(row->sum, prof_num_to_wide(cost), &row->sum)
		       ? prof_fail_overflow(err)
		       : 0;
}

static int compare_keys(const void *a, const void *b)
{
	return PROF_ORDER(((const struct prof_map_slot *)a)->key,
			  ((const struct prof_map_slot *)b)->key);
}

void prof_latencies_finish(struct prof_latencies *latencies)
{
	struct prof_map_slot *slots = latencies->counts.slots;
	size_t count = 0;
	for (size_t i = 0; i < latencies->counts.capacity; i++)
		if (slots[i].value)
			slots[count++] = slots[i];
	if (count)
		qsort(slots, count, sizeof *slots, compare_keys);
	for (size_t i = 0; i < count;) {
		struct prof_latency *row = &latencies->rows[slots[i].key >> 32];
		uint64_t calls = PROF_MAX(row->calls, 1);
		const prof_wide thousandth = PROF_BILLION / 1000;
		prof_num_from_wide((row->sum / calls + thousandth / 2) / thousandth * thousandth,
				   &row->mean);
		/* By nearest rank: the least value that so many of the calls do not exceed. */
		for (uint64_t below = 0; below < calls; below += slots[i++].value) {
			if (below < calls - calls / 2)
				row->p50 = middle_of((uint32_t)slots[i].key, row);
			if (below < calls - calls / 100)
				row->p99 = middle_of((uint32_t)slots[i].key, row);
		}
	}
	prof_map_free(&latencies->counts);
}

void prof_latencies_free(struct prof_latencies *latencies)
{
	free(latencies->rows);
	prof_map_free(&latencies->counts);
}
