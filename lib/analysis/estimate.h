/* For sinks that need stacks. It sits behind analysis/cost.h, passes plain samples on, and holds
 * back arcs and graph samples, from which it estimates a bounded number of stacks at the end,
 * under a root frame "(estimated)". Every self cost, and so the total, stays exact. */
#ifndef PROF_ANALYSIS_ESTIMATE_H
#define PROF_ANALYSIS_ESTIMATE_H
#include "record/sink.h"

struct prof_sink *prof_estimate_new(struct prof_sink *next);
/* This one estimates for each thread apart, and its stacks keep their threads. */
struct prof_sink *prof_estimate_by_thread_new(struct prof_sink *next);
#endif
