/* Puts records in time order. perf copies each processor's buffer in turn, and marks the end of
 * each such round. No record is earlier than the latest of two rounds before, so two are held. */
#ifndef PROF_FORMAT_PERF_DATA_ORDER_H
#define PROF_FORMAT_PERF_DATA_ORDER_H
#include "base/buf.h"
#include "format/perf-data/fields.h"

/* Zeroed is empty. */
struct prof_perf_order {
	/* Records that came after their time, because a round was too large to hold. */
	uint64_t late;

	struct prof_buf rounds[2];
	unsigned round;
	struct prof_perf_waiting *waiting, *spare;
	size_t count, capacity, spare_capacity;
	size_t ready, taken; /* of those that are waiting */
	uint64_t latest, safe_until, delivered_until;
	bool overflowed;
};

/* After each of these three, take all the records that are ready. The first makes a copy. */
int prof_perf_order_add(struct prof_perf_order *order, const struct prof_perf_record *record,
			uint64_t time, struct prof_error *err);
int prof_perf_order_end_round(struct prof_perf_order *order, struct prof_error *err);
int prof_perf_order_finish(struct prof_perf_order *order, struct prof_error *err);
/* False if none is ready. */
bool prof_perf_order_take(struct prof_perf_order *order, struct prof_perf_record *record);
void prof_perf_order_free(struct prof_perf_order *order);
#endif
