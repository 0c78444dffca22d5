#include "view/model.h"

#include "analysis/estimate.h"
#include "record/meta.h"

/* Each of the three sinks here serves one of these. */
struct part {
	struct prof_sink sink;
	void *target;
};

static struct prof_sink *part_new(struct prof_sink methods, void *target, struct prof_sink *next,
				  bool is_last)
{
	struct part *part = is_last ? prof_sink_new(sizeof *part, &methods)
				    : prof_filter_new(sizeof *part, &methods, next);
	if (!part)
		return NULL;
	part->target = target;
	return &part->sink;
}

static int put_tree(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	return prof_tree_add(((struct part *)sink)->target, rec, err);
}

static int put_graph(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	return prof_graph_add(((struct part *)sink)->target, rec, err) < 0
		       ? -1
		       : prof_sink_put(sink->next, rec, err);
}

static int finish_graph(struct prof_sink *sink, struct prof_error *err)
{
	return prof_graph_finish(((struct part *)sink)->target, err);
}

static struct prof_sink *sums_new(struct prof_model *model, enum prof_side side)
{
	model->graphs[side].with_edges = true;
	return part_new((struct prof_sink){ .put = put_graph, .finish = finish_graph },
			&model->graphs[side],
			prof_estimate_new(part_new((struct prof_sink){ .put = put_tree },
						   &model->top_down.trees[side], NULL, true)),
			false);
}

static void note_metric(struct prof_model *model, const struct prof_metric *metric)
{
	if (!prof_map_get(&model->known_metrics, metric->name->id) &&
	    PROF_GROW(model->metrics, model->metric_capacity, model->metric_count + 1) &&
	    prof_map_put(&model->known_metrics, metric->name->id, true))
		model->metrics[model->metric_count++] = metric;
}

struct census {
	struct prof_model *model;
	struct prof_sieve sieve;
	bool has_spans;
};

static int put_metrics(struct prof_sink *sink, const struct prof_record *rec,
		       struct prof_error *err)
{
	struct census *census = ((struct part *)sink)->target;
	if (rec->kind == PROF_ENTER && !census->has_spans) {
		census->has_spans = true;
		note_metric(census->model, prof_metric_time());
	}
	for (uint32_t i = 0; rec->kind <= PROF_ENTER && i < rec->value_count; i++)
		note_metric(census->model, rec->values[i].metric);
	return prof_sink_put(sink->next, rec, err);
}

static struct prof_sink *filter(void *context, struct prof_sink *next)
{
	struct census *census = context;
	return part_new((struct prof_sink){ .put = put_metrics,
					    .allows = ~(unsigned)PROF_ALLOW_THREADS_APART },
			census, prof_sieve_filter(&census->sieve, next), false);
}

/* A comparison leaves out idle time, as prof-diff does. */
static int read_side(struct census *census, struct prof_run *run,
		     const struct prof_subject *subject, enum prof_side side)
{
	struct prof_model *model = census->model;
	struct prof_comparison *comparison = &model->comparison;
	struct prof_request given = run->request;
	struct prof_subject_files files = prof_subject_files(subject, &given);
	run->request = files.request;
	prof_sieve_request(&census->sieve, &run->request);
	struct prof_compared profile = { .paths = files.paths,
					 .path_count = files.count,
					 .sink = sums_new(model, side),
					 .filter = filter,
					 .context = census };
	int result;
	if (model->has_base) {
		result = prof_run_compared(run, comparison, &profile);
	} else {
		struct prof_sink *chain = filter(
			census,
			prof_by_function(&comparison->functions,
					 prof_cost_of_one(&comparison->choice, profile.sink)));
		result = prof_run_read_paths(run, files.paths, files.count, chain) < 0
				 ? -1
				 : prof_run_finish(run, chain);
		prof_sink_destroy(chain);
	}
	run->request = given;
	return result;
}

int prof_model_load(struct prof_model *model, struct prof_run *run, const struct prof_subject *base,
		    const struct prof_subject *subject, const struct prof_choice *choice)
{
	struct census census = { .model = model };
	model->has_base = base;
	model->comparison.choice.wanted = choice->metric ? choice->metric->text.data : NULL;
	model->is_loaded = prof_sieve_init(&census.sieve, choice, &run->error) == 0 &&
			   (!base || read_side(&census, run, base, PROF_BASE) == 0) &&
			   read_side(&census, run, subject, PROF_NEW) == 0;
	model->metric = model->comparison.choice.metric;
	prof_sieve_free(&census.sieve);
	return model->is_loaded ? 0 : -1;
}

