/* What the views of prof-topcall share: each row starts with the same columns. */
#ifndef PROF_REPORT_TOPCALL_VIEW_H
#define PROF_REPORT_TOPCALL_VIEW_H
#include "analysis/cost.h"
#include "analysis/intervals.h"
#include "report/topcall/topcall.h"

#define PROF_VIEW_MOST_COLUMNS 16

struct prof_view_row {
	const struct prof_name *name;
	struct prof_num self, total;
	int64_t calls; /* -1 if unknown */
	bool lacks_self;
	uint32_t indent;
	uint32_t number; /* the view's own; the last thing to sort by */
};

/* The start of each view's sink. */
struct prof_view {
	struct prof_sink sink;
	const struct prof_topcall_options *options;
	struct prof_output *out;
	struct prof_metric_choice choice;
	struct prof_intervals intervals; /* for --every */
	struct prof_num total;		 /* of the profile */
	struct prof_table table;
	struct prof_column columns[PROF_VIEW_MOST_COLUMNS];
};

struct prof_view *prof_list_view_new(const struct prof_topcall_options *options);
struct prof_view *prof_tree_view_new(const struct prof_topcall_options *options);
struct prof_view *prof_every_view_new(const struct prof_topcall_options *options);

static inline bool prof_view_row_is_blank(const struct prof_view_row *row)
{
	return prof_num_is_zero(row->self) && prof_num_is_zero(row->total) && row->calls <= 0;
}

size_t prof_view_most_rows(const struct prof_view *view);
/* The largest first, whatever its sign; ties by name. It keeps at most `most`, and says how many.
 */
size_t prof_view_sort(const struct prof_view *view, struct prof_view_row *rows, size_t count,
		      size_t most);

/* Programs get the view's own columns after the name, which so stays the fourth. People get them
 * before it, since names are long. Between start_row and end_row the view adds those cells. */
void prof_view_start(struct prof_view *view, const struct prof_column *own, size_t own_count,
		     bool has_calls);
void prof_view_start_row(struct prof_view *view, const struct prof_view_row *row);
void prof_view_end_row(struct prof_view *view, const struct prof_view_row *row);
/* Writes the rows so far. */
int prof_view_write_part(struct prof_view *view, struct prof_error *err);
/* Writes the rest, and frees the table. */
int prof_view_write(struct prof_view *view, struct prof_error *err);
#endif
