/* The views with one row for each function, or for each call from one function to another. */
#include "analysis/imbalance.h"
#include "analysis/latency.h"
#include "base/note.h"
#include "function/label.h"
#include "report/topcall/view.h"

struct list {
	struct prof_view view;
	struct prof_graph graph;
	struct prof_latencies latencies;
	struct prof_imbalance imbalance;
	struct prof_view_row *rows; /* numbered by their node, or by the node that matched */
	size_t row_count, row_capacity;
	bool has_calls;
};

static const struct prof_column latency_columns[] = {
	{ .name = "min", .type = PROF_COLUMN_AMOUNT },
	{ .name = "mean", .type = PROF_COLUMN_AMOUNT },
	{ .name = "p50", .type = PROF_COLUMN_AMOUNT },
	{ .name = "p99", .type = PROF_COLUMN_AMOUNT },
	{ .name = "max", .type = PROF_COLUMN_AMOUNT },
};
static const struct prof_column calling_column = { .name = "callee", .type = PROF_COLUMN_TEXT };
static const struct prof_column called_column = { .name = "caller", .type = PROF_COLUMN_TEXT };

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	return prof_graph_add(&((struct list *)self)->graph, rec, err);
}

static int put_with_spread(struct prof_sink *self, const struct prof_record *rec,
			   struct prof_error *err)
{
	struct list *list = (struct list *)self;
	if (prof_graph_add(&list->graph, rec, err) < 0)
		return -1;
	if (rec->kind == PROF_META)
		prof_owners_describe(&list->imbalance.owners, rec);
	if (rec->kind == PROF_SAMPLE && list->view.options->imbalance)
		return prof_imbalance_add(&list->imbalance, &list->graph, rec, err);
	if (rec->call)
		return prof_latencies_add(&list->latencies, list->graph.leaf, rec->call->totals[0],
					  err);
	return 0;
}

static int end_input(struct prof_sink *self, struct prof_error *err)
{
	(void)err;
	prof_inputs_end_input(&((struct list *)self)->imbalance.owners.inputs);
	return 0;
}

static struct prof_sink *fork_by_thread(struct prof_sink *self)
{
	return prof_graph_fork(&((struct list *)self)->graph);
}

static void add_row(struct list *list, struct prof_view_row row)
{
	if (!prof_view_row_is_blank(&row) &&
	    PROF_GROW(list->rows, list->row_capacity, list->row_count + 1))
		list->rows[list->row_count++] = row;
	list->has_calls |= row.calls >= 0;
}

static void list_nodes(struct list *list)
{
	for (uint32_t i = 0; i < list->graph.node_count; i++) {
		const struct prof_node *node = &list->graph.nodes[i];
		add_row(list, (struct prof_view_row){ node->name, node->self, node->total,
						      node->calls, .number = i });
	}
}

static int list_edges(struct list *list, struct prof_pattern *pattern, bool of_callers,
		      struct prof_error *err)
{
	const struct prof_graph *graph = &list->graph;
	bool *matches = prof_alloc(graph->node_count, sizeof *matches), any = false;
	int result = matches ? 0 : prof_fail_memory(err);
	for (uint32_t i = 0; result >= 0 && i < graph->node_count; i++) {
		result = prof_function_matches(pattern, graph->nodes[i].name, err);
		any |= matches[i] = result > 0;
	}
	for (uint32_t i = 0; result >= 0 && i < graph->edge_count; i++) {
		const struct prof_edge *edge = &graph->edges[i];
		uint32_t near = of_callers ? edge->callee : edge->caller;
		uint32_t far = of_callers ? edge->caller : edge->callee;
		if (matches[near])
			add_row(list, (struct prof_view_row){ graph->nodes[far].name, edge->self,
							      edge->total, edge->calls,
							      graph->has_arcs, .number = near });
	}
	if (!any)
		prof_note("the pattern '%s' matches nothing", prof_pattern_source(pattern));
	free(matches);
	return result < 0 ? -1 : 0;
}

static void add_latency(struct list *list, uint32_t node)
{
	static const struct prof_latency uncalled;
	const struct prof_latency *row =
		node < list->latencies.capacity ? &list->latencies.rows[node] : &uncalled;
	const struct prof_num figures[] = { row->min, row->mean, row->p50, row->p99, row->max };
	for (size_t i = 0; i < PROF_COUNT_OF(figures); i++) {
		if (row->calls)
			prof_table_add_num(&list->view.table, figures[i]);
		else
			prof_table_add_none(&list->view.table);
	}
}

