/* The text that `perf script` prints. */
#ifndef PROF_FORMAT_PERF_SCRIPT_PERF_SCRIPT_H
#define PROF_FORMAT_PERF_SCRIPT_PERF_SCRIPT_H
#include "format/format.h"

extern const struct prof_format prof_perf_script_format;
#endif
