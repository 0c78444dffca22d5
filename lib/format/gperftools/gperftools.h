/* The CPU profile of gperftools, which pprof calls a legacy profile. */
#ifndef PROF_FORMAT_GPERFTOOLS_GPERFTOOLS_H
#define PROF_FORMAT_GPERFTOOLS_GPERFTOOLS_H
#include "format/format.h"

extern const struct prof_format prof_gperftools_format;
#endif
