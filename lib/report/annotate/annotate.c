/* Collects cost by instruction and by line, then chooses the view and the functions. */
#include "report/annotate/annotate.h"

#include "analysis/cost.h"
#include "base/note.h"
#include "filter/symbolize.h"
#include "function/filter.h"
#include "report/annotate/lines.h"
#include "symbol/assembly.h"

struct candidate {
	const struct prof_name *name;
	struct prof_num self, total;
	uint32_t index; /* among the spots' functions, or the graph's nodes */
};

struct annotator {
	struct prof_sink sink;
	const struct prof_annotate_options *options;
	const struct prof_metric *metric; /* that ranks, once a record has had it */
	uint8_t *matches; /* by name: 1 + whether it matches, or 0 if not yet tried */
	size_t match_capacity;
	struct prof_spots spots;
	struct prof_assembly assembly;
	struct prof_line_costs lines;
	struct prof_source_files sources;

	struct prof_page page;
	struct prof_value *totals; /* by column of the page */
	uint32_t *columns;	   /* the spots' column for each of those */
	struct candidate *chosen;
	size_t chosen_count, chosen_capacity, unchosen_count;
};

static const struct prof_value *find_ranking(struct annotator *a, const struct prof_record *rec)
{
	const char *wanted = a->options->metric;
	for (uint32_t i = 0; i < rec->value_count; i++) {
		const struct prof_metric *metric = rec->values[i].metric;
		if (!a->metric && (wanted ? prof_metric_is(metric, wanted) : !rec->no_default))
			a->metric = metric;
		if (metric == a->metric)
			return &rec->values[i];
	}
	return NULL;
}

static PROF_OUT_OF_LINE int judge(struct annotator *a, const struct prof_name *name,
				  struct prof_error *err)
{
	if (!PROF_GROW(a->matches, a->match_capacity, (size_t)name->id + 1))
		return prof_fail_memory(err);
	int found = prof_pattern_match(a->options->functions, name->text, err);
	a->matches[name->id] = (uint8_t)(found + 1);
	return found;
}

static inline int matches(struct annotator *a, const struct prof_name *name, struct prof_error *err)
{
	return name->id < a->match_capacity && a->matches[name->id] ? a->matches[name->id] - 1
								    : judge(a, name, err);
}

/* 0 if the record can add to no function that may be shown. */
static int is_relevant(struct annotator *a, const struct prof_record *rec, struct prof_error *err)
{
	if (!a->options->functions || rec->kind != PROF_SAMPLE || rec->graph || rec->call)
		return 1;
	bool callers_count = a->options->view != PROF_ANNOTATE_INSTRUCTIONS;
	for (uint32_t i = rec->depth; i--;) {
		int found = matches(a, rec->stack[i]->name, err);
		if (found || !(callers_count || rec->stack[i]->flags & PROF_FRAME_INLINED))
			return found;
	}
	return 0;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct annotator *a = (struct annotator *)sink;
	const struct prof_value *ranking = rec->kind == PROF_META ? NULL : find_ranking(a, rec);
	int relevant = is_relevant(a, rec, err);
	if (!relevant) {
		struct prof_record for_totals = *rec;
		for_totals.depth = 0;
		return prof_spots_add(&a->spots, &for_totals, err);
	}
	if (relevant < 0 || prof_spots_add(&a->spots, rec, err) < 0)
		return -1;
	if (rec->kind == PROF_META || a->options->view == PROF_ANNOTATE_INSTRUCTIONS)
		return 0;
	return prof_line_costs_add(&a->lines, rec, ranking, err);
}

static int fail_metric(const struct annotator *a, struct prof_error *err)
{
	struct prof_buf names = { 0 };
	for (uint32_t c = 0; c < a->spots.totals.column_count; c++) {
		prof_buf_puts(&names, c ? ", " : "");
		prof_buf_put_text(&names, a->spots.totals.columns[c].metric->name->text);
	}
	(void)prof_fail(err, "no metric '%s'; the input has %s", a->options->metric,
			prof_buf_string(&names));
	prof_buf_free(&names);
	return -1;
}

