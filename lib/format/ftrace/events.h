/* The Linux kernel's trace events, as ftrace's text and Perfetto's bundles both give them. */
#ifndef PROF_FORMAT_FTRACE_EVENTS_H
#define PROF_FORMAT_FTRACE_EVENTS_H
#include "base/sorter.h"
#include "record/frame.h"

/* For a pid or tid that the source leaves out. */
#define PROF_KERNEL_UNKNOWN UINT32_MAX
/* Linux can be built for 8192. */
#define PROF_KERNEL_MAX_CPUS 65536

enum prof_kernel_kind {
	PROF_KERNEL_BEGIN,
	PROF_KERNEL_END,
	PROF_KERNEL_ASYNC_BEGIN,
	PROF_KERNEL_ASYNC_END,
	PROF_KERNEL_COUNTER,
	PROF_KERNEL_POINT,
	PROF_KERNEL_SWITCH,
	PROF_KERNEL_WAKE,
	PROF_KERNEL_LOSS, /* events of this CPU are missing, up to this time */
	PROF_KERNEL_STOP, /* never added: each CPU's last event, at the latest time of all */
};

struct prof_kernel_event {
	enum prof_kernel_kind kind;
	int64_t time;
	uint16_t cpu;
	bool in_interrupt;
	uint32_t tid; /* the thread that was running; if unknown, the CPU's last switch tells */
	/* The thread that runs next or is woken; else the process that a mark names, or 0. */
	uint32_t subject;
	const struct prof_name *name;  /* of the event, or of the thread that is its subject */
	const struct prof_name *comm;  /* a switch's name for the thread that leaves, or NULL */
	const struct prof_name *state; /* that thread's, in letters */
	const struct prof_name *track; /* of an asynchronous mark, or NULL */
	struct prof_num value;	       /* a counter's; an asynchronous mark's cookie */
	struct prof_text attrs;	       /* of a point */
};

/* What the source says of a thread besides its events. */
struct prof_kernel_sighting {
	uint32_t tid, pid;
	const struct prof_name *name; /* or NULL */
};

/* A stretch of an input's events, which any thread can collect. Zeroed is empty. */
struct prof_kernel_batch {
	struct prof_sort_batch events;
	struct prof_kernel_sighting *sightings;
	size_t sighting_count, sighting_capacity;
	uint64_t unread; /* events of kinds that are passed over */
	/* To be added to all times, or 0. An input's first holds throughout, as the readings that
	 * give it waver, and would put events out of order. */
	int64_t clock_offset;
	struct prof_buf attrs;
};

void prof_kernel_batch_add(struct prof_kernel_batch *batch, const struct prof_kernel_event *event);
/* Adds what was written to trace_marker, if it is one of atrace's marks. `event` says when, where
 * and by whom, and is used up either way. */
bool prof_kernel_batch_mark(struct prof_kernel_batch *batch, struct prof_kernel_event *event,
			    struct prof_text text);
/* Optional: does on this thread what taking the batch would have to. */
static inline void prof_kernel_batch_sort(struct prof_kernel_batch *batch)
{
	prof_sort_batch_sort(&batch->events);
}
void prof_kernel_batch_free(struct prof_kernel_batch *batch);

/* The letters for the number that the kernel records as a thread's state. */
const struct prof_name *prof_kernel_state(uint64_t bits);

/* What a CPU has been running since its last switch. */
struct prof_kernel_cpu {
	bool is_known;
	uint32_t tid;
	int64_t since;
	const struct prof_name *comm;
};

/* Calls `visit` on each event that the sorter has taken, in time order, until it fails. `cpu` is as
 * it was before the event. */
typedef int prof_kernel_visitor(void *context, const struct prof_kernel_event *event,
				const struct prof_kernel_cpu *cpu, struct prof_error *err);
int prof_kernel_events_read(const struct prof_sorter *sorter, int64_t shift,
			    prof_kernel_visitor *visit, void *context, struct prof_error *err);
#endif
