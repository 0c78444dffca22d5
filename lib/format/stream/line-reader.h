/* Reads one line of the stream into a record. */
#ifndef PROF_FORMAT_STREAM_LINE_READER_H
#define PROF_FORMAT_STREAM_LINE_READER_H
#include "format/stream/line.h"
#include "format/stream/stack-reader.h"
#include "record/sink.h"

/* One thread's. Zeroed is empty. */
struct prof_line_reader {
	struct prof_record rec;			    /* the latest; valid while its line is */
	uint64_t exponents;			    /* values that were written with one */
	struct prof_stack_reader stacks, functions; /* the latter for frames that are lent */
	struct prof_frame lent[2];
	const struct prof_frame *lent_stack[2];

	const struct prof_thread *last_thread;
	const struct prof_name *last_input;
	struct prof_value *values;
	const struct prof_metric **metrics; /* the latest in each place, as a guess at the next */
	size_t value_capacity, metric_capacity;
	struct prof_buf attrs;
	struct prof_span_tail *tails;  /* by a fingerprint of their text */
	struct prof_text unknown_tail; /* of the line that could not be recalled */
	bool recalls_names, skips_event_attrs;
};

/* Spans repeat their last three columns. True if the line, which has padding behind it, is a span
 * in the writer's spelling with a tail that was seen before; then it has been read. A span with
 * attrs but no site, and a mark whose attrs are not wanted, need only a name that was. */
bool prof_line_recall_span(struct prof_line_reader *reader, struct prof_text line);
/* For any other line. The columns are as prof_line_split gives them. */
int prof_line_read(struct prof_line_reader *reader, enum prof_kind kind,
		   const struct prof_text columns[PROF_STREAM_COLUMNS],
		   const struct prof_sink *sink, struct prof_error *err);
void prof_line_reader_free(struct prof_line_reader *reader);
#endif
