/* Keeps a run from writing to a file that it reads, under whatever name, and in whichever order the
 * two are opened. Only regular files count. Safe from any thread. */
#ifndef PROF_BASE_GUARD_H
#define PROF_BASE_GUARD_H
#include "base/error.h"

/* The run reads this file: a path, or if that is NULL the descriptor. Fails if it is an output. */
int prof_guard_input(const char *path, int fd, struct prof_error *err);
/* The run will replace, remove or append to this file, or with NULL to standard output. Fails if it
 * is an input. */
int prof_guard_output(const char *path, struct prof_error *err);
#endif
