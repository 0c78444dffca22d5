#include "analysis/graph.h"

#include "analysis/arc-totals.h"
#include "analysis/call-totals.h"
#include "analysis/cost.h"

#define NO_NODE UINT32_MAX

/* Node or edge numbers, plus one, by the id of something interned. */
struct index {
	uint32_t *numbers;
	size_t capacity;
};

struct prof_graph_work {
	size_t node_capacity, edge_capacity;
	struct index by_name, by_frame;
	struct prof_map by_ends;

	/* The latest stack. Most of it is the next one too, so its totals are added only as it is
	 * left. A node or an edge is flagged while it is on it, so that recursion counts once. */
	struct level {
		const struct prof_frame *frame;
		uint32_t node, edge;
		bool is_first_node, is_first_edge;
		prof_wide amount; /* of the stacks through it, but for those still further in */
	} * trail;
	uint32_t trail_depth;
	bool *has_node, *has_edge;
	size_t trail_capacity, has_node_capacity, has_edge_capacity;
	/* What the trail has added to each total. No input is long enough to overflow these. */
	prof_wide *of_node, *of_edge;
	size_t of_node_capacity, of_edge_capacity;

	/* The part that came as a call graph, beside the nodes and edges. Its totals come last. */
	struct prof_arc_node *arc_nodes;
	struct prof_arc *arcs;
	size_t arc_node_capacity, arc_capacity;

	/* Calls that do not know their totals wait here. */
	struct prof_stacks calls;
	struct prof_attr_search search;
};

static inline uint32_t look_up(const struct index *index, uint32_t id)
{
	return (id < index->capacity ? index->numbers[id] : 0) - 1;
}

static uint32_t remember(struct index *index, uint32_t id, uint32_t node)
{
	if (node == NO_NODE || !PROF_GROW(index->numbers, index->capacity, id + 1))
		return NO_NODE;
	index->numbers[id] = node + 1;
	return node;
}

PROF_OUT_OF_LINE static uint32_t node_named(struct prof_graph *graph, const struct prof_name *name)
{
	struct prof_graph_work *work = graph->work;
	uint32_t node = look_up(&work->by_name, name->id), count = graph->node_count;
	if (node != NO_NODE)
		return node;
	if (!PROF_GROW(graph->nodes, work->node_capacity, count + 1) ||
	    !PROF_GROW(work->has_node, work->has_node_capacity, count + 1) ||
	    !PROF_GROW(work->of_node, work->of_node_capacity, count + 1))
		return NO_NODE;
	graph->nodes[count] = (struct prof_node){ .name = name, .calls = -1, .cycle = count };
	return remember(&work->by_name, name->id, graph->node_count++);
}

PROF_OUT_OF_LINE static uint32_t node_of_new_frame(struct prof_graph *graph,
						   const struct prof_frame *frame)
{
	uint32_t node = node_named(graph, prof_label_of_frame(&graph->grouping, frame));
	return remember(&graph->work->by_frame, frame->id, node);
}

static inline uint32_t node_of_frame(struct prof_graph *graph, const struct prof_frame *frame)
{
	/* Millions of instructions may lead to the same function, each of them once. */
	if (prof_grouping_is_by_name(&graph->grouping))
		frame = &frame->name->bare;
	uint32_t node = look_up(&graph->work->by_frame, frame->id);
	return node != NO_NODE ? node : node_of_new_frame(graph, frame);
}

uint32_t prof_graph_node(struct prof_graph *graph, const struct prof_frame *frame)
{
	return graph->work ? node_of_frame(graph, frame) : NO_NODE;
}

