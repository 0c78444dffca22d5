/* Chooses the part of a call graph that is worth drawing. Signs are ignored. */
#ifndef PROF_REPORT_PRUNE_H
#define PROF_REPORT_PRUNE_H
#include "report/dot.h"

struct prof_pruned_edge {
	uint32_t from, to;	      /* indexes into prof_pruned.nodes */
	const struct prof_edge *edge; /* NULL where the way leads through nodes that were dropped */
};

struct prof_pruned {
	const struct prof_node **nodes; /* by total, then by name */
	struct prof_pruned_edge *edges; /* by from, then by to */
	uint32_t node_count, edge_count;
	double whole; /* the sum of the sizes of all self costs */
};

/* Free the result even after a failure. */
int prof_prune(const struct prof_graph *graph, const struct prof_dot_options *options,
	       struct prof_pruned *pruned, struct prof_error *err);
void prof_pruned_free(struct prof_pruned *pruned);
#endif
