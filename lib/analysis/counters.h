/* Turns the running counters on a thread's enter and leave records into each span's cost. */
#ifndef PROF_ANALYSIS_COUNTERS_H
#define PROF_ANALYSIS_COUNTERS_H
#include "analysis/spans.h"
#include "base/map.h"

/* One thread's. Zeroed is empty. */
struct prof_counters {
	struct prof_counter {
		struct prof_num reading; /* the latest */
		struct prof_num charged; /* to all the spans that have closed */
	} * counters;
	struct prof_map by_metric;
	struct prof_num *charged_at_enter; /* beside the track's values */
	size_t counter_capacity, enter_capacity;
};

/* For the innermost span of the track, which has just opened. */
int prof_counters_open(struct prof_counters *counters, const struct prof_track *track,
		       struct prof_error *err);
/* Gives that span's self and total cost for each counter on its enter. Where the leave has no
 * reading, the latest one serves. */
int prof_counters_close(struct prof_counters *counters, const struct prof_track *track,
			const struct prof_record *leave, struct prof_value *selves,
			struct prof_num *totals, struct prof_error *err);
void prof_counters_free(struct prof_counters *counters);
#endif
