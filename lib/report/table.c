#include "report/table.h"

#include "base/quote.h"
#include "base/unit.h"
#include "record/escape.h"
#include "report/amount.h"
#include "report/shorten.h"

/* Deeper rows are indented no further, so that a table's size stays in proportion. */
#define DEEPEST_INDENT 200
/* In characters. */
#define MARKDOWN_WIDTH 80
#define NARROWEST_TEXT 30

struct prof_cell {
	bool is_empty, is_blank;
	uint32_t indent;
	union {
		struct prof_text text;
		struct prof_num num;
	};
};

/* How a format spells a table. A format with a key_end names the column in every row. */
static const struct style {
	bool for_people;
	const char *row_start, *between, *row_end, *key_end, *none;
} styles[PROF_TABLE_FORMAT_COUNT] = {
	[PROF_TABLE_TEXT] = { true, "", "  ", "\n", NULL, "-" },
	[PROF_TABLE_TSV] = { false, "", "\t", "\n", NULL, "-" },
	[PROF_TABLE_CSV] = { false, "", ",", "\n", NULL, "" },
	[PROF_TABLE_JSON] = { false, "\n    {\"", ", \"", "}", "\": ", "null" },
	[PROF_TABLE_YAML] = { false, "\n  - ", "\n    ", "", ": ", "null" },
	[PROF_TABLE_MARKDOWN] = { true, "| ", " | ", " |\n", NULL, "-" },
};

struct writing {
	const struct prof_table *table;
	enum prof_table_format format;
	const struct style *style;
	size_t *widths; /* of the columns, in the text format */
	size_t *order;	/* the columns that are shown */
	size_t shown_count;
	struct prof_cell *cells; /* the table's, whose texts it may shorten */
	struct prof_set short_texts;
	struct prof_buf cell;
};

static void add(struct prof_table *table, struct prof_cell cell)
{
	if (PROF_GROW(table->cells, table->cell_capacity, table->cell_count + 1))
		table->cells[table->cell_count++] = cell;
}

void prof_table_add_text(struct prof_table *table, struct prof_text text, uint32_t indent)
{
	add(table, (struct prof_cell){ .text = text, .indent = PROF_MIN(indent, DEEPEST_INDENT) });
}

void prof_table_add_num(struct prof_table *table, struct prof_num value)
{
	add(table, (struct prof_cell){ .num = value });
}

void prof_table_add_percent(struct prof_table *table, struct prof_num part, struct prof_num whole)
{
	struct prof_cell cell = { 0 };
	cell.is_empty = !prof_percent_of(part, whole, &cell.num);
	add(table, cell);
}

void prof_table_add_none(struct prof_table *table)
{
	add(table, (struct prof_cell){ .is_empty = true });
}

void prof_table_add_remark(struct prof_table *table, struct prof_text text, uint32_t indent)
{
	for (size_t c = 0; c < table->column_count; c++) {
		if (strcmp(table->columns[c].name, "name") == 0)
			prof_table_add_text(table, text, indent);
		else
			add(table, (struct prof_cell){ .is_empty = true, .is_blank = true });
	}
}

void prof_table_free(struct prof_table *table)
{
	free(table->cells);
	table->cells = NULL;
	table->cell_count = table->cell_capacity = 0;
}

static void put_text(struct prof_buf *to, struct prof_text text, enum prof_table_format format)
{
	static void (*const quote[PROF_TABLE_FORMAT_COUNT])(struct prof_buf *, struct prof_text) = {
		[PROF_TABLE_TEXT] = prof_quote_plain,	     [PROF_TABLE_CSV] = prof_quote_csv,
		[PROF_TABLE_JSON] = prof_quote_json,	     [PROF_TABLE_YAML] = prof_quote_json,
		[PROF_TABLE_MARKDOWN] = prof_quote_markdown,
	};
	if (format == PROF_TABLE_TSV)
		prof_escape(to, text, PROF_ESCAPE_NAME);
	else
		quote[format](to, text);
}

