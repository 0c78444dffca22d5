#include "report/annotate/lines.h"

#include "analysis/cost.h"
#include "base/note.h"

/* Source shown before a function's first line with cost and after its last, whatever the options.
 */
#define WIDEST_MARGIN 5

struct key {
	const struct prof_name *function, *file;
	int64_t line; /* 0 if unknown, and then the file is NULL */
};

struct prof_line_cost {
	struct key key;
	uint32_t number; /* its row in the sums */
	int32_t start_line;
	struct prof_num total;
	uint64_t last_sample; /* that added to the total: recursion counts once */
};

static struct prof_line_cost *add_line(struct prof_line_costs *costs,
				       const struct prof_frame *frame)
{
	bool is_known = frame->line > 0;
	struct key key = { frame->name, is_known ? frame->file : NULL, is_known ? frame->line : 0 };
	uint32_t number = prof_set_add(&costs->keys, &key, sizeof key);
	if (number == PROF_SET_NONE || !PROF_GROW(costs->lines, costs->capacity, number + 1) ||
	    !PROF_GROW(costs->line_by_frame, costs->frame_capacity, (size_t)frame->id + 1))
		return NULL;
	struct prof_line_cost *line = &costs->lines[number];
	line->key = key;
	line->number = number;
	line->start_line = PROF_MAX(line->start_line, frame->start_line);
	if (frame->id) /* it is not just lent */
		costs->line_by_frame[frame->id] = number + 1;
	costs->has_lines |= is_known;
	return line;
}

static inline struct prof_line_cost *line_of(struct prof_line_costs *costs,
					     const struct prof_frame *frame)
{
	if (frame->id < costs->frame_capacity && costs->line_by_frame[frame->id])
		return &costs->lines[costs->line_by_frame[frame->id] - 1];
	return add_line(costs, frame);
}

static int add_totals(struct prof_line_costs *costs, const struct prof_record *rec,
		      struct prof_error *err)
{
	struct prof_num amount = rec->values[0].amount;
	uint32_t first = 0, end = rec->kind == PROF_ARC ? PROF_MIN(rec->depth, 1) : rec->depth;
	/* A function's calls of itself are already part of its own lines' cost. */
	if (rec->kind == PROF_ARC && rec->depth == 2 && rec->stack[0]->name == rec->stack[1]->name)
		return 0;
	if (rec->call) {
		amount = rec->call->totals[0];
		first = rec->depth - rec->call->outermost;
	}
	costs->samples++;
	for (uint32_t i = first; i < end; i++) {
		struct prof_line_cost *line = line_of(costs, rec->stack[i]);
		if (!line)
			return prof_fail_memory(err);
		if (line->last_sample != costs->samples && !prof_num_add(&line->total, amount))
			return prof_fail_overflow(err);
		line->last_sample = costs->samples;
	}
	return 0;
}

int prof_line_costs_add(struct prof_line_costs *costs, const struct prof_record *rec,
			const struct prof_value *ranking, struct prof_error *err)
{
	if (rec->kind == PROF_SAMPLE && rec->depth) {
		const struct prof_line_cost *leaf = line_of(costs, rec->stack[rec->depth - 1]);
		if (!leaf)
			return prof_fail_memory(err);
		if (prof_sums_add(&costs->self, leaf->number, rec->values, rec->value_count, err) <
		    0)
			return -1;
	}
	if (!ranking)
		return 0;
	struct prof_record one = *rec;
	struct prof_call call;
	one.values = ranking;
	one.value_count = 1;
	if (rec->call) {
		call = *rec->call;
		call.totals += ranking - rec->values;
		one.call = &call;
	}
	return add_totals(costs, &one, err) < 0 ? -1 : prof_graph_add(&costs->functions, &one, err);
}

static int compare_lines(const void *a, const void *b)
{
	const struct key *x = a, *y = b;
	if (x->function != y->function)
		return PROF_ORDER(x->function->id, y->function->id); /* this only groups them */
	if (x->file != y->file)
		return prof_text_compare(prof_name_text(x->file), prof_name_text(y->file));
	return PROF_ORDER(x->line, y->line);
}

int prof_line_costs_finish(struct prof_line_costs *costs, struct prof_error *err)
{
	if (costs->keys.count)
		qsort(costs->lines, costs->keys.count, sizeof *costs->lines, compare_lines);
	for (size_t i = costs->keys.count; i; i--)
		if (!prof_map_put(&costs->first_by_function, costs->lines[i - 1].key.function->id,
				  i))
			return prof_fail_memory(err);
	return prof_graph_finish(&costs->functions, err);
}

/* Adds the rows of one function in one file, in rising order. */
struct lister {
	struct prof_line_costs *costs;
	const struct prof_node *function;
	struct prof_page *page;
	const struct prof_name *place;
	const struct prof_source_file *source; /* or NULL */
	uint64_t last;			       /* the line last added */
};

