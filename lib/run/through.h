/* --through: a shell command that stands between an input and the program. */
#ifndef PROF_RUN_THROUGH_H
#define PROF_RUN_THROUGH_H
#include "run/run.h"

/* As prof_run_read_paths, but the sink gets what the command makes of their stream. That waits in
 * TMPDIR meanwhile. */
int prof_run_read_through(struct prof_run *run, const char *const *paths, size_t count,
			  const char *command, struct prof_sink *sink);
#endif
