/* pprof's protocol buffer. */
#ifndef PROF_FORMAT_PPROF_PPROF_H
#define PROF_FORMAT_PPROF_PPROF_H
#include "format/format.h"

extern const struct prof_format prof_pprof_format;
#endif
