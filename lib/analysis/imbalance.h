/* How each function's cost is spread over the inputs that have any cost. If there is only one, then
 * over its processes, and if there is only one of those, over its threads. */
#ifndef PROF_ANALYSIS_IMBALANCE_H
#define PROF_ANALYSIS_IMBALANCE_H
#include "analysis/graph.h"
#include "analysis/owners.h"

struct prof_balance {
	struct prof_num min, mean, max;
	uint32_t most;	/* the owner with the max; the first, if several have it */
	uint32_t count; /* of those that ran the function */
};

/* Zeroed is empty. Show the owners each meta and the end of each input. */
struct prof_imbalance {
	bool of_total; /* set this first to compare total cost, and not self */
	struct prof_owners owners;
	/* After prof_imbalance_finish: */
	enum prof_by by;
	struct prof_balance *balances; /* by node */

	struct prof_shares {
		struct prof_map by_place;
		struct prof_share *items;
		size_t capacity;
	} shares;
	uint64_t stack_number;
};

/* For a sample that the graph has just been given. */
int prof_imbalance_add(struct prof_imbalance *imbalance, struct prof_graph *graph,
		       const struct prof_record *rec, struct prof_error *err);
int prof_imbalance_finish(struct prof_imbalance *imbalance, const struct prof_graph *graph,
			  struct prof_error *err);
/* What the input, process or thread with the max is called. NULL if none ran the function. */
const struct prof_name *prof_imbalance_most(const struct prof_imbalance *imbalance, uint32_t node);
void prof_imbalance_free(struct prof_imbalance *imbalance);
#endif
