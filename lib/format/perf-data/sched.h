/* The scheduler's events in a recording: its samples, and the records of --switch-events. */
#ifndef PROF_FORMAT_PERF_DATA_SCHED_H
#define PROF_FORMAT_PERF_DATA_SCHED_H
#include "format/perf-data/sample.h"
#include "format/perf-data/tasks.h"

/* For format/perf-sched.h. */
struct prof_perf_sched prof_perf_sched_of(struct prof_perf_tasks *tasks);
/* What the sample is of, and if that concerns the scheduler, its fields. */
int prof_perf_sched_read_sample(struct prof_perf_header *header,
				const struct prof_perf_sample *sample,
				struct prof_perf_sched_fields *fields, struct prof_error *err);
/* For PERF_RECORD_SWITCH and PERF_RECORD_SWITCH_CPU_WIDE. */
int prof_perf_sched_put_record(struct prof_perf_sched *sched, struct prof_sink *sink,
			       const struct prof_perf_events *events,
			       const struct prof_perf_record *record, struct prof_error *err);
#endif
