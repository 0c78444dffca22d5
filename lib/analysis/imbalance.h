/* How each function's cost is spread over the threads that have any cost. */
#ifndef PROF_ANALYSIS_IMBALANCE_H
#define PROF_ANALYSIS_IMBALANCE_H
#include "analysis/graph.h"
#include "base/map.h"

struct prof_spread {
	struct prof_num min, mean, max;
	const struct prof_thread *max_thread; /* the first, if several have it */
	uint32_t thread_count;		      /* of those that ran the function */
};

/* Zeroed is empty. */
struct prof_imbalance {
	bool of_total;		     /* set this first to compare total cost, and not self */
	struct prof_spread *spreads; /* by node, after prof_imbalance_finish */

	struct prof_map by_thread, by_place;
	const struct prof_thread **threads;
	struct prof_thread_cost *costs;
	size_t thread_count, thread_capacity, cost_capacity;
	uint64_t stack_number;
};

/* For a sample that the graph has just been given. */
int prof_imbalance_add(struct prof_imbalance *imbalance, struct prof_graph *graph,
		       const struct prof_record *rec, struct prof_error *err);
int prof_imbalance_finish(struct prof_imbalance *imbalance, const struct prof_graph *graph,
			  struct prof_error *err);
void prof_imbalance_free(struct prof_imbalance *imbalance);
#endif
