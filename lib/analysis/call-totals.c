/* The tree of calls is walked once. A branch's cost goes to the outermost level that has a node or
 * an edge, so that recursion counts once. */
#include "analysis/call-totals.h"

/* How many levels have each node, or each edge. */
struct holders {
	uint32_t *counts;
	size_t capacity;
};

struct walk {
	struct prof_graph *graph;
	struct prof_stacks *calls;
	struct level {
		struct prof_num cost; /* so far, from here down */
		uint32_t node, edge;
	} * levels;
	size_t depth, capacity;
	struct holders of_nodes, of_edges;
};

static bool hold(struct holders *holders, uint32_t index)
{
	return PROF_GROW(holders->counts, holders->capacity, (size_t)index + 1) &&
	       ++holders->counts[index];
}

/* False if memory ran out. */
static bool descend(struct walk *walk, const struct prof_frame *frame)
{
	struct prof_graph *graph = walk->graph;
	struct level level = { .node = prof_graph_node(graph, frame) };
	if (level.node == UINT32_MAX || !hold(&walk->of_nodes, level.node) ||
	    !PROF_GROW(walk->levels, walk->capacity, walk->depth + 1))
		return false;
	if (graph->with_edges && walk->depth) {
		const struct prof_edge *edge =
			prof_graph_edge(graph, walk->levels[walk->depth - 1].node, level.node);
		if (!edge || !hold(&walk->of_edges, level.edge = (uint32_t)(edge - graph->edges)))
			return false;
	}
	walk->levels[walk->depth++] = level;
	return true;
}

/* False on overflow. */
static bool ascend_to(struct walk *walk, size_t depth)
{
	struct prof_graph *graph = walk->graph;
	bool fits = true;
	while (walk->depth > depth) {
		struct level *level = &walk->levels[--walk->depth];
		if (!--walk->of_nodes.counts[level->node])
			fits &= prof_num_add(&graph->nodes[level->node].total, level->cost);
		if (!walk->depth)
			break;
		fits &= prof_num_add(&level[-1].cost, level->cost);
		if (graph->with_edges && !--walk->of_edges.counts[level->edge])
			fits &= prof_num_add(&graph->edges[level->edge].total, level->cost);
	}
	return fits;
}

static int visit(void *context, uint32_t row, struct prof_error *err)
{
	struct walk *walk = context;
	struct prof_stack stack = prof_stacks_get(walk->calls, row);
	struct prof_num cost = prof_sums_get(&walk->calls->sums, row, 0);
	bool fits = ascend_to(walk, stack.shared);
	while (walk->depth < stack.depth)
		if (!descend(walk, walk->calls->frames[stack.frames[walk->depth]]))
			return prof_fail_memory(err);
	if (!walk->depth)
		return 0;
	struct level *leaf = &walk->levels[walk->depth - 1];
	fits &= prof_num_add(&leaf->cost, cost);
	if (walk->graph->with_edges && walk->depth > 1)
		fits &= prof_num_add(&walk->graph->edges[leaf->edge].self, cost);
	return fits ? 0 : prof_fail_overflow(err);
}

int prof_call_totals(struct prof_graph *graph, struct prof_stacks *calls, struct prof_error *err)
{
	struct walk walk = { .graph = graph, .calls = calls };
	int result = prof_stacks_each(calls, visit, &walk, err);
	if (result == 0 && !ascend_to(&walk, 0))
		result = prof_fail_overflow(err);
	free(walk.levels);
	free(walk.of_nodes.counts);
	free(walk.of_edges.counts);
	return result;
}
