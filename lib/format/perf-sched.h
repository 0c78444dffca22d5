/* The scheduler's events in a perf recording, alike for perf.data and for `perf script` text. A
 * sample that was taken at a switch gets the attr of trace/sched.h, and all else becomes marks. */
#ifndef PROF_FORMAT_PERF_SCHED_H
#define PROF_FORMAT_PERF_SCHED_H
#include "format/sched-text.h"
#include "record/sink.h"
#include "trace/sched.h"

/* What a sample is of. */
enum prof_perf_topic {
	PROF_PERF_OTHER,
	PROF_PERF_CONTEXT_SWITCH, /* or a switch whose fields are missing */
	PROF_PERF_SCHED_SWITCH,
	PROF_PERF_SCHED_WAKE,
};

/* The sampled thread is dead, or is not printed. */
#define PROF_PERF_NO_TID (-1)
#define PROF_PERF_NO_CPU (-1)

/* What a sample or record says besides its time, thread and stack. */
struct prof_perf_sched_fields {
	enum prof_perf_topic topic;
	int64_t tid, cpu;
	struct prof_sched_switch tasks; /* a woken thread is `next` */
	bool in_interrupt;
};

/* One for each thread that decodes. Set the first two, and zero the rest. */
struct prof_perf_sched {
	void *context;
	/* The thread that a tracepoint's fields name; NULL if memory ran out. */
	const struct prof_thread *(*thread_of)(void *context, const struct prof_sched_task *task);

	const struct prof_frame *marks[PROF_SCHED_KIND_COUNT];
	struct prof_buf attrs;
};

/* Marks cost nothing, and here there are no spans for them to lengthen. So a chain that only sums
 * can do without them. Ask the decoder's own sink, not a fork. */
static inline bool prof_perf_needs_marks(const struct prof_sink *sink)
{
	return !(sink->allows & PROF_ALLOW_THREADS_APART) ||
	       sink->wants & (PROF_WANT_ATTRS | PROF_WANT_EVENT_ATTRS);
}

/* Starts the attrs of a sample or mark afresh, with its processor if that is known. */
static inline void prof_perf_start_attrs(struct prof_buf *attrs, int64_t cpu)
{
	attrs->len = 0;
	if (cpu == PROF_PERF_NO_CPU)
		return;
	prof_buf_puts(attrs, "cpu:=");
	prof_buf_put_int(attrs, cpu);
}

enum prof_perf_topic prof_perf_topic_of(struct prof_text event);
/* Appends to the attrs of a sample, which has its stack. */
void prof_perf_sched_add_attr(struct prof_buf *attrs, const struct prof_record *sample,
			      const struct prof_perf_sched_fields *fields);
/* Puts the marks that follow that sample. */
int prof_perf_sched_put_marks(struct prof_perf_sched *self, struct prof_sink *sink,
			      const struct prof_record *sample,
			      const struct prof_perf_sched_fields *fields, struct prof_error *err);
/* Puts the mark of a record of --switch-events, of which `where` has the time and the thread. */
int prof_perf_sched_put_switch(struct prof_perf_sched *self, struct prof_sink *sink,
			       const struct prof_record *where,
			       const struct prof_perf_sched_fields *fields,
			       enum prof_sched_kind kind, struct prof_error *err);
#endif
