/* What `perf record` writes, to a file or a pipe. */
#ifndef PROF_FORMAT_PERF_DATA_PERF_DATA_H
#define PROF_FORMAT_PERF_DATA_PERF_DATA_H
#include "format/format.h"

extern const struct prof_format prof_perf_data_format;
#endif
