#include "format/ftrace/kernel.h"

/* A quarter of the budget, since the timeline fills while this is read. */
#define BUDGET_SHIFT 2

int prof_kernel_take(struct prof_kernel *kernel, struct prof_kernel_batch *batch,
		     struct prof_error *err)
{
	for (size_t i = 0; i < batch->sighting_count; i++) {
		const struct prof_kernel_sighting *seen = &batch->sightings[i];
		struct prof_kernel_task *task = prof_kernel_task(&kernel->tasks, seen->tid);
		prof_kernel_task_set_pid(task, seen->pid, PROF_KERNEL_RECORDED);
		prof_kernel_task_set_name(task, seen->name, PROF_KERNEL_HEARSAY);
	}
	kernel->unread += batch->unread;
	if (!kernel->clock_offset)
		kernel->clock_offset = batch->clock_offset;
	batch->sighting_count = batch->unread = 0;
	batch->clock_offset = 0;
	kernel->events.budget_shift = BUDGET_SHIFT;
	return prof_sorter_take(&kernel->events, &batch->events, err);
}

void prof_kernel_describe(struct prof_kernel *kernel, uint32_t tid, uint32_t pid,
			  struct prof_text name)
{
	struct prof_kernel_task *task = prof_kernel_task(&kernel->tasks, tid);
	prof_kernel_task_set_pid(task, pid, PROF_KERNEL_DESCRIBED);
	prof_kernel_task_set_name(task, prof_name_or_null(name), PROF_KERNEL_DESCRIBED);
}

void prof_kernel_free(struct prof_kernel *kernel)
{
	prof_sorter_free(&kernel->events);
	prof_kernel_tasks_free(&kernel->tasks);
}
