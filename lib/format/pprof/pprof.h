/* pprof's protocol buffer. */
#ifndef PROF_FORMAT_PPROF_PPROF_H
#define PROF_FORMAT_PPROF_PPROF_H
#include "format/dialect.h"
#include "format/format.h"

extern const struct prof_format prof_pprof_format;
extern const struct prof_dialect prof_pprof_dialect;
#endif
