/* The view with rows for each interval of time. A terminal then gets the rows of the whole run,
 * each with a strip of bars. */
#include <math.h>

#include "analysis/share-out.h"
#include "base/unit.h"
#include "report/topcall/view.h"

#define MOST_BARS 32
/* So many cells are written at a time, and in text aligned with each other. */
#define CELLS_PER_PART 250000

struct every {
	struct prof_view view;
	struct prof_timed_costs costs;
	struct prof_series series;
	const struct prof_unit *unit; /* in which people see times */
	struct prof_view_row *rows;
	size_t row_count, row_capacity;

	uint64_t intervals_per_bar;
	size_t bar_count;
	double *bars;	       /* bar_count for each row that is shown */
	uint32_t *row_of_node; /* plus one, by node */
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	if (rec->graph || rec->kind == PROF_ARC)
		return prof_fail(err, "a call graph has no time order: leave out --every");
	return rec->kind == PROF_SAMPLE ? prof_timed_add(&((struct every *)sink)->costs, rec, err)
					: 0;
}

static void add_row(struct every *self, struct prof_view_row row)
{
	if (!prof_view_row_is_blank(&row) &&
	    PROF_GROW(self->rows, self->row_capacity, self->row_count + 1))
		self->rows[self->row_count++] = row;
}

/* Leaves the first rows in order, and says how many. The next row begins a new list. */
static size_t rank(struct every *self)
{
	size_t count = self->row_count;
	self->row_count = 0;
	return prof_view_sort(&self->view, self->rows, count, prof_view_most_rows(&self->view));
}

static bool has_calls(const struct prof_graph *graph)
{
	for (uint32_t i = 0; i < graph->node_count; i++)
		if (graph->nodes[i].calls >= 0)
			return true;
	return false;
}

static int add_interval(void *context, uint64_t index, const struct prof_series_cell *cells,
			size_t cell_count, struct prof_error *err)
{
	struct every *self = context;
	struct prof_view *view = &self->view;
	struct prof_num start = view->options->every, shown;
	if (!prof_num_scale(&start, (int64_t)index, 1))
		return prof_fail_overflow(err);
	shown = start;
	prof_num_scale(&shown, 1, self->unit->factor);
	view->total = prof_num_of(0);
	for (const struct prof_series_cell *cell = cells; cell < cells + cell_count; cell++) {
		const struct prof_node *node = &self->costs.graph.nodes[cell->node];
		add_row(self, (struct prof_view_row){ node->name, cell->self, cell->total,
						      node->calls < 0 ? -1 : cell->calls,
						      .number = cell->node });
		if (!prof_num_add(&view->total, cell->self))
			return prof_fail_overflow(err);
	}
	for (size_t i = 0, count = rank(self); i < count; i++) {
		prof_table_add_num(&view->table, shown);
		prof_view_start_row(view, &self->rows[i]);
		prof_table_add_num(&view->table, start);
		prof_view_end_row(view, &self->rows[i]);
	}
	view->total = self->costs.graph.total;
	return view->table.cell_count < CELLS_PER_PART ? 0 : prof_view_write_part(view, err);
}

/* The largest that the length of an interval has a whole one of. */
static const struct prof_unit *unit_for(struct prof_num length)
{
	static const char *const symbols[] = { "s", "ms", "us", "ns" };
	const struct prof_unit *unit = NULL;
	for (size_t i = 0; i < PROF_COUNT_OF(symbols) && (!unit || length.whole < unit->factor);
	     i++)
		unit = prof_unit_find(prof_text_of(symbols[i]));
	return unit;
}

static int write_intervals(struct every *self, struct prof_error *err)
{
	static const struct prof_column start = { .name = "start",
						  .type = PROF_COLUMN_COUNT,
						  .only_for_programs = true };
	struct prof_view *view = &self->view;
	prof_view_start(view, &start, 1, has_calls(&self->costs.graph));
	/* People look for the interval first. */
	memmove(view->columns + 1, view->columns, view->table.column_count++ * sizeof start);
	view->columns[0] = (struct prof_column){ .name = "start",
						 .type = PROF_COLUMN_COUNT,
						 .only_for_people = true,
						 .unit = self->unit->symbol };
	if (prof_series_each(&self->series, add_interval, self, err) < 0)
		return -1;
	return prof_view_write(view, err);
}

