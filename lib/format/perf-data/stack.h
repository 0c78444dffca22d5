/* Turns a sample's call chain, or its copy of the stack, into frames. */
#ifndef PROF_FORMAT_PERF_DATA_STACK_H
#define PROF_FORMAT_PERF_DATA_STACK_H
#include <sys/utsname.h>

#include "format/perf-data/sample.h"
#include "format/perf-data/tasks.h"
#include "symbol/chain.h"

struct prof_perf_stacks {
	const struct prof_perf_header *header;
	struct prof_perf_tasks *tasks;
	struct prof_sink *sink; /* for `mapping` metas; the owner sets it */
	bool only_leaves;	/* the owner may set it */
	struct prof_region nowhere;
	struct utsname host;
	struct prof_chain chain;
	uint64_t too_deep; /* samples whose copy of the stack ended before their root */
};

int prof_perf_stacks_init(struct prof_perf_stacks *stacks, const struct prof_perf_header *header,
			  struct prof_perf_tasks *tasks, struct prof_error *err);
/* Sets the record's stack, which lasts until the next call. */
int prof_perf_stack(struct prof_perf_stacks *stacks, const struct prof_perf_sample *sample,
		    struct prof_record *rec, struct prof_error *err);
#endif
