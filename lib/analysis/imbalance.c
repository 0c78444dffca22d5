#include "analysis/imbalance.h"

#include "analysis/cost.h"

struct prof_thread_cost {
	uint32_t thread, node;
	uint64_t stamp; /* the stack that it was last counted for */
	struct prof_num cost;
};

/* From 1; 0 if memory ran out. Lanes and former names count as their thread. */
static uint32_t number_thread(struct prof_imbalance *imbalance, const struct prof_thread *thread)
{
	uint64_t number = prof_map_get(&imbalance->by_thread, thread->id);
	if (number)
		return (uint32_t)number;
	const struct prof_thread *whole = prof_thread_without_lane(thread);
	number = prof_map_get(&imbalance->by_thread, whole->identity->id);
	if (!number) {
		if (!PROF_GROW(imbalance->threads, imbalance->thread_capacity,
			       imbalance->thread_count + 1))
			return 0;
		number = ++imbalance->thread_count;
		prof_map_put(&imbalance->by_thread, whole->identity->id, number);
	}
	imbalance->threads[number - 1] = whole;
	prof_map_put(&imbalance->by_thread, thread->id, number);
	return (uint32_t)number;
}

static int charge(struct prof_imbalance *imbalance, uint32_t thread, uint32_t node,
		  struct prof_num amount, struct prof_error *err)
{
	uint64_t place = prof_map_pair(thread, node),
		 number = prof_map_get(&imbalance->by_place, place);
	if (!number) {
		number = imbalance->by_place.count + 1;
		if (!thread || node == UINT32_MAX ||
		    !PROF_GROW(imbalance->costs, imbalance->cost_capacity, number) ||
		    !prof_map_put(&imbalance->by_place, place, number))
			return prof_fail_memory(err);
		imbalance->costs[number - 1] =
			(struct prof_thread_cost){ .thread = thread - 1, .node = node };
	}
	struct prof_thread_cost *cost = &imbalance->costs[number - 1];
	if (cost->stamp == imbalance->stack_number)
		return 0;
	cost->stamp = imbalance->stack_number;
	return prof_num_add(&cost->cost, amount) ? 0 : prof_fail_overflow(err);
}

int prof_imbalance_add(struct prof_imbalance *imbalance, struct prof_graph *graph,
		       const struct prof_record *rec, struct prof_error *err)
{
	if (!rec->thread)
		return prof_fail(err, "--imbalance needs a thread on every sample");
	if (rec->graph && imbalance->of_total)
		return prof_fail(
			err,
			"a call graph has no totals by thread; --imbalance can compare self costs");
	uint32_t thread = number_thread(imbalance, rec->thread);
	struct prof_num self = rec->values[0].amount;
	imbalance->stack_number++;
	if (!imbalance->of_total || !rec->depth || !prof_grouping_is_by_frame(&graph->grouping))
		return charge(imbalance, thread, graph->leaf, self, err);
	if (rec->call && prof_grouping_is_by_name(&graph->grouping))
		return rec->call->outermost
			       ? charge(imbalance, thread, graph->leaf, rec->call->totals[0], err)
			       : 0;
	for (uint32_t i = 0; i < rec->depth; i++)
		if (charge(imbalance, thread, prof_graph_node(graph, rec->stack[i]), self, err) < 0)
			return -1;
	return 0;
}

int prof_imbalance_finish(struct prof_imbalance *imbalance, const struct prof_graph *graph,
			  struct prof_error *err)
{
	if (!(imbalance->spreads = prof_alloc(graph->node_count, sizeof *imbalance->spreads)))
		return prof_fail_memory(err);
	for (size_t i = 0; i < imbalance->by_place.count; i++) {
		const struct prof_thread_cost *cost = &imbalance->costs[i];
		const struct prof_thread *thread = imbalance->threads[cost->thread];
		struct prof_spread *spread = &imbalance->spreads[cost->node];
		int order = spread->thread_count ? prof_num_compare(cost->cost, spread->max) : 1;
		if (order > 0 ||
		    (order == 0 && prof_thread_compare(thread, spread->max_thread) < 0)) {
			spread->max = cost->cost;
			spread->max_thread = thread;
		}
		if (!spread->thread_count++ || prof_num_less(cost->cost, spread->min))
			spread->min = cost->cost;
	}
	for (uint32_t i = 0; imbalance->thread_count && i < graph->node_count; i++) {
		struct prof_spread *spread = &imbalance->spreads[i];
		if (spread->thread_count < imbalance->thread_count && spread->min.whole >= 0)
			spread->min = prof_num_of(0);
		spread->mean = imbalance->of_total ? graph->nodes[i].total : graph->nodes[i].self;
		prof_num_scale(&spread->mean, 1, (int64_t)imbalance->thread_count);
	}
	return 0;
}

void prof_imbalance_free(struct prof_imbalance *imbalance)
{
	prof_map_free(&imbalance->by_thread);
	prof_map_free(&imbalance->by_place);
	free(imbalance->threads);
	free(imbalance->costs);
	free(imbalance->spreads);
}
