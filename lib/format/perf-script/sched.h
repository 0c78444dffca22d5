/* The scheduler's events in the text: a tracepoint's fields, and the lines of --show-switch-events.
 */
#ifndef PROF_FORMAT_PERF_SCRIPT_SCHED_H
#define PROF_FORMAT_PERF_SCRIPT_SCHED_H
#include "base/map.h"
#include "format/perf-sched.h"
#include "format/perf-script/header.h"

/* One for each reader. Zeroed is empty. */
struct prof_script_sched {
	struct prof_perf_sched_fields fields; /* of the sample being read */
	struct prof_perf_sched marks;
	struct prof_map by_tid;
};

/* Takes the fields of a sample whose event has this topic. They point into its line. */
void prof_script_sched_open(struct prof_script_sched *self, enum prof_perf_topic topic,
			    const struct prof_script_header *header);
/* Puts that sample, with its attrs in a buffer to add to, and the marks that follow from it. */
int prof_script_sched_put_sample(struct prof_script_sched *self, struct prof_sink *sink,
				 struct prof_record *sample, struct prof_buf *attrs,
				 struct prof_error *err);

bool prof_script_is_switch(const struct prof_script_header *header);
/* For such a line, of which `where` has the thread. */
int prof_script_sched_put_switch(struct prof_script_sched *self, struct prof_sink *sink,
				 const struct prof_script_header *header, struct prof_record *where,
				 struct prof_error *err);
void prof_script_sched_free(struct prof_script_sched *self);
#endif
