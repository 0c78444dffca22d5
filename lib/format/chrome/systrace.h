/* The kernel's events, which a trace may hold as ftrace's text in one string. */
#ifndef PROF_FORMAT_CHROME_SYSTRACE_H
#define PROF_FORMAT_CHROME_SYSTRACE_H
#include "base/json.h"
#include "format/chrome/trace.h"

/* For the value of systemTraceEvents. Returns 1 if it was such text, and has been read to its end
 * or to that of the input; 0 if it is anything else, and is still to be read; or -1. */
int prof_chrome_read_systrace(struct prof_chrome_trace *trace, struct prof_json *json,
			      struct prof_error *err);
/* Gives its events to the timeline, which has not been started. */
int prof_chrome_add_systrace(struct prof_chrome_trace *trace, struct prof_error *err);
#endif
