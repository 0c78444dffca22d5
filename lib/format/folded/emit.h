/* Writes folded stacks: one line per distinct stack, in order, with its sum. */
#ifndef PROF_FORMAT_FOLDED_EMIT_H
#define PROF_FORMAT_FOLDED_EMIT_H
#include "analysis/grouping.h"
#include "base/output.h"
#include "record/sink.h"

struct prof_folded_options {
	const char *metric;	       /* or NULL */
	struct prof_grouping grouping; /* by function or name */
	bool per_thread;	       /* the thread's name becomes the root frame */
};

struct prof_sink *prof_folded_new(const struct prof_folded_options *options,
				  struct prof_output *out);
/* With the default options. */
struct prof_sink *prof_folded_writer_new(struct prof_output *out);
#endif
