/* Self and total cost by function (or line, file, ...) and by call, in one metric, from samples,
 * calls and arcs alike. Feed it from behind prof_cost_of_one. */
#ifndef PROF_ANALYSIS_GRAPH_H
#define PROF_ANALYSIS_GRAPH_H
#include "analysis/grouping.h"

struct prof_node {
	const struct prof_name *name; /* "(no stack)" for cost without one */
	struct prof_num self;
	struct prof_num total; /* recursion counts once, and so does a cycle of arcs */
	int64_t calls;	       /* -1 if unknown */
	uint32_t cycle;	       /* equal for the nodes that reach each other through arcs */
};

struct prof_edge {
	uint32_t caller, callee; /* indexes of nodes */
	struct prof_num total;	 /* once per stack */
	struct prof_num self;	 /* the callee's, in these calls; arcs do not tell */
	int64_t calls;		 /* -1 if unknown */
};

/* Zero it, then set the first two. Nodes and edges are in the order in which they appeared. */
struct prof_graph {
	struct prof_grouping grouping;
	bool with_edges; /* from stacks too, which costs time; arcs always make edges */

	struct prof_node *nodes;
	struct prof_edge *edges;
	uint32_t node_count, edge_count;
	struct prof_num total;	     /* of all self costs, once finished */
	uint32_t leaf;		     /* the node that got the latest sample's self cost */
	struct prof_num group_total; /* what that sample added to the total of its group */
	bool has_arcs;		     /* some cost came as a call graph */

	struct prof_graph_work *work;
};

/* Ignores all but samples and arcs. */
int prof_graph_add(struct prof_graph *graph, const struct prof_record *rec, struct prof_error *err);
/* Adds the nodes of a finished graph that has no edges. */
int prof_graph_add_graph(struct prof_graph *graph, const struct prof_graph *part,
			 struct prof_error *err);
/* Completes the totals; add nothing afterwards. */
int prof_graph_finish(struct prof_graph *graph, struct prof_error *err);
/* The index of the frame's node, made if need be. UINT32_MAX if memory ran out. */
uint32_t prof_graph_node(struct prof_graph *graph, const struct prof_frame *frame);
/* The same for the edge between two nodes, valid until another is made. NULL likewise. */
struct prof_edge *prof_graph_edge(struct prof_graph *graph, uint32_t caller, uint32_t callee);
/* NULL if there is no such node. */
const struct prof_node *prof_graph_find(const struct prof_graph *graph,
					const struct prof_name *name);
void prof_graph_free(struct prof_graph *graph);

/* A sink that adds to the graph and finishes it. The graph stays the caller's. */
struct prof_sink *prof_graph_sink(struct prof_graph *graph);
/* A fork for PROF_ALLOW_THREADS_APART, of a graph without edges whose order does not matter. */
struct prof_sink *prof_graph_fork(struct prof_graph *graph);
#endif