static inline struct prof_edge *edge_between(struct prof_graph *graph, uint32_t caller,
					     uint32_t callee)
{
	struct prof_graph_work *work = graph->work;
	uint64_t ends = prof_map_pair(caller, callee), number = prof_map_get(&work->by_ends, ends);
	if (number)
		return &graph->edges[number - 1];
	number = graph->edge_count + 1;
	if (caller == NO_NODE || callee == NO_NODE ||
	    !PROF_GROW(graph->edges, work->edge_capacity, number) ||
	    !PROF_GROW(work->has_edge, work->has_edge_capacity, number) ||
	    !PROF_GROW(work->of_edge, work->of_edge_capacity, number) ||
	    !prof_map_put(&work->by_ends, ends, number))
		return NULL;
	graph->edges[graph->edge_count] =
		(struct prof_edge){ .caller = caller, .callee = callee, .calls = -1 };
	return &graph->edges[graph->edge_count++];
}

struct prof_edge *prof_graph_edge(struct prof_graph *graph, uint32_t caller, uint32_t callee)
{
	return edge_between(graph, caller, callee);
}

/* Unknown, which is negative, adds nothing. */
static inline bool add_calls(int64_t *sum, int64_t calls)
{
	return calls < 0 || !__builtin_add_overflow(PROF_MAX(*sum, 0), calls, sum);
}

/* Sets the flag. True if it was not set. */
static inline bool claim(bool *flag)
{
	bool is_first = !*flag;
	*flag = true;
	return is_first;
}

static bool add_wide(struct prof_num *sum, prof_wide amount)
{
	return !amount || prof_num_from_wide(prof_num_to_wide(*sum) + amount, sum);
}

/* Shortens the trail to that depth. */
static inline void leave_trail(struct prof_graph_work *work, uint32_t depth)
{
	const struct level *trail = work->trail;
	prof_wide carried = 0, *of_node = work->of_node;
	bool *has_node = work->has_node;
	for (uint32_t i = work->trail_depth; i-- > depth;) {
		const struct level level = trail[i];
		carried += level.amount;
		/* Recursion comes at random, so this does not branch on it. */
		of_node[level.node] += carried & -(prof_wide)level.is_first_node;
		has_node[level.node] = !level.is_first_node;
		if (level.is_first_edge) {
			work->of_edge[level.edge] += carried;
			work->has_edge[level.edge] = false;
		}
	}
	work->trail_depth = depth;
	if (depth)
		work->trail[depth - 1].amount += carried;
}

/* False on overflow. */
static bool end_trail(struct prof_graph *graph)
{
	leave_trail(graph->work, 0);
	bool fits = true;
	for (uint32_t i = 0; i < graph->node_count; i++)
		fits &= add_wide(&graph->nodes[i].total, graph->work->of_node[i]);
	for (uint32_t i = 0; i < graph->edge_count; i++)
		fits &= add_wide(&graph->edges[i].total, graph->work->of_edge[i]);
	return fits;
}

/* Adds the amount to the total of each node and edge that the stack passes. */
static int walk(struct prof_graph *graph, const struct prof_frame *const *stack, uint32_t depth,
		struct prof_num amount, struct prof_error *err)
{
	struct prof_graph_work *work = graph->work;
	if (!PROF_GROW(work->trail, work->trail_capacity, depth))
		return prof_fail_memory(err);
	struct level *trail = work->trail;
	/* A lent frame may be another one in the same place. */
	uint32_t i = 0, most = stack[0]->id ? PROF_MIN(depth, work->trail_depth) : 0;
	while (i < most && trail[i].frame == stack[i])
		i++;
	leave_trail(work, i);
	for (; i < depth; i++) {
		uint32_t node = node_of_frame(graph, stack[i]);
		if (node == NO_NODE)
			return prof_fail_memory(err);
		trail[i] = (struct level){ stack[i], node,
					   .is_first_node = claim(&work->has_node[node]) };
		if (graph->with_edges && i) {
			const struct prof_edge *edge = edge_between(graph, trail[i - 1].node, node);
			if (!edge)
				return prof_fail_memory(err);
			trail[i].edge = (uint32_t)(edge - graph->edges);
			trail[i].is_first_edge = claim(&work->has_edge[trail[i].edge]);
		}
	}
	work->trail_depth = depth;
	trail[depth - 1].amount += prof_num_to_wide(amount);
	if (graph->with_edges && depth > 1 &&
	    !prof_num_add(&graph->edges[trail[depth - 1].edge].self, amount))
		return prof_fail_overflow(err);
	return 0;
}

