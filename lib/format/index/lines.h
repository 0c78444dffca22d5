/* Text of the stream, with what the index must know of each line. */
#ifndef PROF_FORMAT_INDEX_LINES_H
#define PROF_FORMAT_INDEX_LINES_H
#include "record/record.h"

enum prof_line_role {
	PROF_LINE_ENTER,
	PROF_LINE_LEAVE,
	PROF_LINE_MARK,
	PROF_LINE_SAMPLE,
	PROF_LINE_SWITCH_MARK, /* the scheduler's */
	PROF_LINE_SWITCH_SAMPLE,
	PROF_LINE_UNKNOWN_MARK,
	/* The rest lie in no window of time. */
	PROF_LINE_DESCRIPTION, /* which every window keeps */
	PROF_LINE_CLOCK,
	PROF_LINE_HEADER,
	PROF_LINE_UNTIMED_COST,
};

struct prof_noted_line {
	struct prof_num time;
	const struct prof_thread *thread;
	const struct prof_name *input;
	union {
		struct prof_value value; /* a sample's first */
		struct {
			const struct prof_frame *frame; /* a span's, without its site */
			uint64_t counters;		/* a hash of those that it reads, or 0 */
		};
		uint64_t clock; /* a hash of it */
	};
	uint32_t len;
	uint8_t role;
	bool ends_absence;
};

/* Zeroed is empty. */
struct prof_noted_text {
	struct prof_buf text;
	struct prof_noted_line *lines;
	size_t count, capacity;
};

/* The record's line is the last `len` bytes of the text. */
void prof_note_record(struct prof_noted_text *to, const struct prof_record *rec, size_t len);
/* Likewise for lines that start with #. */
void prof_note_comments(struct prof_noted_text *to, size_t len);
void prof_noted_append(struct prof_noted_text *to, const char *text, size_t len,
		       const struct prof_noted_line *lines, size_t count);
void prof_noted_free(struct prof_noted_text *noted);

static inline bool prof_line_has_time(const struct prof_noted_line *line)
{
	return line->role < PROF_LINE_DESCRIPTION;
}

static inline bool prof_line_is_span(const struct prof_noted_line *line)
{
	return line->role <= PROF_LINE_LEAVE;
}

static inline bool prof_line_is_sample(const struct prof_noted_line *line)
{
	return line->role == PROF_LINE_SAMPLE || line->role == PROF_LINE_SWITCH_SAMPLE;
}

static inline bool prof_line_is_switch(const struct prof_noted_line *line)
{
	return line->role >= PROF_LINE_SWITCH_MARK && prof_line_has_time(line);
}
#endif
