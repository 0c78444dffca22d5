/* A call graph without its cycles: for each node, the callers that its cost is shared among. */
#ifndef PROF_ANALYSIS_CALLERS_H
#define PROF_ANALYSIS_CALLERS_H
#include "analysis/graph.h"

/* The caller of what nothing in the graph called. */
#define PROF_ROOT UINT32_MAX

struct prof_caller {
	uint32_t caller, callee;
	double weight;
	double weight_onward; /* of this and the callee's lighter callers */
};

/* Node n has list[first[n]] up to list[first[n + 1]]: at least one caller, the heaviest first. */
struct prof_callers {
	struct prof_caller *list;
	uint32_t *first;
};

/* The graph is finished. Free the result even after a failure. */
int prof_callers_find(struct prof_callers *callers, const struct prof_graph *graph,
		      struct prof_error *err);
void prof_callers_free(struct prof_callers *callers);
#endif
