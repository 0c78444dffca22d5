#include "report/diff.h"

struct change {
	struct prof_num base, now, change;
};

struct row {
	const struct prof_name *name;
	struct change self, total, calls;
	const char *status;
};

static const struct prof_column columns[] = {
	{ .name = "self_base", .type = PROF_COLUMN_AMOUNT },
	{ .name = "self_new", .type = PROF_COLUMN_AMOUNT },
	{ .name = "self_change", .type = PROF_COLUMN_AMOUNT, .is_change = true },
	{ .name = "self_percent", .type = PROF_COLUMN_PERCENT, .is_change = true },
	{ .name = "total_base", .type = PROF_COLUMN_AMOUNT },
	{ .name = "total_new", .type = PROF_COLUMN_AMOUNT },
	{ .name = "total_change", .type = PROF_COLUMN_AMOUNT, .is_change = true },
	{ .name = "total_percent", .type = PROF_COLUMN_PERCENT, .is_change = true },
	{ .name = "status", .type = PROF_COLUMN_TEXT },
	{ .name = "name", .type = PROF_COLUMN_TEXT },
};

#define MEASURE_COLUMNS 4

static const struct prof_column call_columns[MEASURE_COLUMNS] = {
	{ .name = "calls_base", .type = PROF_COLUMN_COUNT },
	{ .name = "calls_new", .type = PROF_COLUMN_COUNT },
	{ .name = "calls_change", .type = PROF_COLUMN_COUNT, .is_change = true },
	{ .name = "calls_percent", .type = PROF_COLUMN_PERCENT, .is_change = true },
};

/* Calls take the place of self costs. Markdown has only what the rows are ranked by. */
static void choose_columns(const struct prof_diff_options *options, struct prof_column *to)
{
	memcpy(to, columns, sizeof columns);
	if (options->sort == PROF_DIFF_BY_CALLS)
		memcpy(to, call_columns, sizeof call_columns);
	for (size_t i = 0; i + 1 < PROF_COUNT_OF(columns); i++)
		to[i].is_minor = i / MEASURE_COLUMNS != (options->sort == PROF_DIFF_BY_TOTAL);
}

/* False on overflow. */
static bool compare(struct prof_num base, struct prof_num now, struct prof_factor factor,
		    struct change *result)
{
	if (!prof_num_scale(&now, factor.times, factor.over))
		return false;
	*result = (struct change){ base, now, now };
	return prof_num_subtract(&result->change, base);
}

/* One of the nodes may be NULL. */
static bool make_row(const struct prof_node *base, const struct prof_node *now,
		     struct prof_factor factor, struct row *row)
{
	static const struct prof_node absent;
	const struct prof_node *before = base ? base : &absent, *after = now ? now : &absent;
	row->name = base ? before->name : after->name;
	row->status = !base ? "new" : !now ? "gone" : NULL;
	compare(prof_num_of(PROF_MAX(before->calls, 0)), prof_num_of(PROF_MAX(after->calls, 0)),
		(struct prof_factor){ 1, 1 }, &row->calls);
	return compare(before->self, after->self, factor, &row->self) &&
	       compare(before->total, after->total, factor, &row->total);
}

static bool make_rows(const struct prof_graph *graphs, struct prof_factor factor, struct row *rows,
		      size_t *count)
{
	const struct prof_graph *base = &graphs[PROF_BASE], *now = &graphs[PROF_NEW];
	for (uint32_t i = 0; i < base->node_count; i++)
		if (!make_row(&base->nodes[i], prof_graph_find(now, base->nodes[i].name), factor,
			      &rows[(*count)++]))
			return false;
	for (uint32_t i = 0; i < now->node_count; i++)
		if (!prof_graph_find(base, now->nodes[i].name) &&
		    !make_row(NULL, &now->nodes[i], factor, &rows[(*count)++]))
			return false;
	return true;
}

static int larger_first(const struct change *a, const struct change *b)
{
	prof_wide left = prof_magnitude(a->change), right = prof_magnitude(b->change);
	return PROF_ORDER(right, left);
}

static int by_self(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = larger_first(&a->self, &b->self);
	if (!order)
		order = larger_first(&a->total, &b->total);
	return order ? order
		     : prof_text_compare(prof_name_label(a->name), prof_name_label(b->name));
}

static int by_total(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = larger_first(&a->total, &b->total);
	return order ? order : by_self(a, b);
}

static int by_calls(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = larger_first(&a->calls, &b->calls);
	return order ? order : by_total(a, b);
}

static bool counts_calls(const struct prof_graph *graph)
{
	for (uint32_t i = 0; i < graph->node_count; i++)
		if (graph->nodes[i].calls > 0)
			return true;
	return false;
}

static void add_change(struct prof_table *table, const struct change *change)
{
	prof_table_add_num(table, change->base);
	prof_table_add_num(table, change->now);
	prof_table_add_num(table, change->change);
	/* Over the base's size, so that growth is positive below zero too. */
	struct prof_num size = change->base;
	prof_num_from_wide(prof_magnitude(size), &size);
	prof_table_add_percent(table, change->change, size);
}

