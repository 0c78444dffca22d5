/* Writes the scheduler's events, and the samples of `sched`, as the kernel's own: Perfetto makes
 * its CPU tracks and thread states of those. A switch is made of two threads' records, so all wait
 * until the end. Set `events` and zero the rest. */
#ifndef PROF_FORMAT_PERFETTO_EMIT_SCHED_H
#define PROF_FORMAT_PERFETTO_EMIT_SCHED_H
#include "base/sorter.h"
#include "format/perfetto/emit-events.h"

#define PROF_PFTRACE_CPUS 1024 /* Perfetto refuses a trace with more */

struct prof_pftrace_sched {
	struct prof_pftrace_events *events;

	const struct prof_metric *metric;
	uint32_t users[PROF_PFTRACE_CPUS]; /* the index plus one of the input that has the CPU */
	struct prof_map tids;		   /* as written, by input and the id of the name */
	struct prof_sorter sorter;
};

/* Shows it a timed mark or sample of the input with this index. Returns 1 if there is nothing else
 * to write for that, 0, or -1. */
int prof_pftrace_sched_add(struct prof_pftrace_sched *sched, const struct prof_record *rec,
			   uint32_t input, struct prof_error *err);
int prof_pftrace_sched_finish(struct prof_pftrace_sched *sched, struct prof_error *err);
void prof_pftrace_sched_free(struct prof_pftrace_sched *sched);
#endif
