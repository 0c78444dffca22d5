/* Makes a sample of each stretch that a thread spent off the processors: see prof-offcpu(1). */
#ifndef PROF_FILTER_OFFCPU_H
#define PROF_FILTER_OFFCPU_H
#include "record/sink.h"

struct prof_sink *prof_offcpu_new(struct prof_sink *next);
#endif