static void add_balance(struct list *list, uint32_t node)
{
	struct prof_table *table = &list->view.table;
	const struct prof_balance *balance = &list->imbalance.balances[node];
	const struct prof_name *most = prof_imbalance_most(&list->imbalance, node);
	prof_table_add_num(table, balance->min);
	prof_table_add_num(table, balance->mean);
	prof_table_add_num(table, balance->max);
	for (int column = 0; column < 2; column++) {
		if (most)
			prof_table_add_text(table, most->text, 0);
		else
			prof_table_add_none(table);
	}
}

/* Programs find the last column under one name, and people see from it what was compared. */
static int prepare_imbalance(struct list *list, struct prof_error *err)
{
	if (prof_imbalance_finish(&list->imbalance, &list->graph, err) < 0)
		return -1;
	enum prof_by by = list->imbalance.by;
	const struct prof_column columns[] = {
		{ .name = "min", .type = PROF_COLUMN_AMOUNT },
		{ .name = "mean", .type = PROF_COLUMN_AMOUNT },
		{ .name = "max", .type = PROF_COLUMN_AMOUNT },
		{ .name = "max_thread", .type = PROF_COLUMN_TEXT, .only_for_programs = true },
		{ .name = by == PROF_BY_INPUT	  ? "max_input"
			  : by == PROF_BY_PROCESS ? "max_process"
						  : "max_thread",
		  .type = PROF_COLUMN_TEXT,
		  .only_for_people = true },
	};
	prof_view_start(&list->view, columns, PROF_COUNT_OF(columns), list->has_calls);
	return 0;
}

/* Collects the rows and starts the table. */
static int prepare(struct list *list, struct prof_error *err)
{
	struct prof_view *view = &list->view;
	const struct prof_topcall_options *options = view->options;
	if (options->callers || options->callees) {
		if (list_edges(list, options->callers ? options->callers : options->callees,
			       options->callers, err) < 0)
			return -1;
		prof_view_start(view, options->callers ? &calling_column : &called_column, 1,
				list->has_calls);
		return 0;
	}
	list_nodes(list);
	if (options->imbalance)
		return prepare_imbalance(list, err);
	if (options->latency && list->row_count && !list->latencies.capacity)
		return prof_fail(err, "--latency needs spans, and this metric has none");
	prof_latencies_finish(&list->latencies);
	prof_view_start(view, latency_columns,
			options->latency ? PROF_COUNT_OF(latency_columns) : 0, list->has_calls);
	return 0;
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct list *list = (struct list *)self;
	struct prof_view *view = &list->view;
	if (prof_graph_finish(&list->graph, err) < 0 || prepare(list, err) < 0)
		return -1;
	view->total = list->graph.total;
	size_t shown = prof_view_sort(view, list->rows, list->row_count, prof_view_most_rows(view));
	for (size_t i = 0; i < shown; i++) {
		const struct prof_view_row *row = &list->rows[i];
		prof_view_start_row(view, row);
		if (view->options->latency)
			add_latency(list, row->number);
		else if (view->options->imbalance)
			add_balance(list, row->number);
		else if (list->graph.with_edges)
			prof_table_add_text(&view->table,
					    prof_name_label(list->graph.nodes[row->number].name),
					    0);
		prof_view_end_row(view, row);
	}
	return prof_view_write(view, err);
}

static void release(struct prof_sink *self)
{
	struct list *list = (struct list *)self;
	prof_graph_free(&list->graph);
	prof_latencies_free(&list->latencies);
	prof_imbalance_free(&list->imbalance);
	free(list->rows);
}

struct prof_view *prof_list_view_new(const struct prof_topcall_options *options)
{
	struct prof_sink methods = {
		.wants = options->imbalance ? PROF_WANT_INPUTS : 0,
		.put = options->latency || options->imbalance ? put_with_spread : put,
		.end_input = end_input,
		.finish = finish,
		.release = release,
	};
	struct list *list = prof_sink_new(sizeof *list, &methods);
	if (!list)
		return NULL;
	list->graph.grouping = options->grouping;
	list->graph.with_edges = options->callers || options->callees;
	list->imbalance.of_total = options->sort == PROF_SORT_TOTAL;
	if (methods.put == put && !list->graph.with_edges) {
		list->view.sink.allows = PROF_ALLOW_THREADS_APART;
		list->view.sink.fork = fork_by_thread;
	}
	return &list->view;
}