void prof_model_free(struct prof_model *model)
{
	for (size_t side = 0; side < PROF_SIDE_COUNT; side++) {
		prof_tree_free(&model->bottom_up.trees[side]);
		prof_tree_free(&model->top_down.trees[side]);
		prof_graph_free(&model->graphs[side]);
	}
	free(model->top_down.twigs);
	free(model->bottom_up.twigs);
	prof_functions_free(&model->comparison.functions);
	free(model->metrics);
	prof_map_free(&model->known_metrics);
	*model = (struct prof_model){ 0 };
}

struct prof_figures prof_model_whole(const struct prof_model *model)
{
	return (struct prof_figures){ .total = { model->graphs[PROF_BASE].total,
						 model->graphs[PROF_NEW].total } };
}

static const struct prof_node *node_of(const struct prof_graph *graph, const struct prof_name *name)
{
	return graph->node_count ? prof_graph_find(graph, name) : NULL;
}

struct prof_figures prof_model_function(const struct prof_model *model,
					const struct prof_name *name)
{
	struct prof_figures figures = { .name = name, .calls = -1 };
	for (size_t side = 0; side < PROF_SIDE_COUNT; side++) {
		const struct prof_node *node = node_of(&model->graphs[side], name);
		if (node) {
			figures.self[side] = node->self;
			figures.total[side] = node->total;
			figures.calls = side == PROF_NEW ? node->calls : -1;
		}
	}
	return figures;
}

static prof_wide size_of(const struct prof_figures *figures, enum prof_rank rank)
{
	const struct prof_num *costs = rank == PROF_RANK_TOTAL ? figures->total : figures->self;
	return rank == PROF_RANK_CALLS ? figures->calls
				       : prof_wide_abs(prof_num_to_wide(costs[PROF_NEW]) -
						       prof_num_to_wide(costs[PROF_BASE]));
}

double prof_figures_size(const struct prof_figures *figures)
{
	return (double)size_of(figures, PROF_RANK_TOTAL);
}

int prof_figures_compare(const void *left, const void *right, void *rank)
{
	const struct prof_figures *a = left, *b = right;
	int order = PROF_ORDER(size_of(b, *(enum prof_rank *)rank),
			       size_of(a, *(enum prof_rank *)rank));
	return order ? order
		     : prof_text_compare(prof_name_label(a->name), prof_name_label(b->name));
}

static void add(struct prof_figure_list *to, struct prof_figures figures)
{
	if (PROF_GROW(to->items, to->capacity, to->count + 1))
		to->items[to->count++] = figures;
}

static void sort_from(struct prof_figure_list *list, size_t first, enum prof_rank rank)
{
	if (first < list->count)
		qsort_r(list->items + first, list->count - first, sizeof *list->items,
			prof_figures_compare, &rank);
}

static bool is_blank(const struct prof_node *node)
{
	return !node ||
	       (node->calls <= 0 && prof_num_is_zero(node->total) && prof_num_is_zero(node->self));
}

void prof_model_rank(const struct prof_model *model, enum prof_rank rank,
		     struct prof_figure_list *to)
{
	size_t first = to->count;
	for (size_t side = 0; side < PROF_SIDE_COUNT; side++) {
		for (uint32_t i = 0; i < model->graphs[side].node_count; i++) {
			const struct prof_node *node = &model->graphs[side].nodes[i];
			if (!is_blank(node) &&
			    (side == PROF_NEW ||
			     is_blank(node_of(&model->graphs[PROF_NEW], node->name))))
				add(to, prof_model_function(model, node->name));
		}
	}
	sort_from(to, first, rank == PROF_RANK_SELF && model->has_base ? PROF_RANK_CHANGE : rank);
}

void prof_model_calls(const struct prof_model *model, const struct prof_name *name, bool of_callers,
		      struct prof_figure_list *to)
{
	size_t first = to->count;
	struct prof_map places = { 0 };
	for (size_t side = 0; side < PROF_SIDE_COUNT; side++) {
		const struct prof_graph *graph = &model->graphs[side];
		for (uint32_t i = 0; i < graph->edge_count; i++) {
			const struct prof_edge *edge = &graph->edges[i];
			const struct prof_name *far =
				graph->nodes[of_callers ? edge->caller : edge->callee].name;
			if (graph->nodes[of_callers ? edge->callee : edge->caller].name != name)
				continue;
			if (!prof_map_get(&places, far->id)) {
				add(to, (struct prof_figures){ .name = far, .calls = -1 });
				prof_map_put(&places, far->id, to->count);
			}
			if (prof_memory_check(&(struct prof_error){ 0 }) < 0)
				break;
			struct prof_figures *figures =
				&to->items[prof_map_get(&places, far->id) - 1];
			figures->self[side] = edge->self;
			figures->total[side] = edge->total;
			figures->calls = side == PROF_NEW ? edge->calls : -1;
			figures->lacks_self |= graph->has_arcs;
		}
	}
	prof_map_free(&places);
	sort_from(to, first, PROF_RANK_TOTAL);
}
