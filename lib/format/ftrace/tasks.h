/* The threads that the kernel's events speak of, by tid. Zeroed is empty. */
#ifndef PROF_FORMAT_FTRACE_TASKS_H
#define PROF_FORMAT_FTRACE_TASKS_H
#include "format/ftrace/events.h"
#include "record/thread.h"

/* How far a source of pids or names is trusted. Of equal ones, the last holds. */
enum prof_kernel_trust {
	PROF_KERNEL_UNTOLD,
	PROF_KERNEL_HEARSAY,  /* a mark's pid may be a container's; a line's name is from a cache */
	PROF_KERNEL_RECORDED, /* a line's pid; the scheduler's name */
	PROF_KERNEL_DESCRIBED,
};

struct prof_kernel_task {
	uint32_t tid, pid;
	const struct prof_name *name;
	enum prof_kernel_trust pid_trust, name_trust;
	const struct prof_thread *thread; /* made when it is first asked for */

	/* For format/ftrace/spans.c. */
	int64_t last_time;
	bool was_woken;
	struct prof_kernel_begin {
		const struct prof_name *name;
		uint64_t number; /* among all begins */
	} * open, *broken;
	size_t depth, capacity, broken_count, next_broken;
};

struct prof_kernel_tasks {
	struct prof_map by_tid;
	struct prof_kernel_task **all; /* in the order in which they appeared */
	size_t count, capacity;
	struct prof_arena arena;
};

struct prof_kernel_task *prof_kernel_task_add(struct prof_kernel_tasks *tasks, uint32_t tid);

/* Made if need be; NULL if memory ran out. */
static inline struct prof_kernel_task *prof_kernel_task(struct prof_kernel_tasks *tasks,
							uint32_t tid)
{
	struct prof_kernel_task *task = prof_map_get_pointer(&tasks->by_tid, tid);
	return task ? task : prof_kernel_task_add(tasks, tid);
}

/* Each accepts a NULL task. The first ignores a pid of 0 or unknown, the second a NULL name. */
void prof_kernel_task_set_pid(struct prof_kernel_task *task, uint32_t pid,
			      enum prof_kernel_trust trust);
void prof_kernel_task_set_name(struct prof_kernel_task *task, const struct prof_name *name,
			       enum prof_kernel_trust trust);
/* For when all has been told. */
void prof_kernel_tasks_settle(struct prof_kernel_tasks *tasks);
const struct prof_thread *prof_kernel_task_thread(struct prof_kernel_task *task);
/* The thread column for what belongs to a process as a whole. */
const struct prof_thread *prof_kernel_process(uint32_t pid);
void prof_kernel_tasks_free(struct prof_kernel_tasks *tasks);
#endif
