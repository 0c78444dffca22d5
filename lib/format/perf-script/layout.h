/* Tells the kinds of line apart. That takes knowing which fields were asked for, which the first
 * sample shows. */
#ifndef PROF_FORMAT_PERF_SCRIPT_LAYOUT_H
#define PROF_FORMAT_PERF_SCRIPT_LAYOUT_H
#include "format/perf-script/header.h"
#include "record/frame.h"

#define PROF_SCRIPT_MOST_CLOCKS 8

struct prof_script_clock {
	const struct prof_name *event;
	int64_t frequency; /* if that is printed in place of the period; else 0 */
};

struct prof_script_layout {
	bool has_headers; /* otherwise blank lines part the call chains */
	bool has_time, has_event, has_tid;
	bool has_chains; /* frames have lines of their own */
	bool has_modules;
	struct prof_text first_event;
	/* What an event's name does not show: see format/perf-script/clocks.h. */
	struct prof_script_clock clocks[PROF_SCRIPT_MOST_CLOCKS];
	size_t clock_count;
};

enum prof_script_line {
	PROF_SCRIPT_BLANK,
	PROF_SCRIPT_COMMENT,
	PROF_SCRIPT_HEADER,
	PROF_SCRIPT_SIDE_BAND,
	PROF_SCRIPT_FRAME,
	PROF_SCRIPT_EXTRA, /* registers, branches, source code: no part of the cost */
	PROF_SCRIPT_MALFORMED,
};

enum prof_script_guess {
	PROF_SCRIPT_FOREIGN,
	PROF_SCRIPT_UNDECIDED, /* so far no sample */
	PROF_SCRIPT_EMPTY,     /* so far no sample, but it is perf's text */
	PROF_SCRIPT_FOUND,
};

/* Finds the layout from the start of the text, into which first_event then points. */
enum prof_script_guess prof_script_layout_find(struct prof_text text, bool ended,
					       struct prof_script_layout *layout);
/* The line comes without its LF. *header is set for a header and for side band. */
enum prof_script_line prof_script_classify(const struct prof_script_layout *layout,
					   struct prof_text line,
					   struct prof_script_header *header);
/* A thread's name may start with "#" too, which a frame on the next line shows. Sets *header. */
bool prof_script_comment_is_header(const struct prof_script_layout *layout, struct prof_text line,
				   struct prof_text next, struct prof_script_header *header);
/* True for a line of -F +srcline, which belongs to the frame above it. */
bool prof_script_is_source(struct prof_text line);
#endif
