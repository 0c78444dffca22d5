/* Makes records of the kernel's events. They wait here until the input ends, since only then is it
 * known which process a thread is in.
 *
 *	struct prof_kernel kernel = { .file = in->name };
 *	... fill a batch, and prof_kernel_take(&kernel, &batch, err) ...
 *	prof_kernel_add_to(&kernel, &timeline, err);
 *	prof_timeline_finish(&timeline, err);
 *	prof_kernel_put_rest(&kernel, &timeline, err);
 *	prof_kernel_free(&kernel);
 *
 * Without events, each of these does nothing. */
#ifndef PROF_FORMAT_FTRACE_KERNEL_H
#define PROF_FORMAT_FTRACE_KERNEL_H
#include "format/ftrace/tasks.h"
#include "trace/timeline.h"

/* Zeroed but for the first group of members, of which only the file is needed. */
struct prof_kernel {
	const char *file;
	bool pairs_async;
	int64_t shift;	   /* added to every time; to be set before prof_kernel_add_to */
	const char *attrs; /* spelled out, for every record; or NULL */

	uint64_t unread; /* the sum of the batches' */
	uint64_t losses; /* places where events are missing: add any that are not among them */

	int64_t clock_offset;
	struct prof_sorter events;
	struct prof_kernel_tasks tasks;
};

/* Takes batches in the input's order, and clears them. */
int prof_kernel_take(struct prof_kernel *kernel, struct prof_kernel_batch *batch,
		     struct prof_error *err);
/* Says which process a thread is in, and its name unless that is empty. This outranks what events
 * say. A thread is put only if it has events. */
void prof_kernel_describe(struct prof_kernel *kernel, uint32_t tid, uint32_t pid,
			  struct prof_text name);
/* Adds the spans and marks, before the timeline is started. Take no more. */
int prof_kernel_add_to(struct prof_kernel *kernel, struct prof_timeline *timeline,
		       struct prof_error *err);
/* Puts the counters, the samples of `sched` and the warnings into the timeline's sink. The first
 * metric is the default, so let this follow all that is more particular. */
int prof_kernel_put_rest(struct prof_kernel *kernel, const struct prof_timeline *timeline,
			 struct prof_error *err);
void prof_kernel_free(struct prof_kernel *kernel);
#endif