static int add_to_bars(void *context, uint64_t index, const struct prof_series_cell *cells,
		       size_t cell_count, struct prof_error *err)
{
	(void)err;
	struct every *self = context;
	int sort = (int)self->view.options->sort;
	for (const struct prof_series_cell *cell = cells; cell < cells + cell_count; cell++) {
		size_t row = self->row_of_node[cell->node];
		if (row)
			self->bars[(row - 1) * self->bar_count + index / self->intervals_per_bar] +=
				sort == PROF_SORT_CALLS	  ? (double)cell->calls
				: sort == PROF_SORT_TOTAL ? prof_num_to_double(cell->total)
							  : prof_num_to_double(cell->self);
	}
	return 0;
}

/* The largest amount is a full block, and only none at all is blank. */
static void put_strip(struct prof_buf *to, const double *bars, size_t count)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	double most = 0;
	for (size_t i = 0; i < count; i++)
		most = fmax(most, fabs(bars[i]));
	for (size_t i = 0; i < count; i++) {
		double eighths = bars[i] == 0 ? 0 : fmax(1, round(8 * fabs(bars[i]) / most));
		prof_buf_puts(to, blocks[(int)eighths]);
	}
}

static int write_strips(struct every *self, struct prof_error *err)
{
	static const struct prof_column strip = { .name = "over time", .type = PROF_COLUMN_TEXT };
	struct prof_view *view = &self->view;
	const struct prof_graph *whole = &self->costs.graph;
	self->intervals_per_bar = (self->series.count - 1) / MOST_BARS + 1;
	self->bar_count = (self->series.count - 1) / self->intervals_per_bar + 1;
	for (uint32_t i = 0; i < whole->node_count; i++) {
		const struct prof_node *node = &whole->nodes[i];
		add_row(self, (struct prof_view_row){ node->name, node->self, node->total,
						      node->calls, .number = i });
	}
	size_t count = rank(self);
	if (!(self->bars = prof_alloc(count * self->bar_count, sizeof *self->bars)) ||
	    !(self->row_of_node = prof_alloc(whole->node_count, sizeof *self->row_of_node)))
		return prof_fail_memory(err);
	for (size_t i = 0; i < count; i++)
		self->row_of_node[self->rows[i].number] = (uint32_t)i + 1;
	if (prof_series_each(&self->series, add_to_bars, self, err) < 0)
		return -1;

	struct prof_arena strips = { 0 };
	struct prof_buf text = { 0 };
	prof_view_start(view, &strip, 1, has_calls(whole));
	for (size_t i = 0; i < count; i++, text.len = 0) {
		put_strip(&text, &self->bars[i * self->bar_count], self->bar_count);
		prof_view_start_row(view, &self->rows[i]);
		prof_table_add_text(&view->table, prof_arena_copy(&strips, prof_buf_text(&text)),
				    0);
		prof_view_end_row(view, &self->rows[i]);
	}
	struct prof_num width = view->options->every;
	prof_num_scale(&width, (int64_t)self->intervals_per_bar, self->unit->factor);
	prof_buf_puts(&text, "The whole run, with a bar for every ");
	prof_buf_put_num(&text, width);
	prof_buf_printf(&text, " %s", self->unit->symbol);
	view->table.heading = prof_buf_string(&text);
	prof_buf_putc(&view->out->buf, '\n');
	int result = prof_table_write(&view->table, PROF_TABLE_TEXT, view->out, err);
	prof_buf_free(&text);
	prof_arena_free(&strips);
	return result;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct every *self = (struct every *)sink;
	struct prof_view *view = &self->view;
	if (prof_graph_finish(&self->costs.graph, err) < 0 ||
	    prof_share_out(&self->costs, &view->intervals, &self->series, err) < 0)
		return -1;
	view->total = self->costs.graph.total;
	if (write_intervals(self, err) < 0)
		return -1;
	bool is_watched = view->out->is_terminal && view->options->format == PROF_TABLE_TEXT;
	return is_watched && self->series.count ? write_strips(self, err) : 0;
}

static void release(struct prof_sink *sink)
{
	struct every *self = (struct every *)sink;
	prof_timed_free(&self->costs);
	prof_series_free(&self->series);
	prof_table_free(&self->view.table);
	free(self->rows);
	free(self->bars);
	free(self->row_of_node);
}

struct prof_view *prof_every_view_new(const struct prof_topcall_options *options)
{
	static const struct prof_sink methods = { .put = put,
						  .finish = finish,
						  .release = release };
	struct every *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->costs.graph.grouping = options->grouping;
	self->view.intervals.length = options->every;
	self->unit = unit_for(options->every);
	return &self->view;
}