static int add_call(struct prof_graph *graph, const struct prof_record *rec, struct prof_error *err)
{
	if (graph->with_edges && rec->depth > 1) {
		uint32_t caller = node_of_frame(graph, rec->stack[rec->depth - 2]);
		struct prof_edge *edge = edge_between(graph, caller, graph->leaf);
		if (!edge)
			return prof_fail_memory(err);
		add_calls(&edge->calls, 1);
	}
	return prof_stacks_add(&graph->work->calls, rec, 0, err) < 0 ? -1 : 0;
}

/* What a call adds to the total of its attr's value: all of its own, unless a span further out has
 * that value too. Spans without a value include nothing, and a leave's own attrs cannot be known
 * while it is open. */
PROF_OUT_OF_LINE static struct prof_num total_of_value(struct prof_graph *graph,
						       const struct prof_record *rec)
{
	const struct prof_call *call = rec->call;
	uint32_t *ids = prof_call_memo(call, graph); /* of the values, plus one */
	if (!ids || prof_text_is(rec->group->text, PROF_NO_VALUE) ||
	    prof_text_starts(prof_text_of(graph->grouping.attr), "end."))
		return rec->values[0].amount;
	for (uint32_t level = rec->depth - 1; level--;) {
		if (!ids[level])
			ids[level] = 1 + prof_label_of_attrs(&graph->grouping,
							     prof_call_attrs(call, level),
							     &graph->work->search)
						 ->id;
		if (ids[level] == rec->group->id + 1 &&
		    (!call->has_gaps || prof_call_has_counter(call, level, rec->values[0].metric)))
			return prof_num_of(0);
	}
	return call->totals[0];
}

PROF_OUT_OF_LINE static int add_sample(struct prof_graph *graph, const struct prof_record *rec,
				       struct prof_error *err)
{
	struct prof_graph_work *work = graph->work;
	struct prof_num amount = rec->values[0].amount;
	graph->leaf = rec->group   ? node_named(graph, rec->group)
		      : rec->depth ? node_of_frame(graph, rec->stack[rec->depth - 1])
				   : node_named(graph, prof_name(PROF_TEXT(PROF_NO_STACK)));
	if (graph->leaf == NO_NODE)
		return prof_fail_memory(err);
	struct prof_node *leaf = &graph->nodes[graph->leaf];
	if (!prof_num_add(&leaf->self, amount) || !add_calls(&leaf->calls, rec->call ? 1 : -1))
		return prof_fail_overflow(err);
	if (rec->group || !rec->depth) {
		graph->group_total = rec->call && graph->grouping.by == PROF_BY_ATTR
					     ? total_of_value(graph, rec)
					     : amount;
		return prof_num_add(&leaf->total, graph->group_total) ? 0 : prof_fail_overflow(err);
	}
	if (rec->call)
		return add_call(graph, rec, err);
	if (!rec->graph)
		return walk(graph, rec->stack, rec->depth, amount, err);
	graph->has_arcs = true;
	if (!PROF_GROW(work->arc_nodes, work->arc_node_capacity, graph->leaf + 1))
		return prof_fail_memory(err);
	return prof_num_add(&work->arc_nodes[graph->leaf].self, amount) ? 0
									: prof_fail_overflow(err);
}

