/* A report's rows, for people or for programs. Whatever a name holds, it stays text. */
#ifndef PROF_REPORT_TABLE_H
#define PROF_REPORT_TABLE_H
#include "base/option.h"
#include "base/output.h"
#include "record/metric.h"

enum prof_table_format {
	PROF_TABLE_TEXT, /* aligned; it and Markdown have units, and the others exact numbers */
	PROF_TABLE_TSV,
	PROF_TABLE_CSV,
	PROF_TABLE_JSON,
	PROF_TABLE_YAML,
	PROF_TABLE_MARKDOWN,
	PROF_TABLE_FORMAT_COUNT,
};

#define PROF_TABLE_FORMATS "text|tsv|csv|json|yaml|markdown"

static inline bool prof_table_is_for_people(int format)
{
	return format == PROF_TABLE_TEXT || format == PROF_TABLE_MARKDOWN;
}

enum prof_column_type {
	PROF_COLUMN_TEXT,
	PROF_COLUMN_AMOUNT, /* in the table's metric */
	PROF_COLUMN_COUNT,
	PROF_COLUMN_PERCENT, /* 12.5 for 12.5% */
};

struct prof_column {
	const char *name;
	enum prof_column_type type;
	bool only_for_people;	/* left out of TSV, CSV, JSON and YAML */
	bool only_for_programs; /* left out of text and Markdown */
	bool is_minor;		/* left out of Markdown */
	bool is_change;		/* people see a plus sign too */
	const char *unit;	/* if set, people see the exact number and then this */
};

/* Markdown has the column "name" first. There and on a terminal, long texts are shortened.
 *
 * Zero it, then set the first group. Cells are added row by row, from left to right. */
struct prof_table {
	const struct prof_column *columns;
	size_t column_count;
	const struct prof_metric *metric; /* or NULL */
	const char *heading;		  /* a line above text and Markdown, or NULL */
	/* Exact figures that JSON and YAML give beside "metric", "unit" and "rows". */
	const struct prof_table_figure {
		const char *name;
		struct prof_num value;
	} * figures;
	size_t figure_count;
	/* For a long table that is written in parts, of which all but the last must have rows. */
	bool has_begun, has_more;

	struct prof_cell *cells;
	size_t cell_count, cell_capacity;
};

/* The text must outlive the table. People see it indented by so many levels. */
void prof_table_add_text(struct prof_table *table, struct prof_text text, uint32_t indent);
void prof_table_add_num(struct prof_table *table, struct prof_num value);
/* 100 * part / whole, or no value if whole is 0. */
void prof_table_add_percent(struct prof_table *table, struct prof_num part, struct prof_num whole);
/* For people, a row that has only this text, in the column "name". */
void prof_table_add_remark(struct prof_table *table, struct prof_text text, uint32_t indent);
/* "-", or null. */
void prof_table_add_none(struct prof_table *table);
/* Its cells are used up. */
int prof_table_write(const struct prof_table *table, enum prof_table_format format,
		     struct prof_output *out, struct prof_error *err);
void prof_table_free(struct prof_table *table);
#endif
