/* Tells of input options that had no effect. */
#ifndef PROF_RUN_UNUSED_H
#define PROF_RUN_UNUSED_H
#include "run/run.h"

/* Strikes options, given as names between spaces or NULL, from run->unused. */
void prof_run_use_options(struct prof_run *run, const char *names);
/* Notes those that are left. They are no warnings: one command may be run on files of many formats,
 * and with --strict. */
void prof_run_note_unused(struct prof_run *run);
#endif
