/* A trace while it is decoded: the timeline of its events, and what goes around that. */
#ifndef PROF_FORMAT_CHROME_TRACE_H
#define PROF_FORMAT_CHROME_TRACE_H
#include "format/chrome/convert.h"
#include "format/ftrace/text.h"

struct prof_chrome_trace {
	struct prof_timeline timeline;
	bool pairs_async; /* to be set before the first event */
	bool is_whole;	  /* the file was; to be set before the replay */
	const char *file;
	struct prof_chrome_tally tally;
	struct prof_chrome_flow_events *flow_events; /* to be set before the first event */
	struct prof_buf samples, stack_frames;	     /* the JSON of these members of the object */
	struct prof_ftrace systrace;
};

void prof_chrome_trace_init(struct prof_chrome_trace *trace, const char *file,
			    struct prof_sink *sink);
/* Puts the records of all that was collected. */
int prof_chrome_trace_replay(struct prof_chrome_trace *trace, struct prof_error *err);
void prof_chrome_trace_free(struct prof_chrome_trace *trace);
#endif
