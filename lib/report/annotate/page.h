/* Writes annotated functions, one at a time, with their cold stretches left out. */
#ifndef PROF_REPORT_ANNOTATE_PAGE_H
#define PROF_REPORT_ANNOTATE_PAGE_H
#include "report/annotate/annotate.h"

struct prof_page_row {
	const struct prof_name *place; /* its module or file, or NULL */
	uint64_t position;	       /* its address or line */
	bool has_position;
	bool is_pinned;		 /* shown however cold it is */
	uint64_t missing_before; /* rows without cost that were not even added */
	struct prof_text text;

	bool is_shown;
};

/* Zero it, then set the first group. */
struct prof_page {
	const struct prof_annotate_options *options;
	struct prof_output *out;
	bool by_line;
	/* A column for each of these. The first is the metric that ranks. By line there is one more
	 * column, the last: the total, callees included, in the first metric. */
	const struct prof_value *totals;
	uint32_t metric_count;

	struct prof_page_row *rows;
	struct prof_num *amounts; /* by row, then by column */
	size_t row_count, row_capacity, amount_capacity;
	struct prof_num *function_sums, *cold_sums; /* by column */
	size_t *widths;
	struct prof_buf cell, expanded;
};

int prof_page_begin(struct prof_page *page, struct prof_error *err);
/* Returns the row's amounts, zeroed and valid until the next call; or NULL. */
struct prof_num *prof_page_add_row(struct prof_page *page, struct prof_page_row row);
/* Writes the rows that were added, and forgets them. The total counts only by line. */
int prof_page_put_function(struct prof_page *page, const struct prof_name *name,
			   struct prof_num total, struct prof_error *err);
void prof_page_free(struct prof_page *page);
#endif
