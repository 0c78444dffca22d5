#include "report/annotate/page.h"

#include <inttypes.h>
#include <math.h>

#include "base/quote.h"
#include "base/unit.h"
#include "record/escape.h"

#define TAB_STOP 8
#define RED_FROM 0.05 /* of the function */

static size_t column_count(const struct prof_page *page)
{
	return page->metric_count + page->by_line;
}

static const struct prof_metric *metric_of(const struct prof_page *page, size_t column)
{
	return page->totals[column < page->metric_count ? column : 0].metric;
}

static const struct prof_num *amounts_of(const struct prof_page *page, size_t row)
{
	return page->amounts + row * column_count(page);
}

static double share(struct prof_num part, struct prof_num whole)
{
	return prof_num_is_zero(whole) ? 0 : prof_num_to_double(part) / prof_num_to_double(whole);
}

static void put_tsv_header(struct prof_page *page)
{
	struct prof_buf *to = &page->out->buf;
	prof_buf_puts(to, page->by_line ? "function\tfile\tline" : "function\tmodule\taddress");
	for (uint32_t c = 0; c < page->metric_count; c++) {
		prof_buf_putc(to, '\t');
		prof_buf_put_text(to, metric_of(page, c)->column);
	}
	prof_buf_puts(to, page->by_line ? "\ttotal\ttext\n" : "\ttext\n");
}

int prof_page_begin(struct prof_page *page, struct prof_error *err)
{
	page->function_sums = prof_alloc(column_count(page), sizeof *page->function_sums);
	page->cold_sums = prof_alloc(column_count(page), sizeof *page->cold_sums);
	page->widths = prof_alloc(column_count(page) + 1, sizeof *page->widths);
	if (!page->function_sums || !page->cold_sums || !page->widths)
		return prof_fail_memory(err);
	if (page->options->format == PROF_ANNOTATE_TSV) {
		put_tsv_header(page);
		return 0;
	}
	struct prof_buf *to = &page->out->buf;
	for (uint32_t c = 0; c < page->metric_count; c++) {
		prof_buf_puts(to, "Total ");
		prof_quote_plain(to, metric_of(page, c)->name->text);
		prof_buf_puts(to, ": ");
		prof_buf_put_quantity(to, page->totals[c].amount, metric_of(page, c)->unit->text);
		prof_buf_putc(to, '\n');
	}
	return 0;
}

struct prof_num *prof_page_add_row(struct prof_page *page, struct prof_page_row row)
{
	size_t width = column_count(page), first = page->row_count * width;
	if (!PROF_GROW(page->rows, page->row_capacity, page->row_count + 1) ||
	    !PROF_GROW(page->amounts, page->amount_capacity, first + width))
		return NULL;
	page->rows[page->row_count++] = row;
	return memset(page->amounts + first, 0, width * sizeof *page->amounts);
}

/* The self costs of rows [first, end). Totals do not add up, and are left 0. */
static int sum_rows(const struct prof_page *page, size_t first, size_t end, struct prof_num *sums,
		    struct prof_error *err)
{
	memset(sums, 0, column_count(page) * sizeof *sums);
	for (size_t row = first; row < end; row++)
		for (uint32_t c = 0; c < page->metric_count; c++)
			if (!prof_num_add(&sums[c], amounts_of(page, row)[c]))
				return prof_fail_overflow(err);
	return 0;
}

static bool is_hot(const struct prof_page *page, size_t row)
{
	for (size_t c = 0; c < column_count(page); c++) {
		double size = fabs(prof_num_to_double(amounts_of(page, row)[c]));
		double whole = fabs(prof_num_to_double(page->function_sums[c]));
		if (size > 0 && size >= page->options->min_share * whole)
			return true;
	}
	return false;
}

/* Shows the rows within the context of a hot one, in one direction. */
static void spread(struct prof_page *page, size_t hottest, bool backwards)
{
	const struct prof_name *place = NULL;
	uint64_t reach = 0;
	for (size_t step = 0; step < page->row_count; step++) {
		size_t i = backwards ? page->row_count - 1 - step : step;
		struct prof_page_row *row = &page->rows[i];
		bool follows_gap = step && page->rows[i + backwards].missing_before;
		if (row->place != place || follows_gap)
			reach = 0;
		place = row->place;
		bool is_source = i == hottest || is_hot(page, i);
		row->is_shown |= is_source || reach || row->is_pinned || page->options->shows_all;
		reach = is_source && row->has_position ? page->options->context
						       : reach - (reach > 0);
	}
}

