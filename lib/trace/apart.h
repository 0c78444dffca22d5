/* Makes equal thread ids in two inputs two threads, for sinks that go by ids: a pid that an earlier
 * input has used is replaced. The parts of one input keep theirs. A second copy of a trace gets new
 * ids for its flows too. */
#ifndef PROF_TRACE_APART_H
#define PROF_TRACE_APART_H
#include "record/sink.h"

enum prof_apart {
	PROF_APART_UNNAMED,    /* changes nothing but pids */
	PROF_APART_NAME_MOVED, /* a process with a new pid says in its name where it came from */
	PROF_APART_NAME_ALL,   /* so does each, among several inputs */
};

struct prof_sink *prof_inputs_apart_new(enum prof_apart naming, struct prof_sink *next);
#endif
