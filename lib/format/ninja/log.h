/* What a log says of each output: its last line, and the build that wrote it. Zeroed is empty. */
#ifndef PROF_FORMAT_NINJA_LOG_H
#define PROF_FORMAT_NINJA_LOG_H
#include "record/sink.h"

struct prof_ninja_step {
	const struct prof_name *output;
	uint64_t command;    /* its hash */
	uint32_t start, end; /* milliseconds since its build began */
	uint32_t build;	     /* from 1 */
};

struct prof_ninja_log {
	struct prof_ninja_step *steps;
	size_t count, capacity;
	uint32_t *by_output; /* by the name's id: 1 + the index of its step */
	size_t output_capacity;
	struct prof_ninja_step last;

	bool has_repeats;
	bool is_rewritten; /* build 1 stands for all that ninja knew when it wrote the log anew */
};

int prof_ninja_log_add(struct prof_ninja_log *log, struct prof_ninja_step step,
		       struct prof_error *err);
/* For when all lines have been added. */
void prof_ninja_log_end(struct prof_ninja_log *log);
/* Puts a span for each command, and leaves the steps in another order. */
int prof_ninja_log_put(struct prof_ninja_log *log, struct prof_sink *sink, struct prof_error *err);
void prof_ninja_log_free(struct prof_ninja_log *log);
#endif
