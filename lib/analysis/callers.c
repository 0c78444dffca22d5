/* Nodes are ranked in the order in which a search from the root reaches them, always along the
 * heaviest call at hand. Within a cycle, calls from a later node to an earlier one are dropped. */
#include "analysis/callers.h"

#include <math.h>

#include "base/heap.h"

/* Lets a call that cost nothing still give its callee a place. */
#define LEAST_WEIGHT 1e-12

struct node {
	double uncalled;	  /* the cost that no call accounts for */
	uint32_t rank, last_edge; /* both from 1 */
	bool is_called;
};

struct ranking {
	const struct prof_graph *graph;
	struct node *nodes;
	uint32_t *earlier_edge; /* of the same caller, from 1 */
	uint32_t ranked;
	struct prof_heap reachable;
};

static double weight_of(const struct prof_edge *edge)
{
	return fabs(prof_num_to_double(edge->total)) + LEAST_WEIGHT;
}

static void link_edges(struct ranking *ranking)
{
	const struct prof_graph *graph = ranking->graph;
	for (uint32_t i = 0; i < graph->node_count; i++)
		ranking->nodes[i].uncalled = prof_num_to_double(graph->nodes[i].total);
	for (uint32_t i = 0; i < graph->edge_count; i++) {
		const struct prof_edge *edge = &graph->edges[i];
		if (edge->caller == edge->callee)
			continue;
		ranking->nodes[edge->callee].uncalled -= prof_num_to_double(edge->total);
		ranking->nodes[edge->callee].is_called = true;
		ranking->earlier_edge[i] = ranking->nodes[edge->caller].last_edge;
		ranking->nodes[edge->caller].last_edge = i + 1;
	}
}

static void rank_reachable(struct ranking *ranking)
{
	while (ranking->reachable.count) {
		struct node *node = &ranking->nodes[prof_heap_pop(&ranking->reachable)];
		if (node->rank)
			continue;
		node->rank = ++ranking->ranked;
		for (uint32_t i = node->last_edge; i; i = ranking->earlier_edge[i - 1]) {
			const struct prof_edge *edge = &ranking->graph->edges[i - 1];
			if (!ranking->nodes[edge->callee].rank)
				prof_heap_push(&ranking->reachable, weight_of(edge), edge->callee);
		}
	}
}

static void rank_nodes(struct ranking *ranking)
{
	uint32_t count = ranking->graph->node_count;
	for (uint32_t i = 0; i < count; i++) {
		struct node *node = &ranking->nodes[i];
		if (!node->is_called)
			node->uncalled = fabs(node->uncalled) + LEAST_WEIGHT;
		if (node->uncalled > 0)
			prof_heap_push(&ranking->reachable, node->uncalled, i);
	}
	rank_reachable(ranking);
	/* What is left hangs on cycles that nothing calls. */
	for (uint32_t i = 0; i < count; i++) {
		if (ranking->nodes[i].rank)
			continue;
		ranking->nodes[i].uncalled = LEAST_WEIGHT;
		prof_heap_push(&ranking->reachable, 0, i);
		rank_reachable(ranking);
	}
}

static int compare_callers(const void *left, const void *right)
{
	const struct prof_caller *a = left, *b = right;
	if (a->callee != b->callee)
		return PROF_ORDER(a->callee, b->callee);
	return a->weight != b->weight ? PROF_ORDER(b->weight, a->weight)
				      : PROF_ORDER(a->caller, b->caller);
}

static void list_callers(struct prof_callers *callers, const struct ranking *ranking)
{
	const struct prof_graph *graph = ranking->graph;
	struct prof_caller *list = callers->list;
	uint32_t count = 0;
	for (uint32_t i = 0; i < graph->node_count; i++)
		if (ranking->nodes[i].uncalled > 0)
			list[count++] =
				(struct prof_caller){ PROF_ROOT, i, ranking->nodes[i].uncalled, 0 };
	for (uint32_t i = 0; i < graph->edge_count; i++) {
		const struct prof_edge *edge = &graph->edges[i];
		if (graph->nodes[edge->caller].cycle != graph->nodes[edge->callee].cycle ||
		    ranking->nodes[edge->caller].rank < ranking->nodes[edge->callee].rank)
			list[count++] = (struct prof_caller){ edge->caller, edge->callee,
							      weight_of(edge), 0 };
	}
	qsort(list, count, sizeof *list, compare_callers);
	callers->first[graph->node_count] = count;
	for (uint32_t i = count; i--;) {
		bool is_last = i + 1 == count || list[i + 1].callee != list[i].callee;
		list[i].weight_onward = list[i].weight + (is_last ? 0 : list[i + 1].weight_onward);
		callers->first[list[i].callee] = i;
	}
}

int prof_callers_find(struct prof_callers *callers, const struct prof_graph *graph,
		      struct prof_error *err)
{
	struct ranking ranking = {
		.graph = graph,
		.nodes = prof_alloc(graph->node_count, sizeof *ranking.nodes),
		.earlier_edge = prof_alloc(graph->edge_count, sizeof *ranking.earlier_edge),
	};
	callers->list =
		prof_alloc((size_t)graph->node_count + graph->edge_count, sizeof *callers->list);
	callers->first = prof_alloc((size_t)graph->node_count + 1, sizeof *callers->first);
	bool has_memory = ranking.nodes && ranking.earlier_edge && callers->list && callers->first;
	if (has_memory) {
		link_edges(&ranking);
		rank_nodes(&ranking);
		list_callers(callers, &ranking);
	}
	free(ranking.nodes);
	free(ranking.earlier_edge);
	prof_heap_free(&ranking.reachable);
	return has_memory ? prof_memory_check(err) : prof_fail_memory(err);
}

void prof_callers_free(struct prof_callers *callers)
{
	free(callers->list);
	free(callers->first);
}
