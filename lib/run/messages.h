/* What a program says on standard error, and down the pipe when it fails. */
#ifndef PROF_RUN_MESSAGES_H
#define PROF_RUN_MESSAGES_H
#include "run/run.h"

void prof_run_report_notes(const struct prof_run *run);
/* These two report run->error. */
void prof_run_report_failure(struct prof_run *run);
void prof_run_report_misuse(struct prof_run *run);
/* With --strict, fails on the first warning so far. */
int prof_run_check_strict(struct prof_run *run);
/* From now on a fatal signal is a failure too, for whoever reads our stream. */
void prof_run_report_signals(const struct prof_run *run);
#endif
