/* Puts records in time order. perf copies each processor's buffer in turn, and marks the end of
 * each such round. No record is earlier than the latest of two rounds before, so two are held. */
#ifndef PROF_FORMAT_PERF_DATA_ORDER_H
#define PROF_FORMAT_PERF_DATA_ORDER_H
#include "base/sorter.h"
#include "format/perf-data/fields.h"

/* Zeroed is empty. */
struct prof_perf_order {
	struct prof_perf_round {
		struct prof_sorter sorter;
		struct prof_sort_reader reader;
		const struct prof_sort_entry *next; /* or NULL */
	} rounds[2], *given;
	bool newest, is_giving;
	uint64_t last, latest, safe_until, ready_until;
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
