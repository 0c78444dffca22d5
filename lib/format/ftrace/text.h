/* Reads ftrace's text, on several threads. */
#ifndef PROF_FORMAT_FTRACE_TEXT_H
#define PROF_FORMAT_FTRACE_TEXT_H
#include "base/input.h"
#include "format/ftrace/kernel.h"

#define PROF_FTRACE_NO_GRAPH "the calls of the tracer function_graph are not read"

/* Zeroed but for the kernel's first members, `wants` and `where`. */
struct prof_ftrace {
	struct prof_kernel kernel;
	unsigned wants;
	const char *where; /* goes before "line" in a warning, or is NULL */
	uint64_t lines, events;
	uint64_t malformed; /* lines, which are skipped */
	struct prof_error first_fault;
	bool is_cut;
};

/* Reads all the rest of the input. */
int prof_ftrace_read(struct prof_ftrace *ftrace, struct prof_input *in, struct prof_error *err);
/* The same for the part of an input that `read` gives. */
int prof_ftrace_read_part(struct prof_ftrace *ftrace, prof_reader *read, void *context,
			  bool is_zlib, struct prof_error *err);
/* As prof_kernel_put_rest, with the text's own warnings. */
int prof_ftrace_put_rest(struct prof_ftrace *ftrace, const struct prof_timeline *timeline,
			 struct prof_error *err);
#endif
