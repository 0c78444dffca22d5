/* Runs a series of tasks on several threads so that the result is the same for any number of
 * them: tasks are taken one at a time, worked on side by side, and committed one at a time in the
 * order in which they were taken. */
#ifndef PROF_BASE_PIPELINE_H
#define PROF_BASE_PIPELINE_H
#include "base/error.h"

#define PROF_MAX_JOBS 14
#define PROF_MAX_SLOTS (PROF_MAX_JOBS + 2)

struct prof_task {
	uint64_t number; /* from 0. Task number - PROF_MAX_SLOTS has been committed. */
	unsigned slot;	 /* < PROF_MAX_SLOTS; this task's alone from take until commit */
	unsigned worker; /* < PROF_MAX_JOBS; this task's alone during work */
	/* Every earlier task is committed, so work may touch what commit does. */
	bool first_in_line;
};

struct prof_pipeline {
	void *context;
	/* 1 if there is a task, 0 at the end. It may run while an earlier task is committed. */
	int (*take)(void *context, const struct prof_task *task, struct prof_error *err);
	int (*work)(void *context, const struct prof_task *task, struct prof_error *err);
	/* Not called for a task whose work failed, nor for any after it. */
	int (*commit)(void *context, const struct prof_task *task, struct prof_error *err);
};

/* The error is that of the earliest task to fail. Threads start once the second is taken. */
int prof_pipeline_run(const struct prof_pipeline *pipeline, struct prof_error *err);

/* How many threads to use: -j, or else the processors that we may run on. */
unsigned prof_jobs(void);
void prof_jobs_set(unsigned jobs);
/* From now on the default is half the processors, as a busy neighbour in the shell's pipeline needs
 * the rest. Threads that are then too many stop after their task. */
void prof_jobs_share(void);
/* How many slots a pipeline uses. With one, every task is first in line. */
unsigned prof_pipeline_slots(void);
#endif
