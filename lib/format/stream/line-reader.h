/* Reads one line of the stream into a record. */
#ifndef PROF_FORMAT_STREAM_LINE_READER_H
#define PROF_FORMAT_STREAM_LINE_READER_H
#include "format/stream/stack-reader.h"
#include "record/sink.h"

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

/* One thread's. Zeroed is empty. */
struct prof_line_reader {
	struct prof_record rec; /* the latest; valid while its line is */
	uint64_t exponents;	/* values that were written with one */
	struct prof_stack_reader stacks;

	const struct prof_thread *last_thread;
	struct prof_map threads;
	struct prof_value *values;
	const struct prof_metric **metrics; /* the latest in each place, as a guess at the next */
	size_t value_capacity, metric_capacity;
	struct prof_buf attrs;
};

/* PROF_KIND_COUNT if the word is no kind. */
enum prof_kind prof_kind_named(struct prof_text word);
/* The columns have padding behind them, and are empty where the line has "-" or has ended. */
int prof_line_read(struct prof_line_reader *reader, enum prof_kind kind,
		   const struct prof_text columns[PROF_STREAM_COLUMNS],
		   const struct prof_sink *sink, struct prof_error *err);
void prof_line_reader_free(struct prof_line_reader *reader);
#endif