static int choose_columns(struct annotator *a, struct prof_error *err)
{
	const struct prof_sums *sums = &a->spots.totals;
	const char *wanted = a->options->metric;
	uint32_t count = sums->column_count, first = 0;
	while (first < count && sums->columns[first].metric != a->metric &&
	       (a->metric || (wanted && !prof_metric_is(sums->columns[first].metric, wanted))))
		first++;
	if (first == count && wanted)
		return fail_metric(a, err);
	first %= count;
	a->columns = prof_alloc(count, sizeof *a->columns);
	a->totals = prof_alloc(count, sizeof *a->totals);
	if (!a->columns || !a->totals)
		return prof_fail_memory(err);
	for (uint32_t c = 0; c < count; c++) {
		uint32_t column = a->columns[c] = c ? c - (c <= first) : first;
		a->totals[c] = (struct prof_value){ sums->columns[column].metric,
						    prof_sums_get(sums, 0, column) };
	}
	a->page.totals = a->totals;
	a->page.metric_count = count;
	return 0;
}

static int consider(struct annotator *a, struct candidate candidate, struct prof_error *err)
{
	if (!candidate.name || prof_text_is(candidate.name->text, PROF_NO_STACK))
		return 0;
	int is_wanted = a->options->functions ? matches(a, candidate.name, err)
					      : !prof_num_is_zero(candidate.self);
	if (is_wanted <= 0)
		return is_wanted;
	if (!PROF_GROW(a->chosen, a->chosen_capacity, a->chosen_count + 1))
		return prof_fail_memory(err);
	a->chosen[a->chosen_count++] = candidate;
	return 0;
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;
	int order = prof_num_compare(y->self, x->self);
	order = order ? order : prof_num_compare(y->total, x->total);
	return order ? order
		     : prof_text_compare(prof_name_label(x->name), prof_name_label(y->name));
}

static int choose_functions(struct annotator *a, struct prof_error *err)
{
	const struct prof_graph *graph = &a->lines.functions;
	a->chosen_count = 0;
	for (uint32_t i = 0; i < (a->page.by_line ? graph->node_count : a->spots.function_count);
	     i++) {
		struct candidate candidate = { .index = i };
		if (a->page.by_line) {
			candidate.name = graph->nodes[i].name;
			candidate.self = graph->nodes[i].self;
			candidate.total = graph->nodes[i].total;
		} else {
			candidate.name = a->spots.functions[i].name;
			candidate.self = prof_sums_get(&a->spots.by_function, i, a->columns[0]);
		}
		if (consider(a, candidate, err) < 0)
			return -1;
	}
	if (a->chosen_count)
		qsort(a->chosen, a->chosen_count, sizeof *a->chosen, compare_candidates);
	uint64_t most = a->options->most_functions;
	a->unchosen_count = most && most < a->chosen_count ? a->chosen_count - most : 0;
	a->chosen_count -= a->unchosen_count;
	return 0;
}

/* Unless told, by instruction where the hottest function has their text, or there are no lines. */
static int choose_view(struct annotator *a, struct prof_error *err)
{
	a->page.by_line = a->options->view == PROF_ANNOTATE_LINES;
	if (choose_functions(a, err) < 0)
		return -1;
	if (a->options->view != PROF_ANNOTATE_AUTO || !a->lines.has_lines)
		return 0;
	int has_text =
		a->chosen_count ? prof_assembly_want(&a->assembly, a->chosen[0].index, err) : 0;
	if (has_text)
		return PROF_MIN(has_text, 0);
	a->page.by_line = true;
	return choose_functions(a, err);
}

static int disassemble(struct annotator *a, struct prof_error *err)
{
	for (size_t i = 0; i < a->chosen_count; i++)
		if (prof_assembly_want(&a->assembly, a->chosen[i].index, err) < 0)
			return -1;
	return prof_assembly_disassemble(&a->assembly, a->options->objdump, err);
}

static void add_instruction(struct annotator *a, struct prof_page_row row,
			    const struct prof_num *from)
{
	struct prof_num *amounts = prof_page_add_row(&a->page, row);
	for (uint32_t c = 0; amounts && c < a->page.metric_count; c++)
		amounts[c] = from[a->columns[c]];
}

