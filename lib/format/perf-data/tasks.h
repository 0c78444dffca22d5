/* The threads, processes and kernel of the recorded machine, as they change over time. */
#ifndef PROF_FORMAT_PERF_DATA_TASKS_H
#define PROF_FORMAT_PERF_DATA_TASKS_H
#include "format/perf-data/header.h"
#include "symbol/space.h"
#include "symbol/symbolizer.h"

/* A child shares its parent's until either maps something. */
struct prof_perf_memory {
	struct prof_space space;
	size_t users;
};

struct prof_perf_task {
	int32_t pid, tid;
	bool has_exited;
	const struct prof_name *command;  /* or NULL */
	const struct prof_thread *thread; /* NULL until a sample needs it */
	/* These are a main thread's, or NULL. Until exec returns, call chains lead into the old. */
	struct prof_perf_memory *memory, *memory_before_exec;
};

/* Set the first, and zero the rest. */
struct prof_perf_tasks {
	struct prof_symbolizer *symbolizer;
	struct prof_space kernel;
	struct prof_perf_task **list;
	size_t capacity;
	struct prof_map by_tid; /* to a place in the list, from 1 */
	struct prof_arena arena;
};

/* Applies a record of any type; most change nothing. */
int prof_perf_tasks_update(struct prof_perf_tasks *tasks, const struct prof_perf_record *record,
			   struct prof_error *err);
/* Made if it is new. NULL if memory ran out. */
struct prof_perf_task *prof_perf_task(struct prof_perf_tasks *tasks, int32_t pid, int32_t tid);
/* NULL if it is new. */
struct prof_perf_task *prof_perf_known_task(const struct prof_perf_tasks *tasks, int32_t tid);
bool prof_perf_is_thread_of(const struct prof_perf_tasks *tasks, int32_t pid, int32_t tid);
const struct prof_thread *prof_perf_task_thread(struct prof_perf_task *task);
/* Leaves NULL in its place. */
void prof_perf_memory_drop(struct prof_perf_memory **memory);
void prof_perf_tasks_free(struct prof_perf_tasks *tasks);
#endif
