/* Time in which a processor or an event loop had nothing to do. It grows when work shrinks, so it
 * must stay out of comparisons. It is told by names, which stored streams and conversions keep. */
#ifndef PROF_ANALYSIS_IDLE_H
#define PROF_ANALYSIS_IDLE_H
#include "record/sink.h"

/* Drops idle samples and arcs, and adds the samples to *cost. Feed it from behind
 * prof_cost_of_one. */
struct prof_sink *prof_without_idle(struct prof_num *cost, struct prof_sink *next);
#endif
