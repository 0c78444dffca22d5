/* A slower function makes the totals of all its callers grow. That is one finding. */
#include <math.h>

#include "report/gate/gate.h"

/* Of a total's growth, the findings below it must account for this much. */
#define EXPLAINED_SHARE 0.5

struct search {
	const struct prof_graph *graph;
	uint32_t *first_call, *next_call; /* the edges to each node, as lists; plus one */
	uint32_t *waiting;
	struct explanation {
		struct prof_check *largest, *latest;
		double change;
	} * of_node;
};

static uint32_t node_of(const struct search *search, const struct prof_check *check)
{
	const struct prof_node *node = prof_graph_find(search->graph, check->name);
	return node ? (uint32_t)(node - search->graph->nodes) : search->graph->node_count;
}

/* Credits the finding to its function, and to all that lead there. */
static void spread(struct search *search, struct prof_check *finding, double change)
{
	size_t count = 0;
	search->waiting[count++] = node_of(search, finding);
	search->of_node[search->waiting[0]].latest = finding;
	while (count) {
		uint32_t node = search->waiting[--count];
		struct explanation *known = &search->of_node[node];
		known->change += change;
		if (!known->largest || finding->change > known->largest->change)
			known->largest = finding;
		for (uint32_t call = search->first_call[node]; call;
		     call = search->next_call[call - 1]) {
			uint32_t caller = search->graph->edges[call - 1].caller;
			if (search->of_node[caller].latest != finding)
				search->waiting[count++] = caller;
			search->of_node[caller].latest = finding;
		}
	}
}

/* A callee's total is no more than its caller's. */
static int callees_first(const void *left, const void *right)
{
	const struct prof_check *a = *(struct prof_check *const *)left;
	const struct prof_check *b = *(struct prof_check *const *)right;
	if (a->measure != b->measure)
		return PROF_ORDER(a->measure, b->measure);
	return a->now != b->now ? PROF_ORDER(a->now, b->now) : PROF_ORDER(a, b);
}

/* True if another of the checks, with the same total, is called by this one. */
static bool only_passes_on(const struct search *search, struct prof_check *const *checks,
			   size_t count)
{
	for (size_t i = 1; i < count && checks[i]->now == checks[0]->now; i++)
		for (uint32_t call = search->first_call[node_of(search, checks[i])]; call;
		     call = search->next_call[call - 1])
			if (search->graph->edges[call - 1].caller == node_of(search, checks[0]))
				return true;
	return false;
}

static void add_effect(struct prof_check *finding, struct prof_check *effect)
{
	effect->cause = finding;
	while (finding->next_effect)
		finding = finding->next_effect;
	finding->next_effect = effect;
}

static void explain(struct search *search, struct prof_check **checks, size_t count)
{
	qsort(checks, count, sizeof(struct prof_check *), callees_first);
	for (size_t i = 0, put_off = 0; i < count;) {
		struct prof_check *check = checks[i];
		if (check->measure == PROF_TOTAL && put_off < count - i &&
		    only_passes_on(search, checks + i, count - i)) {
			size_t last = i;
			for (put_off++; last + 1 < count && checks[last + 1]->now == check->now;
			     last++)
				checks[last] = checks[last + 1];
			checks[last] = check;
			continue;
		}
		uint32_t node = node_of(search, check);
		const struct explanation *known = &search->of_node[node];
		double explained = node < search->graph->node_count && check->measure == PROF_TOTAL
					   ? known->change
					   : 0;
		if (explained > 0 && explained >= EXPLAINED_SHARE * check->change &&
		    known->largest->outcome >= check->outcome)
			add_effect(known->largest, check);
		else
			spread(search, check, fmax(check->change - explained, 0));
		put_off = 0;
		i++;
	}
}

int prof_gate_find_causes(struct prof_verdict *verdict, const struct prof_graph *graph,
			  struct prof_error *err)
{
	size_t nodes = (size_t)graph->node_count + 1, count = 0;
	struct search search = {
		.graph = graph,
		.first_call = prof_alloc(nodes, sizeof *search.first_call),
		.next_call = prof_alloc((size_t)graph->edge_count + 1, sizeof *search.next_call),
		.waiting = prof_alloc(nodes, sizeof *search.waiting),
		.of_node = prof_alloc(nodes, sizeof *search.of_node),
	};
	struct prof_check **checks = prof_alloc(verdict->count + 1, sizeof(struct prof_check *));
	if (search.first_call && search.next_call && search.waiting && search.of_node && checks) {
		for (uint32_t i = 0; i < graph->edge_count; i++) {
			search.next_call[i] = search.first_call[graph->edges[i].callee];
			search.first_call[graph->edges[i].callee] = i + 1;
		}
		for (size_t i = 0; i < verdict->count && !verdict->lacks_spread; i++)
			if (prof_check_is_function_change(&verdict->checks[i]) &&
			    verdict->checks[i].outcome != PROF_PASS)
				checks[count++] = &verdict->checks[i];
		explain(&search, checks, count);
	}
	free(search.first_call);
	free(search.next_call);
	free(search.waiting);
	free(search.of_node);
	free(checks);
	return prof_memory_check(err);
}