static void put_number(const struct writing *writing, const struct prof_column *column,
		       struct prof_num value, struct prof_buf *to)
{
	const struct prof_metric *metric = writing->table->metric;
	bool for_people = writing->style->for_people;
	prof_buf_put(to, "+",
		     for_people && column->is_change && prof_num_less(prof_num_of(0), value));
	if (for_people && column->type == PROF_COLUMN_PERCENT)
		prof_buf_printf(to, "%.1f%%", prof_num_to_double(value));
	else if (for_people && !column->unit)
		prof_buf_put_quantity(to, value,
				      metric && column->type == PROF_COLUMN_AMOUNT
					      ? metric->unit->text
					      : PROF_TEXT(""));
	else
		prof_buf_put_num(to, value);
	if (for_people && column->unit)
		prof_buf_printf(to, " %s", column->unit);
}

/* A NULL cell is the column's head. The text is valid until the next call. */
static struct prof_text spell(struct writing *writing, const struct prof_column *column,
			      const struct prof_cell *cell)
{
	struct prof_buf *to = &writing->cell;
	to->len = 0;
	if (!cell) {
		prof_buf_puts(to, column->name);
	} else if (cell->is_empty) {
		prof_buf_puts(to, cell->is_blank ? "" : writing->style->none);
	} else if (column->type != PROF_COLUMN_TEXT) {
		put_number(writing, column, cell->num, to);
	} else {
		for (uint32_t i = 0; writing->style->for_people && i < cell->indent; i++)
			prof_buf_puts(to,
				      writing->format == PROF_TABLE_TEXT ? "  " : "&nbsp;&nbsp;");
		put_text(to, cell->text, writing->format);
	}
	return prof_buf_text(to);
}

static void choose_columns(struct writing *writing)
{
	bool is_markdown = writing->format == PROF_TABLE_MARKDOWN;
	for (size_t c = 0; c < writing->table->column_count; c++) {
		const struct prof_column *column = &writing->table->columns[c];
		if ((writing->style->for_people ? column->only_for_programs
						: column->only_for_people) ||
		    (is_markdown && column->is_minor))
			continue;
		size_t place = writing->shown_count++;
		for (; place && is_markdown && strcmp(column->name, "name") == 0; place--)
			writing->order[place] = writing->order[place - 1];
		writing->order[place] = c;
	}
}

/* Texts that differ stay so. */
static void shorten(struct writing *writing, size_t column, size_t width)
{
	const struct prof_table *table = writing->table;
	struct prof_shortener shortener = { .results = &writing->short_texts };
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = column; i < table->cell_count; i += table->column_count) {
			struct prof_cell *cell = &writing->cells[i];
			size_t room = PROF_MAX(width, NARROWEST_TEXT + 2 * (size_t)cell->indent) -
				      2 * (size_t)cell->indent;
			if (!cell->is_empty && !pass)
				prof_shortener_add(&shortener, cell->text, room);
			else if (!cell->is_empty)
				cell->text = prof_shortener_get(&shortener, cell->text);
		}
	}
	prof_shortener_free(&shortener);
}

/* Text in the last column is not padded, and keeps a width of 0. On a terminal it gets the room
 * that the others leave. */
static void measure_columns(struct writing *writing, size_t terminal_width)
{
	const struct prof_table *table = writing->table;
	size_t used = 0;
	for (size_t place = 0; place < writing->shown_count; place++) {
		size_t c = writing->order[place];
		const struct prof_column *column = &table->columns[c];
		bool is_text = column->type == PROF_COLUMN_TEXT,
		     is_last = place + 1 == writing->shown_count;
		if (is_text && writing->format == PROF_TABLE_MARKDOWN)
			shorten(writing, c, MARKDOWN_WIDTH);
		else if (is_text && terminal_width)
			shorten(writing, c,
				is_last ? terminal_width - PROF_MIN(used, terminal_width)
					: terminal_width / 4);
		if (writing->format != PROF_TABLE_TEXT || (is_text && is_last))
			continue;
		writing->widths[c] = strlen(column->name);
		for (size_t i = c; i < table->cell_count; i += table->column_count) {
			size_t width =
				prof_characters_in(spell(writing, column, &writing->cells[i]));
			writing->widths[c] = PROF_MAX(writing->widths[c], width);
		}
		used += writing->widths[c] + strlen(writing->style->between);
	}
}

static void put_padded(struct prof_buf *to, struct prof_text text, size_t width, bool to_the_left)
{
	size_t used = width ? prof_characters_in(text) : 0;
	if (to_the_left)
		prof_buf_put_text(to, text);
	for (; used < width; used++)
		prof_buf_putc(to, ' ');
	if (!to_the_left)
		prof_buf_put_text(to, text);
}

