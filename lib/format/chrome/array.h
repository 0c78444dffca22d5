/* Reads the array of events. */
#ifndef PROF_FORMAT_CHROME_ARRAY_H
#define PROF_FORMAT_CHROME_ARRAY_H
#include "base/input.h"
#include "format/chrome/trace.h"

enum prof_chrome_ending {
	PROF_CHROME_CLOSED,
	PROF_CHROME_LEFT_OPEN, /* the input ends between events */
	PROF_CHROME_CUT,       /* it ends inside one */
};

/* Reads from just after the opening bracket to just after the closing one. Returns the ending, or
 * -1. */
int prof_chrome_read_array(struct prof_input *in, struct prof_chrome_trace *trace,
			   struct prof_error *err);
#endif
