/* A trace as it is being read, and the steps that take its packets in their order. */
#ifndef PROF_FORMAT_PERFETTO_TRACE_H
#define PROF_FORMAT_PERFETTO_TRACE_H
#include "format/perfetto/flows.h"
#include "format/perfetto/repeats.h"
#include "format/perfetto/stacks.h"

/* Packets of later kinds are counted together. */
#define PROF_PERFETTO_KINDS 2000

/* What is wrong with a trace, counted for its warnings. */
enum prof_perfetto_flaw {
	FLAW_MALFORMED,
	FLAW_GAP,
	FLAW_NO_STATE,
	FLAW_NO_TIME,
	FLAW_NO_NAME,
	FLAW_NO_STACK,
	FLAW_NO_NUMBER,
	FLAW_OTHER_MACHINE,
	FLAW_HEAP_DUMP,
	FLAW_COUNT,
};

/* A time that may not be convertible yet. */
struct prof_perfetto_time {
	struct prof_perfetto_clock *clock; /* NULL for the trace's own */
	uint64_t value;
	bool is_known;
	bool is_raw; /* in the clock's unit, which no snapshot has told yet */
};

struct prof_perfetto_trace {
	/* Set by prof_perfetto_trace_init. */
	const char *file;
	struct prof_sink *sink;
	bool wants_attrs, wants_readings, pairs_async;
	const struct prof_frame *unnamed;

	/* The packet that is being taken. */
	const struct prof_perfetto_packet *packet;
	const struct prof_perfetto_field *fields, *fields_end;
	struct prof_perfetto_sequence *sequence;
	struct prof_perfetto_time time;

	struct prof_map sequences;
	struct prof_perfetto_clocks clocks;
	struct prof_perfetto_tracks tracks;
	struct prof_perfetto_flows flows;
	struct prof_perfetto_repeats repeats;
	struct prof_perfetto_stacks stacks;
	struct prof_kernel kernel;
	struct prof_timeline timeline;
	struct prof_buf attrs, json, scratch;

	/* The events that wait for a descriptor or a snapshot. */
	struct prof_store store;
	struct prof_tape waiting;
	uint64_t waiting_count;
	bool has_thread_slices, has_times;

	struct prof_sorter samples;
	struct prof_set samplings, heap_keys;
	struct prof_perfetto_heap_totals *heap;
	size_t heap_capacity;

	uint64_t packet_count, first_malformed, lost_samples, discarded_chunks;
	uint64_t flaws[FLAW_COUNT];
	uint64_t unread[PROF_PERFETTO_KINDS], unread_arguments;
};

/* The trace must be zeroed, and stay where it is. */
void prof_perfetto_trace_init(struct prof_perfetto_trace *trace, const char *file,
			      struct prof_sink *sink, bool pairs_async);
/* `offset` is that of the packets' block in the input. */
int prof_perfetto_take_packets(struct prof_perfetto_trace *trace,
			       const struct prof_perfetto_packets *packets, uint64_t offset,
			       struct prof_error *err);
/* Puts all the records. */
int prof_perfetto_trace_finish(struct prof_perfetto_trace *trace, struct prof_error *err);
void prof_perfetto_trace_free(struct prof_perfetto_trace *trace);

/* Those that take a part of the current packet return 1 if that is malformed. */

/* place.c: gives the interval its time and its track's thread, now or at the end, and adds it to
 * the timeline. Until then, its end is its length. An aside is a counter's value, with the sum of
 * its values as the second reading; it has a frame only if its track does not describe it. */
int prof_perfetto_place(struct prof_perfetto_trace *trace, struct prof_perfetto_track *track,
			struct prof_interval *interval, struct prof_error *err);
int prof_perfetto_place_waiting(struct prof_perfetto_trace *trace, struct prof_error *err);
int prof_perfetto_put_counters(struct prof_perfetto_trace *trace, struct prof_error *err);
/* For the end of the input. False if it cannot be known. */
bool prof_perfetto_final_time(struct prof_perfetto_trace *trace, struct prof_perfetto_time time,
			      struct prof_num *final);

/* samples.c */
int prof_perfetto_take_perf_sample(struct prof_perfetto_trace *trace, struct prof_text message,
				   struct prof_error *err);
int prof_perfetto_take_streaming_profile(struct prof_perfetto_trace *trace,
					 struct prof_text message, struct prof_error *err);
int prof_perfetto_put_samples(struct prof_perfetto_trace *trace, struct prof_error *err);

/* charts.c */
int prof_perfetto_put_charts(struct prof_perfetto_trace *trace, struct prof_error *err);

/* heap.c */
int prof_perfetto_take_heap_profile(struct prof_perfetto_trace *trace, struct prof_text message);
void prof_perfetto_end_heap_dump(struct prof_perfetto_trace *trace,
				 struct prof_perfetto_sequence *sequence);
int prof_perfetto_put_heap(struct prof_perfetto_trace *trace, struct prof_error *err);

/* findings.c: the warnings, and the counts of what was passed over. */
int prof_perfetto_put_findings(struct prof_perfetto_trace *trace, struct prof_error *err);

/* The time of Chromium's older events, which count from their ThreadDescriptor. */
static inline struct prof_perfetto_time prof_perfetto_monotonic(struct prof_perfetto_trace *trace,
								uint64_t time)
{
	return (struct prof_perfetto_time){
		prof_perfetto_clock(&trace->clocks, 0, BUILTIN_MONOTONIC), time, true, false
	};
}
#endif
