/* The registers that perf records with a copy of the stack. */
#ifndef PROF_FORMAT_PERF_DATA_REGISTERS_H
#define PROF_FORMAT_PERF_DATA_REGISTERS_H
#include "format/perf-data/sample.h"
#include "symbol/unwind.h"

/* Starts unwinding a sample from a machine of this name. Fails if we cannot unwind there. */
int prof_perf_start_unwind(struct prof_unwind *unwind, const struct prof_perf_sample *sample,
			   struct prof_text machine, struct prof_error *err);
#endif
