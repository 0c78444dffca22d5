/* Deals costs out to intervals of time. A call's self cost is spread evenly over the time in which
 * it was the innermost span. A sample goes to the interval that holds its time, unless it lasts. */
#ifndef PROF_ANALYSIS_SHARE_OUT_H
#define PROF_ANALYSIS_SHARE_OUT_H
#include "analysis/intervals.h"
#include "analysis/series.h"
#include "analysis/timed-costs.h"

#define PROF_MAX_INTERVALS 1000000

/* Takes all the costs, whose graph must be finished, and fills an empty series. */
int prof_share_out(struct prof_timed_costs *costs, struct prof_intervals *intervals,
		   struct prof_series *series, struct prof_error *err);
#endif
