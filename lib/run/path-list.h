/* Inputs that a file lists, for when there are too many for a command line. */
#ifndef PROF_RUN_PATH_LIST_H
#define PROF_RUN_PATH_LIST_H
#include "run/run.h"

/* Adds a path for each line of `list` that is not empty. They are kept in the arena. It fails,
 * with run->error set, if the run has no path after that. */
int prof_run_add_listed(struct prof_run *run, const char *list, struct prof_arena *arena);
#endif
