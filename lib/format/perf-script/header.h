/* The line that starts a sample. `perf script -F` can leave out any of its fields:
 *
 *   COMM PID/TID [CPU] MISC DATE TIME: PERIOD EVENT: DETAIL ADDRESS SYMBOL (MODULE)
 */
#ifndef PROF_FORMAT_PERF_SCRIPT_HEADER_H
#define PROF_FORMAT_PERF_SCRIPT_HEADER_H
#include "base/text.h"

/* What is absent is empty. Numbers are digits, but may be too large. */
struct prof_script_header {
	struct prof_text who; /* comm, pid and tid as they were printed */
	struct prof_text comm, pid, tid, cpu, time, period, event;
	struct prof_text detail;    /* a tracepoint's fields */
	struct prof_text frame;	    /* from the address on, in a sample without a call chain */
	struct prof_text side_band; /* "PERF_RECORD_..." in a line that is no sample */
};

/* Reads a line that has a time. False if it has none. */
bool prof_script_header_timed(struct prof_text line, struct prof_script_header *header);
/* Reads a line that has no time. Any text passes for a command's name. */
void prof_script_header_untimed(struct prof_text line, struct prof_script_header *header);
#endif
