#include "analysis/arc-totals.h"

#include "base/memory.h"

#define PLACED UINT32_MAX

/* For Tarjan's search for strongly connected components. Links are indexes plus one. */
struct visit {
	uint32_t next_arc;
	uint32_t order, lowest; /* 0 before the visit; lowest is PLACED once its cycle is known */
	uint32_t parent, below;
	struct prof_num cycle_total; /* in the node that gives the cycle its number */
	struct prof_num repeated;    /* what the recursive calls to the node cost */
};

struct search {
	struct prof_arc_node *nodes;
	const struct prof_arc *arcs;
	struct visit *visits;
	uint32_t *sibling; /* the caller's next arc */
	uint32_t visited, unplaced;
};

static uint32_t begin_visit(struct search *search, uint32_t node, uint32_t parent)
{
	struct visit *visit = &search->visits[node];
	visit->order = visit->lowest = ++search->visited;
	visit->parent = parent;
	visit->below = search->unplaced;
	return search->unplaced = node + 1;
}

static void place_cycle(struct search *search, uint32_t head)
{
	for (uint32_t member = PLACED; member != head;) {
		member = search->unplaced - 1;
		search->unplaced = search->visits[member].below;
		search->visits[member].lowest = PLACED;
		search->nodes[member].cycle = head;
	}
}

static void search_from(struct search *search, uint32_t start)
{
	for (uint32_t at = begin_visit(search, start, 0); at;) {
		struct visit *visit = &search->visits[at - 1];
		if (!visit->next_arc) {
			if (visit->lowest == visit->order)
				place_cycle(search, at - 1);
			at = visit->parent;
			continue;
		}
		/* An arc is looked at again after the visit that it leads to. */
		uint32_t callee = search->arcs[visit->next_arc - 1].callee;
		if (!search->visits[callee].order) {
			at = begin_visit(search, callee, at);
			continue;
		}
		visit->lowest = PROF_MIN(visit->lowest, search->visits[callee].lowest);
		visit->next_arc = search->sibling[visit->next_arc - 1];
	}
}

/* Sums over a cycle may pass 64 bits where no true total does. They only serve as a bound. */
static void add_saturating(struct prof_num *sum, struct prof_num amount)
{
	if (!prof_num_add(sum, amount))
		*sum = prof_num_of(amount.whole < 0 ? INT64_MIN : INT64_MAX);
}

/* If a filter has dropped the calls that led to the recursion, the self cost is all that is known.
 */
static void take_off_repeats(struct prof_arc_node *node, struct prof_num repeated)
{
	if (prof_num_is_zero(repeated) || node->total.whole == INT64_MAX)
		return;
	if (!prof_num_subtract(&node->total, repeated) ||
	    (repeated.whole >= 0 && prof_num_less(node->total, node->self)))
		node->total = node->self;
}

static int add_up(const struct search *search, uint32_t node_count, uint32_t arc_count,
		  struct prof_error *err)
{
	struct prof_arc_node *nodes = search->nodes;
	struct prof_num all = { 0 };
	bool any_negative = false;
	for (uint32_t i = 0; i < node_count; i++) {
		nodes[i].total = nodes[i].self;
		any_negative |= nodes[i].self.whole < 0;
		if (!prof_num_add(&all, nodes[i].self) ||
		    !prof_num_add(&search->visits[nodes[i].cycle].cycle_total, nodes[i].self))
			return prof_fail_overflow(err);
	}
	for (const struct prof_arc *arc = search->arcs; arc_count; arc++, arc_count--) {
		uint32_t cycle = nodes[arc->caller].cycle;
		if (arc->caller != arc->callee) {
			add_saturating(&nodes[arc->caller].total, arc->cost);
			add_saturating(&search->visits[arc->callee].repeated, arc->recursive);
		}
		if (cycle != nodes[arc->callee].cycle &&
		    !prof_num_add(&search->visits[cycle].cycle_total, arc->cost))
			return prof_fail_overflow(err);
	}
	for (struct prof_arc_node *node = nodes; node < nodes + node_count; node++) {
		take_off_repeats(node, search->visits[node - nodes].repeated);
		if (prof_num_less(search->visits[node->cycle].cycle_total, node->total))
			node->total = search->visits[node->cycle].cycle_total;
		/* Profilers charge calls a little more than they charge lines: callgrind the last
		 * block before the exit, others their own overhead. But where memory is freed, a
		 * part can rightly exceed the whole. */
		node->is_whole = !any_negative && prof_num_less(all, node->total);
		if (node->is_whole)
			node->total = all;
	}
	return 0;
}

int prof_arc_totals(struct prof_arc_node *nodes, uint32_t node_count, const struct prof_arc *arcs,
		    uint32_t arc_count, struct prof_error *err)
{
	struct search search = {
		.nodes = nodes,
		.arcs = arcs,
		.visits = prof_alloc(node_count, sizeof *search.visits),
		.sibling = prof_alloc(arc_count, sizeof *search.sibling),
	};
	int result = search.visits && search.sibling ? 0 : prof_fail_memory(err);
	for (uint32_t i = 0; result == 0 && i < arc_count; i++) {
		search.sibling[i] = search.visits[arcs[i].caller].next_arc;
		search.visits[arcs[i].caller].next_arc = i + 1;
	}
	for (uint32_t i = 0; result == 0 && i < node_count; i++)
		if (!search.visits[i].order)
			search_from(&search, i);
	if (result == 0)
		result = add_up(&search, node_count, arc_count, err);
	free(search.visits);
	free(search.sibling);
	return result;
}
