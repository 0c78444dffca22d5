#include "format/ftrace/tasks.h"

struct prof_kernel_task *prof_kernel_task_add(struct prof_kernel_tasks *tasks, uint32_t tid)
{
	struct prof_kernel_task *task = prof_arena_alloc(&tasks->arena, sizeof *task);
	if (!task || !PROF_GROW(tasks->all, tasks->capacity, tasks->count + 1) ||
	    !prof_map_put(&tasks->by_tid, tid, (uintptr_t)task))
		return NULL;
	task->tid = tid;
	task->pid = PROF_KERNEL_UNKNOWN;
	return tasks->all[tasks->count++] = task;
}

void prof_kernel_task_set_pid(struct prof_kernel_task *task, uint32_t pid,
			      enum prof_kernel_trust trust)
{
	if (task && pid && pid != PROF_KERNEL_UNKNOWN && trust >= task->pid_trust) {
		task->pid = pid;
		task->pid_trust = trust;
	}
}

void prof_kernel_task_set_name(struct prof_kernel_task *task, const struct prof_name *name,
			       enum prof_kernel_trust trust)
{
	if (task && name && trust >= task->name_trust) {
		task->name = name;
		task->name_trust = trust;
	}
}

/* A process has the number of its first thread. Each CPU has an idle task, and all are thread 0. */
void prof_kernel_tasks_settle(struct prof_kernel_tasks *tasks)
{
	for (size_t i = 0; i < tasks->count; i++) {
		struct prof_kernel_task *task = tasks->all[i];
		if (!task->tid) {
			task->pid = 0;
			task->name = prof_name(PROF_TEXT("<idle>"));
		}
		struct prof_kernel_task *first = prof_map_get_pointer(&tasks->by_tid, task->pid);
		if (first && first->pid == PROF_KERNEL_UNKNOWN)
			first->pid = first->tid;
	}
}

static struct prof_text spell(uint32_t id, char room[PROF_NUMBER_ROOM])
{
	return prof_text_between(room,
				 id == PROF_KERNEL_UNKNOWN ? room : prof_format_uint(room, id));
}

const struct prof_thread *prof_kernel_task_thread(struct prof_kernel_task *task)
{
	char pid[PROF_NUMBER_ROOM], tid[PROF_NUMBER_ROOM];
	if (!task->thread)
		task->thread = prof_thread(spell(task->pid, pid), spell(task->tid, tid),
					   prof_name_text(task->name));
	return task->thread;
}

const struct prof_thread *prof_kernel_process(uint32_t pid)
{
	char room[PROF_NUMBER_ROOM];
	return prof_thread(spell(pid, room), PROF_TEXT(""), PROF_TEXT(""));
}

void prof_kernel_tasks_free(struct prof_kernel_tasks *tasks)
{
	for (size_t i = 0; i < tasks->count; i++) {
		free(tasks->all[i]->open);
		free(tasks->all[i]->broken);
	}
	free(tasks->all);
	prof_map_free(&tasks->by_tid);
	prof_arena_free(&tasks->arena);
}