static int write_rows(const struct prof_diff_options *options, const struct row *rows, size_t count,
		      const struct change *whole, const struct prof_metric *metric,
		      struct prof_output *out, struct prof_error *err)
{
	struct prof_buf heading = { 0 };
	if (options->is_cut)
		prof_buf_puts(&heading, "CUT SHORT, so not comparable: ");
	prof_put_metric_prefix(&heading, metric);
	prof_put_comparison(&heading, whole->base, whole->now, metric);
	if (options->normalize)
		prof_buf_puts(&heading, ", normalized");
	const struct prof_num *idle = options->idle;
	bool had_idle = !prof_num_is_zero(idle[PROF_BASE]) || !prof_num_is_zero(idle[PROF_NEW]);
	if (had_idle)
		prof_buf_puts(&heading, ", without idle time");
	size_t shown = options->max_rows ? PROF_MIN(count, options->max_rows) : count;
	if (shown < count)
		prof_buf_printf(&heading, "; the %zu largest changes in %zu rows", shown, count);
	struct prof_column shown_columns[PROF_COUNT_OF(columns)];
	choose_columns(options, shown_columns);

	const struct prof_table_figure figures[] = { { "base", whole->base },
						     { "new", whole->now },
						     { "change", whole->change },
						     { "idle_base", idle[PROF_BASE] },
						     { "idle_new", idle[PROF_NEW] } };
	struct prof_table table = {
		.columns = shown_columns,
		.column_count = PROF_COUNT_OF(columns),
		.metric = metric,
		.heading = prof_buf_string(&heading),
		.figures = figures,
		.figure_count = PROF_COUNT_OF(figures) - (had_idle ? 0 : PROF_SIDE_COUNT),
	};
	for (const struct row *row = rows; row < rows + shown; row++) {
		add_change(&table, options->sort == PROF_DIFF_BY_CALLS ? &row->calls : &row->self);
		add_change(&table, &row->total);
		if (row->status)
			prof_table_add_text(&table, prof_text_of(row->status), 0);
		else
			prof_table_add_none(&table);
		prof_table_add_text(&table, prof_name_label(row->name), 0);
	}
	int result = prof_table_write(&table, options->format, out, err);
	prof_table_free(&table);
	prof_buf_free(&heading);
	return result;
}

int prof_diff_write_table(const struct prof_diff_options *options, const struct prof_graph *graphs,
			  const struct prof_metric *metric, struct prof_output *out,
			  struct prof_error *err)
{
	const struct prof_graph *base = &graphs[PROF_BASE], *now = &graphs[PROF_NEW];
	struct prof_factor factor = { 1, 1 };
	if (options->sort == PROF_DIFF_BY_CALLS && (!counts_calls(base) || !counts_calls(now)))
		return prof_fail(err, "--sort calls needs spans or a call graph on both sides; "
				      "samples count no calls");
	if (options->normalize && prof_factor_to_normalize(base->total, now->total, &factor, err))
		return -1;
	struct row *rows = prof_alloc((size_t)base->node_count + now->node_count + 1, sizeof *rows);
	if (!rows)
		return prof_fail_memory(err);
	struct change whole;
	size_t count = 0;
	int result;
	if (compare(base->total, now->total, factor, &whole) &&
	    make_rows(graphs, factor, rows, &count)) {
		qsort(rows, count, sizeof *rows,
		      options->sort == PROF_DIFF_BY_SELF    ? by_self
		      : options->sort == PROF_DIFF_BY_TOTAL ? by_total
							    : by_calls);
		result = write_rows(options, rows, count, &whole, metric, out, err);
	} else {
		result = prof_fail_overflow(err);
	}
	free(rows);
	return result;
}

struct subtraction {
	struct prof_stacks *stacks;
	const struct prof_metric *metric;
	struct prof_sink *sink;
};

static int put_difference(void *context, uint32_t row, const struct prof_num costs[PROF_SIDE_COUNT],
			  struct prof_error *err)
{
	struct subtraction *self = context;
	struct prof_value value = { self->metric, costs[PROF_NEW] };
	if (!prof_num_subtract(&value.amount, costs[PROF_BASE]))
		return prof_fail_overflow(err);
	if (prof_num_is_zero(value.amount))
		return 0;
	struct prof_record rec = { .kind = PROF_SAMPLE, .value_count = 1, .values = &value };
	return prof_stacks_lend(self->stacks, row, &rec, err) < 0
		       ? -1
		       : prof_sink_put(self->sink, &rec, err);
}

int prof_diff_put_samples(struct prof_sides *sides, bool normalize,
			  const struct prof_metric *metric, struct prof_sink *sink,
			  struct prof_error *err)
{
	struct subtraction subtraction = { .stacks = &sides->stacks,
					   .metric = metric,
					   .sink = sink };
	struct prof_sides_visitor visitor = { &subtraction, put_difference, normalize };
	/* These samples have no sites, so only their names can part namesakes. */
	for (uint32_t i = 0; i < sides->stacks.frame_count; i++)
		if (sides->stacks.frames[i]->name->label)
			sides->stacks.frames[i] = &sides->stacks.frames[i]->name->label->bare;
	return prof_sides_walk(sides, &visitor, err);
}