/* NULL cells make the header row. */
static void put_row(struct writing *writing, const struct prof_cell *cells, struct prof_buf *to)
{
	const struct style *style = writing->style;
	const char *before = style->row_start;
	for (size_t place = 0; place < writing->shown_count; place++) {
		size_t c = writing->order[place];
		const struct prof_column *column = &writing->table->columns[c];
		prof_buf_puts(to, before);
		before = style->between;
		if (style->key_end) {
			prof_buf_puts(to, column->name);
			prof_buf_puts(to, style->key_end);
		}
		put_padded(to, spell(writing, column, cells ? &cells[c] : NULL), writing->widths[c],
			   column->type == PROF_COLUMN_TEXT);
	}
	prof_buf_puts(to, style->row_end);
}

static void put_header(struct writing *writing, struct prof_output *out)
{
	const struct prof_table *table = writing->table;
	struct prof_buf *to = &out->buf;
	bool is_bold = writing->format == PROF_TABLE_TEXT && prof_output_has_colour(out);
	if (writing->style->for_people && table->heading) {
		put_text(to, prof_text_of(table->heading), writing->format);
		prof_buf_puts(to, "\n\n");
	}
	prof_buf_puts(to, is_bold ? "\033[1m" : "");
	put_row(writing, NULL, to);
	prof_buf_puts(to, is_bold ? "\033[m" : "");
	if (writing->format != PROF_TABLE_MARKDOWN)
		return;
	for (size_t place = 0; place < writing->shown_count; place++)
		prof_buf_puts(to, table->columns[writing->order[place]].type == PROF_COLUMN_TEXT
					  ? "| --- "
					  : "| ---: ");
	prof_buf_puts(to, "|\n");
}

static void put_key(struct prof_buf *to, const char *key, bool is_json)
{
	prof_buf_printf(to, is_json ? "\n  \"%s\": " : "\n%s: ", key);
}

/* What JSON and YAML give before the rows. */
static void put_preamble(const struct prof_table *table, bool is_json, struct prof_buf *to)
{
	const struct prof_metric *metric = table->metric;
	prof_buf_puts(to, is_json ? "{" : "---");
	for (int is_unit = 0; is_unit < 2; is_unit++) {
		put_key(to, is_unit ? "unit" : "metric", is_json);
		if (metric)
			prof_quote_json(to, (is_unit ? metric->unit : metric->name)->text);
		else
			prof_buf_puts(to, "null");
		prof_buf_put(to, ",", is_json);
	}
	for (size_t i = 0; i < table->figure_count; i++) {
		put_key(to, table->figures[i].name, is_json);
		prof_buf_put_num(to, table->figures[i].value);
		prof_buf_put(to, ",", is_json);
	}
	prof_buf_puts(to, is_json	      ? "\n  \"rows\": ["
			  : table->cell_count ? "\nrows:"
					      : "\nrows: []");
}

int prof_table_write(const struct prof_table *table, enum prof_table_format format,
		     struct prof_output *out, struct prof_error *err)
{
	struct writing writing = {
		.table = table, .format = format, .style = &styles[format], .cells = table->cells
	};
	bool is_json = format == PROF_TABLE_JSON;
	if (prof_memory_check(err) < 0)
		return -1;
	if (!(writing.widths = prof_alloc(2 * table->column_count, sizeof *writing.widths)))
		return prof_fail_memory(err);
	writing.order = writing.widths + table->column_count;
	choose_columns(&writing);
	if (writing.style->for_people)
		measure_columns(&writing, prof_output_width(out));
	if (!table->has_begun && writing.style->key_end)
		put_preamble(table, is_json, &out->buf);
	else if (!table->has_begun)
		put_header(&writing, out);
	int result = 0;
	for (size_t i = 0; result == 0 && i < table->cell_count; i += table->column_count) {
		prof_buf_put(&out->buf, ",", is_json && (i || table->has_begun));
		put_row(&writing, &writing.cells[i], &out->buf);
		result = prof_output_drain(out, err);
	}
	if (writing.style->key_end && !table->has_more)
		prof_buf_puts(&out->buf, is_json ? "\n  ]\n}\n" : "\n");
	free(writing.widths);
	prof_set_free(&writing.short_texts);
	prof_buf_free(&writing.cell);
	return result;
}
