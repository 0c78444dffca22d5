/* Self and total cost by function (or line, file, ...) and by call, in one metric, from samples,
 * calls and arcs alike. Feed it from behind prof_cost_of_one. */
#ifndef PROF_ANALYSIS_GRAPH_H
#define PROF_ANALYSIS_GRAPH_H
#include "base/option.h"
#include "record/sink.h"

/* What a node stands for. Zeroed is by function. */
struct prof_grouping {
	enum {
		PROF_BY_FUNCTION,
		PROF_BY_LINE,
		PROF_BY_FILE,
		PROF_BY_MODULE,
		PROF_BY_THREAD,
		PROF_BY_ATTR,
	} by;
	const char *attr;
};

PROF_OPTION_PARSER(prof_option_grouping);
#define PROF_GROUPING_OPTION(grouping) \
	{ 0, "by", "function|line|file|module|thread|attr:KEY", prof_option_grouping, grouping, \
	  "what a row stands for (function)" }
/* The PROF_WANT_* that the grouping needs. */
unsigned prof_grouping_wants(const struct prof_grouping *grouping);

struct prof_node {
	const struct prof_name *name; /* "(no stack)" for cost without one */
	struct prof_num self;
	struct prof_num total; /* recursion counts once, and so does a cycle of arcs */
	int64_t calls;	       /* -1 if unknown */
};

struct prof_edge {
	uint32_t caller, callee; /* indexes of nodes */
	struct prof_num total;	 /* once per stack */
	int64_t calls;		 /* -1 if unknown */
};

/* Zero it, then set the first two. Nodes and edges are in the order in which they appeared. */
struct prof_graph {
	struct prof_grouping grouping;
	bool with_edges; /* from stacks too, which costs time; arcs always make edges */

	struct prof_node *nodes;
	struct prof_edge *edges;
	uint32_t node_count, edge_count;
	struct prof_num total; /* of all self costs */
	bool has_arcs;	       /* some cost came as a call graph */

	struct prof_graph_work *work;
};

/* Ignores all but samples and arcs. */
int prof_graph_add(struct prof_graph *graph, const struct prof_record *rec, struct prof_error *err);
/* Completes the totals; add nothing afterwards. */
int prof_graph_finish(struct prof_graph *graph, struct prof_error *err);
/* NULL if there is no such node. */
const struct prof_node *prof_graph_find(const struct prof_graph *graph,
					const struct prof_name *name);
void prof_graph_free(struct prof_graph *graph);

/* A sink that adds to the graph and finishes it. The graph stays the caller's. */
struct prof_sink *prof_graph_sink(struct prof_graph *graph);
#endif