PROF_OUT_OF_LINE static int add_arc(struct prof_graph *graph, const struct prof_record *rec,
				    struct prof_error *err)
{
	struct prof_graph_work *work = graph->work;
	uint32_t caller = node_of_frame(graph, rec->stack[0]);
	struct prof_edge *edge = edge_between(graph, caller, node_of_frame(graph, rec->stack[1]));
	if (!edge || !PROF_GROW(work->arcs, work->arc_capacity, graph->edge_count))
		return prof_fail_memory(err);
	graph->has_arcs = true;
	struct prof_arc *arc = &work->arcs[edge - graph->edges];
	arc->caller = edge->caller;
	arc->callee = edge->callee;
	/* A function that calls itself need not come back to the same line or file. */
	bool is_recursive =
		prof_grouping_is_by_name(&graph->grouping) && prof_arc_is_recursive(rec);
	if (!prof_num_add(&arc->cost, rec->values[0].amount) ||
	    (is_recursive && !prof_num_add(&arc->recursive, rec->values[0].amount)) ||
	    !add_calls(&edge->calls, rec->calls) ||
	    !add_calls(&graph->nodes[edge->callee].calls, rec->calls))
		return prof_fail_overflow(err);
	return 0;
}

/* True if the same caller calls the same function further out. */
static bool repeats_edge(const struct prof_record *rec)
{
	const struct prof_frame *const *stack = rec->stack, *const *leaf = stack + rec->depth - 1;
	for (uint32_t i = rec->depth - 2; i && !rec->call->outermost; i--)
		if (stack[i]->name == leaf[0]->name && stack[i - 1]->name == leaf[-1]->name)
			return true;
	return false;
}

PROF_OUT_OF_LINE static int add_call_to_edge(struct prof_graph *graph,
					     const struct prof_record *rec, struct prof_error *err)
{
	struct prof_edge *edge =
		edge_between(graph, node_of_frame(graph, rec->stack[rec->depth - 2]), graph->leaf);
	if (!edge)
		return prof_fail_memory(err);
	if (!add_calls(&edge->calls, 1) || !prof_num_add(&edge->self, rec->values[0].amount) ||
	    (!repeats_edge(rec) && !prof_num_add(&edge->total, rec->call->totals[0])))
		return prof_fail_overflow(err);
	return 0;
}

/* A function's call knows its own total, so its stack needs no walk. */
static inline int add_call_to_function(struct prof_graph *graph, const struct prof_record *rec,
				       struct prof_error *err)
{
	if ((graph->leaf = node_of_frame(graph, rec->stack[rec->depth - 1])) == NO_NODE)
		return prof_fail_memory(err);
	struct prof_node *leaf = &graph->nodes[graph->leaf];
	leaf->calls = PROF_MAX(leaf->calls, 0) + (leaf->calls < INT64_MAX);
	if (!prof_num_add(&leaf->self, rec->values[0].amount) ||
	    (rec->call->outermost && !prof_num_add(&leaf->total, rec->call->totals[0])))
		return prof_fail_overflow(err);
	return graph->with_edges && rec->depth > 1 ? add_call_to_edge(graph, rec, err) : 0;
}

int prof_graph_add(struct prof_graph *graph, const struct prof_record *rec, struct prof_error *err)
{
	if (!graph->work && !(graph->work = prof_alloc(1, sizeof *graph->work)))
		return prof_fail_memory(err);
	if (rec->call && prof_grouping_is_by_name(&graph->grouping) &&
	    !(graph->with_edges && rec->call->has_gaps))
		return add_call_to_function(graph, rec, err);
	if (rec->kind == PROF_SAMPLE)
		return add_sample(graph, rec, err);
	if (rec->kind == PROF_ARC && prof_grouping_is_by_frame(&graph->grouping))
		return add_arc(graph, rec, err);
	return 0;
}

int prof_graph_add_graph(struct prof_graph *graph, const struct prof_graph *part,
			 struct prof_error *err)
{
	if (!graph->work && !(graph->work = prof_alloc(1, sizeof *graph->work)))
		return prof_fail_memory(err);
	for (uint32_t i = 0; i < part->node_count; i++) {
		const struct prof_node *added = &part->nodes[i];
		uint32_t index = node_named(graph, added->name);
		if (index == NO_NODE)
			return prof_fail_memory(err);
		struct prof_node *node = &graph->nodes[index];
		if (!prof_num_add(&node->self, added->self) ||
		    !prof_num_add(&node->total, added->total) ||
		    !add_calls(&node->calls, added->calls))
			return prof_fail_overflow(err);
	}
	return 0;
}

