#ifndef PROF_FORMAT_CALLGRIND_EMIT_H
#define PROF_FORMAT_CALLGRIND_EMIT_H
#include "base/output.h"
#include "record/sink.h"

struct prof_callgrind_options {
	const char *metric; /* the only one to write, or NULL for all */
	bool per_thread;
};

struct prof_sink *prof_callgrind_writer_new(struct prof_output *out,
					    const struct prof_callgrind_options *options);
#endif
