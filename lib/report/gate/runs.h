/* Each function's cost in each run. A series has one number per run, those of the base first. */
#ifndef PROF_REPORT_GATE_RUNS_H
#define PROF_REPORT_GATE_RUNS_H
#include "analysis/graph.h"
#include "base/map.h"

enum prof_measure {
	PROF_SELF,
	PROF_TOTAL,
	PROF_MEASURE_COUNT,
};

/* How coarse the self costs are, as they are when they count samples. */
struct prof_grain {
	double step;  /* all are multiples of this; 0 if no run differs from another of its side */
	double least; /* one that is 0 might as well have been this */
};

/* Zero it and set the first two. */
struct prof_runs {
	size_t base_count, new_count;
	double idle; /* of all runs together; no other cost includes it */

	double *wholes; /* a series */
	const struct prof_name **names;
	size_t function_count;

	bool is_normalized;
	struct prof_grain grain; /* from before that */
	size_t added, name_capacity, cost_capacity;
	double *costs;
	struct prof_map by_name;
};

/* Adds the next run. */
int prof_runs_add(struct prof_runs *runs, const struct prof_graph *graph, struct prof_error *err);
/* Scales every run to the mean of the base. */
void prof_runs_normalize(struct prof_runs *runs);
void prof_runs_free(struct prof_runs *runs);

static inline size_t prof_runs_count(const struct prof_runs *runs)
{
	return runs->base_count + runs->new_count;
}

static inline double *prof_runs_series(const struct prof_runs *runs, size_t function,
				       enum prof_measure measure)
{
	return runs->costs + (function * PROF_MEASURE_COUNT + measure) * prof_runs_count(runs);
}

/* Fills a series with how slow the typical function was in each run, the base's mean being about 1.
 * That is the machine's doing, or else a change to everything. Returns 1, or 0 if too few
 * functions share the cost to tell. Both sides need a run. */
int prof_runs_pace(const struct prof_runs *runs, double *pace, struct prof_error *err);

struct prof_grain prof_runs_grain(const struct prof_runs *runs);
#endif
