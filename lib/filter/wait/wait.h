/* Who waited for whom, and the chain of work that set the run's length: see prof-wait(1) and
 * prof-critical(1). Both filters write nothing until all is read. */
#ifndef PROF_FILTER_WAIT_WAIT_H
#define PROF_FILTER_WAIT_WAIT_H
#include "record/sink.h"

struct prof_sink *prof_wait_new(struct prof_sink *next);
struct prof_sink *prof_critical_new(struct prof_sink *next);
#endif
