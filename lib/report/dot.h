/* The call graph in Graphviz's language, pruned and coloured by cost. */
#ifndef PROF_REPORT_DOT_H
#define PROF_REPORT_DOT_H
#include "analysis/cost.h"
#include "analysis/graph.h"
#include "base/output.h"

struct prof_dot_options {
	struct prof_grouping grouping;
	uint64_t max_nodes;	   /* 0 for all */
	double min_node, min_edge; /* shares of the whole */
};

#define PROF_DOT_DEFAULTS                                             \
	{                                                             \
		.max_nodes = 80, .min_node = 0.005, .min_edge = 0.001 \
	}

/* Put it behind prof_cost_of_one with the same choice. */
struct prof_sink *prof_dot_new(const struct prof_dot_options *options,
			       const struct prof_metric_choice *choice, struct prof_output *out);
#endif
