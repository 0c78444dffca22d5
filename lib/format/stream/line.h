/* Splits a line of the stream into its columns. */
#ifndef PROF_FORMAT_STREAM_LINE_H
#define PROF_FORMAT_STREAM_LINE_H
#include "base/text.h"

enum prof_stream_column {
	PROF_KIND_COLUMN,
	PROF_TIME_COLUMN,
	PROF_THREAD_COLUMN,
	PROF_VALUE_COLUMN,
	PROF_METRIC_COLUMN,
	PROF_STACK_COLUMN,
	PROF_ATTRS_COLUMN,
	PROF_SITES_COLUMN,
	PROF_STREAM_COLUMNS,
};

struct prof_line {
	struct prof_text
		columns[PROF_STREAM_COLUMNS]; /* empty where the line has "-" or has ended */
	bool has_more_columns;
};

/* The text has no LF or CRLF, and has padding behind it. */
void prof_line_split(struct prof_text text, struct prof_line *line);
#endif