static struct prof_num *add_row(struct lister *l, uint64_t line, bool is_pinned)
{
	struct prof_page_row row = {
		.place = l->place,
		.position = line,
		.has_position = line,
		.is_pinned = is_pinned,
		.missing_before = l->source && l->last ? line - l->last - 1 : 0,
		.text = line ? PROF_TEXT("") : PROF_TEXT("(no line)"),
	};
	if (l->source)
		row.text = l->source->lines[line - 1];
	l->last = line;
	return prof_page_add_row(l->page, row);
}

/* Lines without cost: those of [from, to] that the source has and that are not yet added. */
static void add_source(struct lister *l, uint64_t from, uint64_t to, bool is_pinned)
{
	to = l->source ? PROF_MIN(to, l->source->line_count) : 0;
	for (uint64_t line = PROF_MAX(from, l->last + 1); line <= to; line++)
		add_row(l, line, is_pinned);
}

static int add_cost(struct lister *l, const struct prof_line_cost *line, struct prof_error *err)
{
	struct prof_num *amounts = add_row(l, (uint64_t)line->key.line, false);
	for (uint32_t c = 0; amounts && c < l->page->metric_count; c++) {
		int column = prof_sums_column(&l->costs->self, l->page->totals[c].metric);
		if (column >= 0)
			amounts[c] = prof_sums_get(&l->costs->self, line->number, (uint32_t)column);
	}
	/* Arcs in a cycle count some cost more than once. */
	bool is_capped =
		l->costs->functions.has_arcs && prof_num_less(l->function->total, line->total);
	if (amounts)
		amounts[l->page->metric_count] = is_capped ? l->function->total : line->total;
	return prof_memory_check(err);
}

static int list_file(struct lister *l, const struct prof_line_cost *first,
		     const struct prof_line_cost *end, struct prof_error *err)
{
	const struct prof_annotate_options *options = l->page->options;
	uint64_t margin = PROF_MIN(options->context, WIDEST_MARGIN);
	uint64_t context = options->shows_all ? INT32_MAX : PROF_MIN(options->context, INT32_MAX);
	uint64_t before = margin, start = (uint64_t)first->start_line;
	if (start && start < (uint64_t)first->key.line) {
		add_source(l, start, start, true);
		before = context;
	}
	for (const struct prof_line_cost *line = first; line < end; line++) {
		uint64_t number = (uint64_t)line->key.line;
		if (number)
			add_source(l, number - PROF_MIN(before, number), number - 1, false);
		if (add_cost(l, line, err) < 0)
			return -1;
		before = context;
		add_source(l, number + 1,
			   line + 1 < end
				   ? PROF_MIN(number + context, (uint64_t)line[1].key.line - 1)
				   : number + margin,
			   false);
	}
	return prof_memory_check(err);
}

static void find_source(struct lister *l, struct prof_source_files *files, const struct key *last)
{
	const struct prof_source_file *source =
		last->file ? prof_source_files_get(files, last->file) : NULL;
	l->place = last->file;
	if (!source)
		return;
	if (source->refusal) {
		prof_note("%.*s is not shown: %s", PROF_QUOTE(last->file->text), source->refusal);
	} else if (!source->path) {
		prof_note("some source files were not found; see --source-root and --prefix-map");
	} else if ((uint64_t)last->line > source->line_count) {
		prof_note("%.*s is too short to be the file that was profiled",
			  PROF_QUOTE(source->path->text));
	} else {
		l->place = source->path;
		l->source = source;
	}
}

int prof_line_costs_list(struct prof_line_costs *costs, const struct prof_node *function,
			 struct prof_source_files *files, struct prof_page *page,
			 struct prof_error *err)
{
	uint64_t place = prof_map_get(&costs->first_by_function, function->name->id);
	if (!place)
		return 0;
	const struct prof_line_cost *first = &costs->lines[place - 1];
	const struct prof_line_cost *all_end = costs->lines + costs->keys.count;
	while (first < all_end && first->key.function == function->name) {
		const struct prof_line_cost *end = first + 1;
		while (end < all_end && end->key.function == function->name &&
		       end->key.file == first->key.file)
			end++;
		struct lister lister = { .costs = costs, .function = function, .page = page };
		find_source(&lister, files, &end[-1].key);
		if (list_file(&lister, first, end, err) < 0)
			return -1;
		first = end;
	}
	return 0;
}

void prof_line_costs_free(struct prof_line_costs *costs)
{
	prof_graph_free(&costs->functions);
	prof_set_free(&costs->keys);
	prof_sums_free(&costs->self);
	prof_map_free(&costs->first_by_function);
	free(costs->lines);
	free(costs->line_by_frame);
}
