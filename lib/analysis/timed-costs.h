/* Sums costs in a graph, and keeps each with its time and its nodes, to be gone through once the
 * input has ended. Feed it samples and calls from behind prof_cost_of_one. */
#ifndef PROF_ANALYSIS_TIMED_COSTS_H
#define PROF_ANALYSIS_TIMED_COSTS_H
#include "analysis/graph.h"
#include "analysis/time-range.h"
#include "base/tape.h"

/* What a call adds to the total of its node. */
enum prof_timed_total {
	PROF_TIMED_NOTHING, /* a span further out has the node too */
	PROF_TIMED_SELF,
	PROF_TIMED_ALL,
};

struct prof_timed_call {
	struct prof_num start, length;
	struct prof_num self; /* unless is_time */
	bool is_time;	      /* its self cost is its length less that of its children */
	enum prof_timed_total total;
	uint32_t node, depth;
	uint32_t kept; /* how many spans of its stack were open when the call before it closed */
};

struct prof_timed_sample {
	struct prof_num time, amount;
	const uint32_t *nodes; /* each once, with the leaf first */
	uint32_t node_count;
};

/* Zero it, and set the graph's grouping. */
struct prof_timed_costs {
	struct prof_graph graph;
	struct prof_timed_list {
		uint64_t count; /* of what is left to take */
		struct prof_tape tape;
		int64_t written, read; /* the last times */
	} samples, *threads; /* each thread has its calls in the order in which they closed */
	size_t thread_capacity;
	/* The metric is one whose samples last for their amount, from their time on. */
	bool samples_last;
	struct prof_time_range ends; /* of such samples */

	struct prof_store store;
	const struct prof_metric *metric;
	bool is_time;
	uint64_t *stamps, stamp; /* the sample that each node was last listed for */
	uint32_t *nodes;
	size_t stamp_capacity, node_capacity;
};

int prof_timed_add(struct prof_timed_costs *costs, const struct prof_record *rec,
		   struct prof_error *err);
/* These give 1, or 0 at the end. A sample's nodes last until the next is taken. */
int prof_timed_take_call(struct prof_timed_costs *costs, size_t thread,
			 struct prof_timed_call *call, struct prof_error *err);
int prof_timed_take_sample(struct prof_timed_costs *costs, struct prof_timed_sample *sample,
			   struct prof_error *err);
void prof_timed_free(struct prof_timed_costs *costs);
#endif
