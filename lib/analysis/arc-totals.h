/* Inclusive costs from a call graph, which has self costs and arcs but no stacks. */
#ifndef PROF_ANALYSIS_ARC_TOTALS_H
#define PROF_ANALYSIS_ARC_TOTALS_H
#include "record/attrs.h"
#include "record/record.h"

/* The attr of an arc whose callee was already running, further out in the stack. */
#define PROF_RECURSIVE_ARC "recursive:=true"

static inline bool prof_arc_is_recursive(const struct prof_record *arc)
{
	struct prof_attr attr;
	for (struct prof_text rest = arc->attrs; rest.len && prof_attrs_next(&rest, &attr);)
		if (prof_text_is(attr.whole, PROF_RECURSIVE_ARC))
			return true;
	return false;
}

struct prof_arc {
	uint32_t caller, callee;
	struct prof_num cost;
	struct prof_num recursive; /* the part of it that is known to be recursive */
};

struct prof_arc_node {
	struct prof_num self; /* given */
	struct prof_num total;
	uint32_t cycle;
	bool is_whole; /* its total was held to the sum of all self costs */
};

/* A node's total is its self cost plus its calls to others, less the recursive calls that it gets
 * from them. Where those are not marked, a cycle counts some cost more than once, so a total is
 * also held to that of its cycle as a unit, and to the sum of all self costs. */
int prof_arc_totals(struct prof_arc_node *nodes, uint32_t node_count, const struct prof_arc *arcs,
		    uint32_t arc_count, struct prof_error *err);
#endif
