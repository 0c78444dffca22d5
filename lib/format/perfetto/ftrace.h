/* The kernel's part of a Perfetto trace. format/ftrace/kernel.h makes its records. */
#ifndef PROF_FORMAT_PERFETTO_FTRACE_H
#define PROF_FORMAT_PERFETTO_FTRACE_H
#include "format/ftrace/kernel.h"

/* Adds the events of an FtraceEventBundle, with times on the BOOTTIME clock. Bundles share no
 * state, so any thread may read one. An error has no position. */
int prof_perfetto_read_ftrace(struct prof_kernel_batch *batch, struct prof_text message,
			      struct prof_error *err);
#endif
