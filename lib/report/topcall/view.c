#include "report/topcall/view.h"

#include "base/unit.h"

static prof_wide size_of(struct prof_num amount)
{
	prof_wide billionths = prof_num_to_wide(amount);
	return billionths < 0 ? -billionths : billionths;
}

static int compare_rows(const void *left, const void *right, void *sort)
{
	const struct prof_view_row *a = left, *b = right;
	int by = *(int *)sort;
	int order = by == PROF_SORT_SELF    ? PROF_ORDER(size_of(b->self), size_of(a->self))
		    : by == PROF_SORT_TOTAL ? PROF_ORDER(size_of(b->total), size_of(a->total))
					    : PROF_ORDER(b->calls, a->calls);
	if (order ||
	    (order = prof_text_compare(prof_name_label(a->name), prof_name_label(b->name))))
		return order;
	return PROF_ORDER(a->number, b->number);
}

size_t prof_view_sort(const struct prof_view *view, struct prof_view_row *rows, size_t count,
		      size_t most)
{
	const struct prof_topcall_options *options = view->options;
	int sort = (int)options->sort;
	if (sort == PROF_SORT_DEFAULT)
		sort = options->tree || options->bottom_up || options->callers || options->callees
			       ? PROF_SORT_TOTAL
			       : PROF_SORT_SELF;
	/* Rows that may yet be among the first gather at the front, where they are sorted and cut
	 * whenever there are twice too many. */
	size_t kept = 0;
	bool is_cut = false;
	for (size_t i = 0; i < count; i++) {
		if (is_cut && compare_rows(&rows[i], &rows[most - 1], &sort) > 0)
			continue;
		rows[kept++] = rows[i];
		if (kept / 2 == most) {
			qsort_r(rows, kept, sizeof *rows, compare_rows, &sort);
			kept = most;
			is_cut = true;
		}
	}
	if (kept)
		qsort_r(rows, kept, sizeof *rows, compare_rows, &sort);
	return PROF_MIN(kept, most);
}

size_t prof_view_most_rows(const struct prof_view *view)
{
	return view->options->most_rows ? (size_t)PROF_MIN(view->options->most_rows, SIZE_MAX)
					: SIZE_MAX;
}

void prof_view_start(struct prof_view *view, const struct prof_column *own, size_t own_count,
		     bool has_calls)
{
	const struct prof_column first[] = {
		{ .name = "self", .type = PROF_COLUMN_AMOUNT },
		{ .name = "self%", .type = PROF_COLUMN_PERCENT, .only_for_people = true },
		{ .name = "total", .type = PROF_COLUMN_AMOUNT },
		{ .name = "total%", .type = PROF_COLUMN_PERCENT, .only_for_people = true },
		{ .name = "calls", .type = PROF_COLUMN_COUNT, .only_for_programs = !has_calls },
		{ .name = "name", .type = PROF_COLUMN_TEXT, .only_for_programs = true },
	};
	size_t count = PROF_COUNT_OF(first);
	memcpy(view->columns, first, sizeof first);
	for (size_t i = 0; i < own_count; i++)
		view->columns[count++] = own[i];
	view->columns[count++] = (struct prof_column){ .name = "name",
						       .type = PROF_COLUMN_TEXT,
						       .only_for_people = true };
	view->table = (struct prof_table){ .columns = view->columns,
					   .column_count = count,
					   .metric = view->choice.metric };
}

void prof_view_start_row(struct prof_view *view, const struct prof_view_row *row)
{
	struct prof_table *table = &view->table;
	if (row->lacks_self)
		prof_table_add_none(table);
	else
		prof_table_add_num(table, row->self);
	prof_table_add_percent(table, row->self, row->lacks_self ? prof_num_of(0) : view->total);
	prof_table_add_num(table, row->total);
	prof_table_add_percent(table, row->total, view->total);
	if (row->calls < 0)
		prof_table_add_none(table);
	else
		prof_table_add_num(table, prof_num_of(row->calls));
	prof_table_add_text(table, prof_name_label(row->name), 0);
}

void prof_view_end_row(struct prof_view *view, const struct prof_view_row *row)
{
	prof_table_add_text(&view->table, prof_name_label(row->name), row->indent);
}

static const char *spell_heading(const struct prof_view *view, struct prof_buf *heading)
{
	const struct prof_metric *metric = view->choice.metric;
	struct prof_text unit = metric ? metric->unit->text : PROF_TEXT("");
	prof_buf_puts(heading, "Total");
	if (metric && metric->name->text.len)
		prof_buf_printf(heading, " %.*s", PROF_QUOTE(metric->name->text));
	prof_buf_puts(heading, ": ");
	prof_buf_put_quantity(heading, view->total, unit);
	if (unit.len && !prof_text_is(unit, "count") && !prof_unit_find(unit))
		prof_buf_printf(heading, " %.*s", PROF_QUOTE(unit));
	return prof_buf_string(heading);
}

static int write_rows(struct prof_view *view, bool has_more, struct prof_error *err)
{
	struct prof_buf heading = { 0 };
	struct prof_table_figure total = { "total", view->total };
	struct prof_table table = view->table;
	table.heading = spell_heading(view, &heading);
	table.figures = &total;
	table.figure_count = 1;
	table.has_more = has_more;
	int result = prof_table_write(&table, view->options->format, view->out, err);
	prof_buf_free(&heading);
	return result;
}

int prof_view_write_part(struct prof_view *view, struct prof_error *err)
{
	int result = write_rows(view, true, err);
	view->table.cell_count = 0;
	view->table.has_begun = true;
	return result;
}

int prof_view_write(struct prof_view *view, struct prof_error *err)
{
	int result = write_rows(view, false, err);
	prof_table_free(&view->table);
	return result;
}
