/* The one form of the scheduler's events: see prof-stream(5). Each is a mark on the thread that it
 * befalls, so a switch from one thread to another is two marks. The idle task gets none.
 *
 *	struct prof_sched sched = { .kind = prof_sched_kind_of_state(letters), .state = letters };
 *	prof_attrs_add_sched(&attrs, &sched);
 *	... a point with those attrs and the frame prof_sched_frame(sched.kind) ... */
#ifndef PROF_TRACE_SCHED_H
#define PROF_TRACE_SCHED_H
#include "record/attrs.h"
#include "record/record.h"

enum prof_sched_kind {
	PROF_SCHED_BLOCKED,   /* leaves the processor to wait for something */
	PROF_SCHED_PREEMPTED, /* leaves it, though it could run on */
	PROF_SCHED_EXITED,    /* leaves it for good */
	PROF_SCHED_LEAVING, /* a sample of the stack at which it leaves; the next event says why */
	PROF_SCHED_WOKEN,
	PROF_SCHED_RUNNING,
	PROF_SCHED_UNKNOWN, /* its events from here to the next are missing */
	PROF_SCHED_KIND_COUNT,
};

struct prof_sched {
	enum prof_sched_kind kind;
	/* Each may be empty. */
	struct prof_text state; /* the kernel's letters; written only for a blocked thread */
	struct prof_text by;	/* who woke it: that thread's `column` */
};

static inline bool prof_sched_leaves(enum prof_sched_kind kind)
{
	return kind <= PROF_SCHED_LEAVING;
}

/* Equal for the events of one thread, within one input or a stream of several. */
static inline uint64_t prof_sched_key(const struct prof_record *rec)
{
	return (uint64_t)(rec->input ? rec->input->id + 1 : 0) << 32 | rec->thread->tid->id;
}

/* Why a thread left, from the letters that Linux prints for its state: "S", "D|K", "R+". */
enum prof_sched_kind prof_sched_kind_of_state(struct prof_text letters);
/* The name of the kind's marks. This looks it up: keep the result. */
const struct prof_frame *prof_sched_frame(enum prof_sched_kind kind);
/* Appends to a buffer that holds nothing but attrs, after those of the source such as cpu:=N. */
void prof_attrs_add_sched(struct prof_buf *attrs, const struct prof_sched *sched);

/* False if the record is no such event. The texts point into its attrs, escapes and all. */
bool prof_sched_of(const struct prof_record *rec, struct prof_sched *sched);
#endif
