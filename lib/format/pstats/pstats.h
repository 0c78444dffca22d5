/* What Python's cProfile and profile save. */
#ifndef PROF_FORMAT_PSTATS_PSTATS_H
#define PROF_FORMAT_PSTATS_PSTATS_H
#include "format/format.h"

extern const struct prof_format prof_pstats_format;
#endif