static void choose_rows(struct prof_page *page)
{
	size_t hottest = 0;
	for (size_t i = 1; i < page->row_count; i++)
		if (prof_num_less(amounts_of(page, hottest)[0], amounts_of(page, i)[0]))
			hottest = i;
	if (page->row_count && prof_num_is_zero(amounts_of(page, hottest)[0]))
		hottest = SIZE_MAX;
	spread(page, hottest, false);
	spread(page, hottest, true);
	/* To say that one row is left out takes as much room as the row. */
	for (size_t i = 0; i < page->row_count; i++) {
		struct prof_page_row *row = &page->rows[i];
		bool is_last = i + 1 == page->row_count;
		row->is_shown |= (!i || row[-1].is_shown) && !row->missing_before &&
				 (is_last || (row[1].is_shown && !row[1].missing_before));
	}
}

static void put_position(const struct prof_page *page, const struct prof_page_row *row,
			 struct prof_buf *to)
{
	if (!row->has_position)
		prof_buf_putc(to, '-');
	else
		prof_buf_printf(to, page->by_line ? "%" PRIu64 : "0x%" PRIx64, row->position);
}

/* A row's text with tabs as spaces. objdump's indent is dropped. */
static struct prof_text expand(struct prof_page *page, struct prof_text text)
{
	struct prof_buf *to = &page->expanded;
	to->len = 0;
	for (struct prof_text rest = page->by_line ? text : prof_text_trim(text); rest.data;) {
		prof_buf_put_text(to, prof_text_cut(&rest, '\t'));
		prof_buf_put(to, "        ", rest.data ? TAB_STOP - to->len % TAB_STOP : 0);
	}
	return prof_buf_text(to);
}

static void put_tsv_text(struct prof_buf *to, struct prof_text text, char after)
{
	prof_escape(to, text, PROF_ESCAPE_LONE_DASH);
	prof_buf_put(to, "-", !text.len);
	prof_buf_putc(to, after);
}

static void put_tsv_row(struct prof_page *page, const struct prof_name *function, size_t i)
{
	struct prof_buf *to = &page->out->buf;
	const struct prof_page_row *row = &page->rows[i];
	put_tsv_text(to, prof_name_label(function), '\t');
	put_tsv_text(to, prof_name_text(row->place), '\t');
	put_position(page, row, to);
	for (size_t c = 0; c < column_count(page); c++) {
		prof_buf_putc(to, '\t');
		prof_buf_put_num(to, amounts_of(page, i)[c]);
	}
	prof_buf_putc(to, '\t');
	put_tsv_text(to, expand(page, row->text), '\n');
}

/* Puts page->cell to the right in its column, and empties it. With a NULL `to` it only measures. */
static void put_cell(struct prof_page *page, size_t column, struct prof_buf *to)
{
	size_t *width = &page->widths[column];
	*width = PROF_MAX(*width, page->cell.len);
	if (to)
		prof_buf_printf(to, "  %*s", (int)*width, prof_buf_string(&page->cell));
	page->cell.len = 0;
}

static void put_column_names(struct prof_page *page, struct prof_buf *to)
{
	if (to)
		prof_buf_puts(to, " self%");
	for (size_t c = 0; c < column_count(page); c++) {
		prof_quote_plain(&page->cell, c < page->metric_count
						      ? metric_of(page, c)->name->text
						      : PROF_TEXT("total"));
		put_cell(page, c, to);
	}
	prof_buf_puts(&page->cell, page->by_line ? "line" : "address");
	put_cell(page, column_count(page), to);
}

/* All but a row's text. A NULL row is a cold stretch. */
static void put_cells(struct prof_page *page, const struct prof_page_row *row,
		      const struct prof_num *amounts, struct prof_buf *to)
{
	if (to && prof_num_is_zero(amounts[0]))
		prof_buf_puts(to, "      ");
	else if (to)
		prof_buf_printf(to, "%5.1f%%", 100 * share(amounts[0], page->function_sums[0]));
	for (size_t c = 0; c < column_count(page); c++) {
		if (!prof_num_is_zero(amounts[c]))
			prof_buf_put_quantity(&page->cell, amounts[c],
					      metric_of(page, c)->unit->text);
		put_cell(page, c, to);
	}
	if (row)
		put_position(page, row, &page->cell);
	else
		prof_buf_puts(&page->cell, "...");
	put_cell(page, column_count(page), to);
}

