/* Inclusive costs from a call graph, which has self costs and arcs but no stacks. */
#ifndef PROF_ANALYSIS_ARC_TOTALS_H
#define PROF_ANALYSIS_ARC_TOTALS_H
#include "base/number.h"

struct prof_arc {
	uint32_t caller, callee;
	struct prof_num cost;
};

struct prof_arc_node {
	struct prof_num self; /* given */
	struct prof_num total;
	uint32_t cycle;
};

/* A node's total is its self cost plus its calls to others. Within a cycle that counts some cost
 * more than once, so there it is held to the total of the cycle as a unit. */
int prof_arc_totals(struct prof_arc_node *nodes, uint32_t node_count, const struct prof_arc *arcs,
		    uint32_t arc_count, struct prof_error *err);
#endif
