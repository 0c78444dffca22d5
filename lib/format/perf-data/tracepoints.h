/* The scheduler's tracepoints. Their fields move between kernels, and the bits of a thread's state
 * change their meaning, so both are read from the descriptions that perf copies from tracefs. */
#ifndef PROF_FORMAT_PERF_DATA_TRACEPOINTS_H
#define PROF_FORMAT_PERF_DATA_TRACEPOINTS_H
#include "format/perf-sched.h"

#define PROF_PERF_MOST_STATES 16

struct prof_perf_raw_field {
	uint16_t offset, size; /* a size of 0 if there is no such field */
};

struct prof_perf_tracepoint {
	enum prof_perf_topic topic; /* PROF_PERF_OTHER unless it is described */
	uint64_t id;
	struct prof_perf_raw_field flags, tid, prev_comm, prev_tid, state, next_comm, next_tid;
};

/* Zeroed is empty. */
struct prof_perf_tracepoints {
	struct prof_perf_tracepoint list[4];
	struct {
		uint64_t bit;
		char letter;
	} states[PROF_PERF_MOST_STATES];
	size_t state_count;
	char letters[2 * PROF_PERF_MOST_STATES];
};

/* Takes what it can use of a recording's tracing data. */
void prof_perf_tracepoints_describe(struct prof_perf_tracepoints *self, struct prof_text data);
/* Fills in the topic and its fields, if the tracepoint with this id is one of the scheduler's. They
 * last until the next call. */
int prof_perf_tracepoints_read(struct prof_perf_tracepoints *self, uint64_t id,
			       struct prof_text raw, struct prof_perf_sched_fields *fields,
			       struct prof_error *err);
#endif
