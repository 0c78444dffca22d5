/* The steps of a timeline that make spans of begins and ends. */
#ifndef PROF_TRACE_PAIRING_H
#define PROF_TRACE_PAIRING_H
#include "trace/timeline.h"

/* Sorters that are filled while the main one is held get an eighth of its budget each. */
#define PROF_SECOND_SORTER_SHIFT 3

/* Copies a thread's track to `spans`, with its begins and ends made into spans. */
int prof_pair_edges(struct prof_timeline *timeline, const struct prof_arrival *arrival,
		    struct prof_sorter *spans, struct prof_error *err);

/* Adds a begin or end that has a group. */
void prof_pack_grouped_edge(struct prof_sort_batch *batch, const struct prof_interval *edge);
/* Turns grouped_edges into grouped_spans, with a track for each thread. Firm spans are added to the
 * timeline again, as are the edges without a partner, which become points. */
int prof_pair_grouped_edges(struct prof_timeline *timeline, struct prof_error *err);
#endif