static int add_arc_totals(struct prof_graph *graph, struct prof_error *err)
{
	struct prof_graph_work *work = graph->work;
	if (!PROF_GROW(work->arc_nodes, work->arc_node_capacity, graph->node_count) ||
	    !PROF_GROW(work->arcs, work->arc_capacity, graph->edge_count))
		return prof_fail_memory(err);
	/* An edge that only stacks made is here a harmless arc from node 0 to itself. */
	if (prof_arc_totals(work->arc_nodes, graph->node_count, work->arcs, graph->edge_count,
			    err) < 0)
		return -1;
	bool fits = true;
	for (uint32_t i = 0; i < graph->node_count; i++) {
		graph->nodes[i].cycle = work->arc_nodes[i].cycle;
		fits &= prof_num_add(&graph->nodes[i].total, work->arc_nodes[i].total);
	}
	for (uint32_t i = 0; i < graph->edge_count; i++) {
		const struct prof_arc *arc = &work->arcs[i];
		const struct prof_arc_node *caller = &work->arc_nodes[arc->caller];
		/* The levels of a recursion add up to more than was ever spent. */
		bool is_held =
			(caller->is_whole || caller->cycle == work->arc_nodes[arc->callee].cycle) &&
			!prof_num_is_zero(arc->cost) && prof_num_less(caller->total, arc->cost);
		fits &= prof_num_add(&graph->edges[i].total, is_held ? caller->total : arc->cost);
	}
	return fits ? 0 : prof_fail_overflow(err);
}

/* Groups that another run would call the same become one node, under that name. */
static int join_roles(struct prof_graph *graph, struct prof_error *err)
{
	struct prof_graph given = *graph;
	*graph = (struct prof_graph){ .grouping = given.grouping };
	for (uint32_t i = 0; i < given.node_count; i++)
		given.nodes[i].name = prof_name(prof_name_label(given.nodes[i].name));
	int result = prof_graph_add_graph(graph, &given, err);
	prof_graph_free(&given);
	return result;
}

int prof_graph_finish(struct prof_graph *graph, struct prof_error *err)
{
	if (!graph->work)
		return 0;
	if (!end_trail(graph))
		return prof_fail_overflow(err);
	if (graph->grouping.across_runs && !prof_grouping_is_by_frame(&graph->grouping) &&
	    join_roles(graph, err) < 0)
		return -1;
	for (uint32_t i = 0; i < graph->node_count; i++)
		if (!prof_num_add(&graph->total, graph->nodes[i].self))
			return prof_fail_overflow(err);
	if (prof_call_totals(graph, &graph->work->calls, err) < 0)
		return -1;
	prof_stacks_free(&graph->work->calls);
	return graph->has_arcs ? add_arc_totals(graph, err) : 0;
}

const struct prof_node *prof_graph_find(const struct prof_graph *graph,
					const struct prof_name *name)
{
	uint32_t node = graph->work ? look_up(&graph->work->by_name, name->id) : NO_NODE;
	return node == NO_NODE ? NULL : &graph->nodes[node];
}

void prof_graph_free(struct prof_graph *graph)
{
	struct prof_graph_work *work = graph->work;
	if (work) {
		free(work->by_name.numbers);
		free(work->by_frame.numbers);
		prof_attr_search_free(&work->search);
		prof_map_free(&work->by_ends);
		free(work->trail);
		free(work->has_node);
		free(work->of_node);
		free(work->of_edge);
		free(work->has_edge);
		free(work->arc_nodes);
		free(work->arcs);
		prof_stacks_free(&work->calls);
	}
	free(work);
	free(graph->nodes);
	free(graph->edges);
	*graph =
		(struct prof_graph){ .grouping = graph->grouping, .with_edges = graph->with_edges };
}
