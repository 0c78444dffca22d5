/* The fields of a sample record. */
#ifndef PROF_FORMAT_PERF_DATA_SAMPLE_H
#define PROF_FORMAT_PERF_DATA_SAMPLE_H
#include "format/perf-data/events.h"

/* What the event's sample_type leaves out is zero or empty. */
struct prof_perf_sample {
	const struct perf_event_attr *attr;
	unsigned mode; /* PERF_RECORD_MISC_KERNEL, say */
	int32_t pid, tid;
	uint32_t cpu;
	uint64_t address, time, period;
	struct prof_text counters; /* see prof_perf_take_counter */
	struct prof_text chain;	   /* 64-bit addresses, leaf first */
	struct prof_text raw;	   /* a tracepoint's fields */

	/* For --call-graph dwarf. */
	uint64_t abi;
	struct prof_text registers, stack;
	bool stack_is_cut; /* more of it was in use than could be copied */
};

/* The event must be prepared. */
int prof_perf_sample_parse(struct prof_perf_sample *sample, const struct prof_perf_event *event,
			   const struct prof_perf_record *record, struct prof_error *err);
/* A record of --switch-events ends in a few of a sample's fields. */
int prof_perf_switch_parse(struct prof_perf_sample *sample, const struct prof_perf_event *event,
			   const struct prof_perf_record *record, struct prof_error *err);
/* Takes one event's running total off a sample's `counters`. Its id is 0 if not recorded. */
void prof_perf_take_counter(struct prof_perf_fields *counters, uint64_t read_format, uint64_t *id,
			    uint64_t *total);
#endif
