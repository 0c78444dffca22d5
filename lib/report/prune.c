#include "report/prune.h"

#include <math.h>

#include "report/amount.h"

#define MAX_DETOUR 1000 /* dropped nodes that one edge may stand for */

/* What is known of each node of the whole graph. */
struct mark {
	uint32_t place; /* 1 + its index in the pruned graph, or 0 */
	const struct prof_edge *costliest_call, *costliest_drawn_call;
};

static double size_of(struct prof_num amount)
{
	return fabs(prof_num_to_double(amount));
}

static int larger_first(struct prof_num a, struct prof_num b, const struct prof_node *of_a,
			const struct prof_node *of_b)
{
	if (prof_magnitude(a) != prof_magnitude(b))
		return prof_magnitude(a) > prof_magnitude(b) ? -1 : 1;
	return prof_text_compare(prof_name_label(of_a->name), prof_name_label(of_b->name));
}

static int by_total(const void *left, const void *right)
{
	const struct prof_node *const *a = left, *const *b = right;
	return larger_first((*a)->total, (*b)->total, *a, *b);
}

static int by_self(const void *left, const void *right)
{
	const struct prof_node *const *a = left, *const *b = right;
	return larger_first((*a)->self, (*b)->self, *a, *b);
}

/* By total alone, a deep program would be all trunk and no leaves. So where not all nodes fit, up
 * to half of the places go to those with the most self cost. */
static void choose_nodes(const struct prof_graph *graph, const struct prof_dot_options *options,
			 struct prof_pruned *pruned)
{
	const struct prof_node **nodes = pruned->nodes;
	double least = options->min_node * pruned->whole;
	uint32_t count = 0;
	for (uint32_t i = 0; i < graph->node_count; i++)
		if (fmax(size_of(graph->nodes[i].total), size_of(graph->nodes[i].self)) >= least)
			nodes[count++] = &graph->nodes[i];
	if (options->max_nodes && count > options->max_nodes) {
		qsort(nodes, count, sizeof *nodes, by_self);
		uint32_t leaves = 0;
		while (leaves < options->max_nodes / 2 && size_of(nodes[leaves]->self) > least)
			leaves++;
		qsort(nodes + leaves, count - leaves, sizeof *nodes, by_total);
		count = (uint32_t)options->max_nodes;
	}
	qsort(nodes, count, sizeof *nodes, by_total);
	pruned->node_count = count;
}

static void keep_costlier(const struct prof_graph *graph, const struct prof_edge **best,
			  const struct prof_edge *edge)
{
	if (!*best || larger_first(edge->total, (*best)->total, &graph->nodes[edge->caller],
				   &graph->nodes[(*best)->caller]) < 0)
		*best = edge;
}

/* The place of the first drawn node up the chain of costliest callers, or 0. */
static uint32_t drawn_ancestor(const struct mark *marks, uint32_t node)
{
	for (int steps = 0; steps < MAX_DETOUR && marks[node].costliest_call; steps++) {
		node = marks[node].costliest_call->caller;
		if (marks[node].place)
			return marks[node].place;
	}
	return 0;
}

static int by_ends(const void *left, const void *right)
{
	const struct prof_pruned_edge *a = left, *b = right;
	return a->from != b->from ? PROF_ORDER(a->from, b->from) : PROF_ORDER(a->to, b->to);
}

/* Keeps the picture in one piece: where a node's costliest caller is dropped, a detour leads to it
 * from further up, and failing that it keeps its costliest drawn call, however cheap. */
static void add_detours(const struct prof_graph *graph, struct mark *marks,
			struct prof_pruned *pruned)
{
	for (uint32_t to = 0; to < pruned->node_count; to++) {
		uint32_t node = (uint32_t)(pruned->nodes[to] - graph->nodes);
		const struct prof_edge *direct = marks[node].costliest_drawn_call;
		uint32_t from = drawn_ancestor(marks, node);
		if (!from || from - 1 == to || (direct && marks[direct->caller].place == from))
			continue;
		pruned->edges[pruned->edge_count++] =
			(struct prof_pruned_edge){ from - 1, to, NULL };
		marks[node].costliest_drawn_call = NULL;
	}
}

static void choose_edges(const struct prof_graph *graph, double least, struct mark *marks,
			 struct prof_pruned *pruned)
{
	for (uint32_t i = 0; i < graph->edge_count; i++) {
		const struct prof_edge *edge = &graph->edges[i];
		if (edge->caller == edge->callee)
			continue;
		keep_costlier(graph, &marks[edge->callee].costliest_call, edge);
		if (marks[edge->caller].place)
			keep_costlier(graph, &marks[edge->callee].costliest_drawn_call, edge);
	}
	add_detours(graph, marks, pruned);
	for (uint32_t i = 0; i < graph->edge_count; i++) {
		const struct prof_edge *edge = &graph->edges[i];
		const struct mark *from = &marks[edge->caller], *to = &marks[edge->callee];
		if (from->place && to->place &&
		    (size_of(edge->total) >= least || edge == to->costliest_drawn_call))
			pruned->edges[pruned->edge_count++] =
				(struct prof_pruned_edge){ from->place - 1, to->place - 1, edge };
	}
	qsort(pruned->edges, pruned->edge_count, sizeof *pruned->edges, by_ends);
}

int prof_prune(const struct prof_graph *graph, const struct prof_dot_options *options,
	       struct prof_pruned *pruned, struct prof_error *err)
{
	size_t room = (size_t)graph->node_count + 1;
	*pruned = (struct prof_pruned){
		.nodes = prof_alloc(room, sizeof *pruned->nodes),
		.edges = prof_alloc(room + graph->edge_count, sizeof *pruned->edges),
	};
	struct mark *marks = prof_alloc(room, sizeof *marks);
	if (!pruned->nodes || !pruned->edges || !marks) {
		free(marks);
		return prof_fail_memory(err);
	}
	prof_wide whole = 0;
	for (uint32_t i = 0; i < graph->node_count; i++)
		whole += prof_magnitude(graph->nodes[i].self);
	pruned->whole = (double)whole / PROF_BILLION;

	choose_nodes(graph, options, pruned);
	for (uint32_t i = 0; i < pruned->node_count; i++)
		marks[pruned->nodes[i] - graph->nodes].place = i + 1;
	choose_edges(graph, options->min_edge * pruned->whole, marks, pruned);
	free(marks);
	return 0;
}

void prof_pruned_free(struct prof_pruned *pruned)
{
	free(pruned->nodes);
	free(pruned->edges);
}
