/* Puts records in time order. perf copies each processor's buffer in turn, and marks the end of
 * each such round. No record is earlier than the latest of two rounds before, so two are held.
 * After a round that is too large to hold, the rest of the recording is sorted in a spool. */
#ifndef PROF_FORMAT_PERF_DATA_ORDER_H
#define PROF_FORMAT_PERF_DATA_ORDER_H
#include "format/perf-data/fields.h"
#include "trace/spool.h"

/* Zeroed is empty. */
struct prof_perf_order {
	struct prof_buf rounds[2];
	unsigned round;
	struct prof_perf_waiting *waiting, *spare;
	size_t count, capacity, spare_capacity;
	size_t ready, taken; /* of those that are waiting */
	uint64_t latest, safe_until;
	bool has_marks, is_spooling;
	struct prof_spool spool;
	struct prof_spool_reader spooled;
};

/* After each of these three, take all the records that are ready. The first makes a copy. */
int prof_perf_order_add(struct prof_perf_order *order, const struct prof_perf_record *record,
			uint64_t time, struct prof_error *err);
int prof_perf_order_end_round(struct prof_perf_order *order, struct prof_error *err);
int prof_perf_order_finish(struct prof_perf_order *order, struct prof_error *err);
/* 1, or 0 if none is ready. */
int prof_perf_order_take(struct prof_perf_order *order, struct prof_perf_record *record,
			 struct prof_error *err);
void prof_perf_order_free(struct prof_perf_order *order);
#endif
