/* A line of ftrace's text:  COMM-TID (TGID) [CPU] FLAGS SECONDS: EVENT: TEXT */
#ifndef PROF_FORMAT_FTRACE_LINE_H
#define PROF_FORMAT_FTRACE_LINE_H
#include "format/ftrace/events.h"

struct prof_ftrace_line {
	struct prof_text comm, flags; /* the flags may be empty */
	uint32_t tid, pid;	      /* the pid may be unknown */
	uint16_t cpu;
	int64_t time;
	struct prof_text event, text;
};

enum prof_ftrace_line_kind {
	PROF_FTRACE_EVENT,
	PROF_FTRACE_TICKS,   /* an event, but its clock is no time */
	PROF_FTRACE_NOTHING, /* a blank line, a comment or a heading */
	PROF_FTRACE_LOSS,    /* events are missing before the next; this sets only `cpu` */
	PROF_FTRACE_OVERRUN, /* a heading which says that the oldest events were overwritten */
	PROF_FTRACE_OTHER,
};

/* For both, the text needs padding behind it. */
bool prof_is_ftrace_text(struct prof_text start);
enum prof_ftrace_line_kind prof_ftrace_read_line(struct prof_text text,
						 struct prof_ftrace_line *line);
#endif