static int list_instructions(struct annotator *a, uint32_t function, struct prof_error *err)
{
	if (prof_assembly_load(&a->assembly, function, err) < 0)
		return -1;
	if (a->assembly.rest)
		add_instruction(a, (struct prof_page_row){ .text = PROF_TEXT("(no instruction)") },
				a->assembly.rest);
	for (size_t i = 0; i < a->assembly.row_count; i++) {
		const struct prof_assembly_row *from = &a->assembly.rows[i];
		struct prof_page_row row = {
			.place = from->module,
			.position = from->address,
			.has_position = true,
			.text = from->text.data ? from->text : PROF_TEXT(""),
		};
		add_instruction(a, row, from->amounts);
	}
	return prof_memory_check(err);
}

static int put_functions(struct annotator *a, struct prof_error *err)
{
	bool has_positions = false;
	if (prof_page_begin(&a->page, err) < 0)
		return -1;
	for (size_t i = 0; i < a->chosen_count; i++) {
		const struct candidate *function = &a->chosen[i];
		if ((a->page.by_line
			     ? prof_line_costs_list(&a->lines,
						    &a->lines.functions.nodes[function->index],
						    &a->sources, &a->page, err)
			     : list_instructions(a, function->index, err)) < 0)
			return -1;
		has_positions |=
			a->page.row_count && a->page.rows[a->page.row_count - 1].has_position;
		if (prof_page_put_function(&a->page, function->name, function->total, err) < 0)
			return -1;
	}
	if (a->chosen_count && !has_positions)
		prof_note(a->page.by_line ? "the input has no lines for these functions"
					  : "the input has no addresses for these functions");
	if (a->unchosen_count && a->options->format == PROF_ANNOTATE_TEXT)
		prof_buf_printf(&a->page.out->buf, "\n... and %zu more; -n 0 shows all\n",
				a->unchosen_count);
	return 0;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct annotator *a = (struct annotator *)sink;
	if (prof_spots_finish(&a->spots, err) < 0 || prof_line_costs_finish(&a->lines, err) < 0)
		return -1;
	if (!a->spots.totals.column_count)
		return 0;
	if (choose_columns(a, err) < 0 || choose_view(a, err) < 0)
		return -1;
	if (a->options->functions && !a->chosen_count)
		return prof_fail(err, "no function%s matches '%s'",
				 a->page.by_line ? "" : " with self cost",
				 prof_pattern_source(a->options->functions));
	if (a->page.by_line && a->chosen_count && !a->lines.has_lines)
		return prof_fail(err,
				 "no record%s has a line (" PROF_NO_LINES_FOUND
				 "); try --by instruction",
				 a->options->functions ? " of these functions" : "");
	if (!a->page.by_line && disassemble(a, err) < 0)
		return -1;
	return put_functions(a, err);
}

static void release(struct prof_sink *sink)
{
	struct annotator *a = (struct annotator *)sink;
	prof_page_free(&a->page);
	prof_source_files_free(&a->sources);
	prof_line_costs_free(&a->lines);
	prof_assembly_free(&a->assembly);
	prof_spots_free(&a->spots);
	free(a->matches);
	free(a->totals);
	free(a->columns);
	free(a->chosen);
}

struct prof_sink *prof_annotate_new(const struct prof_annotate_options *options,
				    struct prof_output *out)
{
	static const struct prof_sink methods = { .wants = PROF_SPOTS_WANT,
						  .allows = PROF_SPOTS_ALLOW,
						  .put = put,
						  .finish = finish,
						  .release = release };
	struct annotator *a = prof_sink_new(sizeof *a, &methods);
	if (!a)
		return NULL;
	a->options = a->page.options = a->sources.options = options;
	a->page.out = out;
	a->assembly.spots = &a->spots;
	/* Callers count only in the view by line, which one input without lines does not get. */
	if (options->view == PROF_ANNOTATE_INSTRUCTIONS ||
	    (options->view == PROF_ANNOTATE_AUTO && options->has_one_input))
		a->sink.allows |= PROF_ALLOW_ONLY_LEAVES;
	return prof_by_function(NULL, prof_cost_of_all(options->view == PROF_ANNOTATE_LINES
							       ? prof_lines_filter_new(&a->sink)
							       : &a->sink));
}