static void put_row(struct prof_page *page, size_t i, struct prof_buf *to)
{
	const struct prof_num *amounts = amounts_of(page, i);
	bool is_red = to && share(amounts[0], page->function_sums[0]) >= RED_FROM &&
		      prof_output_has_colour(page->out);
	if (is_red)
		prof_buf_puts(to, "\033[31m");
	put_cells(page, &page->rows[i], amounts, to);
	if (!to)
		return;
	struct prof_text text = expand(page, page->rows[i].text);
	prof_buf_puts(to, text.len ? "  " : "");
	prof_quote_plain(to, text);
	prof_buf_puts(to, is_red ? "\033[m\n" : "\n");
}

/* Rows [first, end) and so many missing ones. */
static int put_cold(struct prof_page *page, size_t first, size_t end, uint64_t missing,
		    struct prof_buf *to, struct prof_error *err)
{
	uint64_t count = end - first + missing;
	if (!count)
		return 0;
	if (sum_rows(page, first, end, page->cold_sums, err) < 0)
		return -1;
	put_cells(page, NULL, page->cold_sums, to);
	if (to)
		prof_buf_printf(to, "  %" PRIu64 " %s%s\n", count,
				page->by_line ? "line" : "instruction", count > 1 ? "s" : "");
	return 0;
}

/* With a NULL `to` it only measures the columns. */
static int put_rows(struct prof_page *page, struct prof_buf *to, struct prof_error *err)
{
	put_column_names(page, to);
	if (to)
		prof_buf_putc(to, '\n');
	const struct prof_name *place = NULL;
	size_t cold_from = 0;
	uint64_t missing = 0;
	for (size_t i = 0; i < page->row_count; i++) {
		const struct prof_page_row *row = &page->rows[i];
		missing += row->missing_before;
		if (!row->is_shown && row->place == place)
			continue;
		if (put_cold(page, cold_from, i, missing, to, err) < 0)
			return -1;
		cold_from = i + row->is_shown;
		missing = 0;
		if (to && row->place != place) {
			prof_quote_plain(to,
					 row->place ? row->place->text : PROF_TEXT("(elsewhere)"));
			prof_buf_puts(to, ":\n");
		}
		place = row->place;
		if (row->is_shown)
			put_row(page, i, to);
	}
	return put_cold(page, cold_from, page->row_count, missing, to, err);
}

static void put_heading(struct prof_page *page, const struct prof_name *name)
{
	struct prof_buf *to = &page->out->buf;
	bool is_bold = prof_output_has_colour(page->out);
	prof_buf_puts(to, is_bold ? "\n\033[1m" : "\n");
	prof_quote_plain(to, prof_name_label(name));
	prof_buf_puts(to, is_bold ? "\033[m\n" : "\n");
	for (size_t c = 0; c < column_count(page); c++) {
		bool is_total = c == page->metric_count;
		prof_buf_puts(to, c ? ", " : "");
		prof_quote_plain(to,
				 is_total ? PROF_TEXT("total") : metric_of(page, c)->name->text);
		prof_buf_putc(to, ' ');
		prof_buf_put_quantity(to, page->function_sums[c], metric_of(page, c)->unit->text);
		prof_buf_printf(
			to, " (%.1f%%)",
			100 * share(page->function_sums[c], page->totals[is_total ? 0 : c].amount));
	}
	prof_buf_putc(to, '\n');
}

static int put_text(struct prof_page *page, const struct prof_name *name, struct prof_error *err)
{
	put_heading(page, name);
	if (!page->row_count || (page->row_count == 1 && !page->rows[0].has_position))
		return 0;
	choose_rows(page);
	memset(page->widths, 0, (column_count(page) + 1) * sizeof *page->widths);
	return put_rows(page, NULL, err) < 0 ? -1 : put_rows(page, &page->out->buf, err);
}

int prof_page_put_function(struct prof_page *page, const struct prof_name *name,
			   struct prof_num total, struct prof_error *err)
{
	if (sum_rows(page, 0, page->row_count, page->function_sums, err) < 0)
		return -1;
	if (page->by_line)
		page->function_sums[page->metric_count] = total;
	if (page->options->format == PROF_ANNOTATE_TEXT && put_text(page, name, err) < 0)
		return -1;
	for (size_t i = 0; page->options->format == PROF_ANNOTATE_TSV && i < page->row_count; i++)
		put_tsv_row(page, name, i);
	page->row_count = 0;
	return prof_output_drain(page->out, err);
}

void prof_page_free(struct prof_page *page)
{
	free(page->rows);
	free(page->amounts);
	free(page->function_sums);
	free(page->cold_sums);
	free(page->widths);
	prof_buf_free(&page->cell);
	prof_buf_free(&page->expanded);
}
