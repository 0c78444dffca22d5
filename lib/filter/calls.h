/* Turns each span into a sample that has its whole stack, its self cost, and in its attrs its
 * total and depth. */
#ifndef PROF_FILTER_CALLS_H
#define PROF_FILTER_CALLS_H
#include "record/sink.h"

struct prof_sink *prof_calls_new(struct prof_sink *next);
/* Its second half, which stands behind analysis/cost.h. */
struct prof_sink *prof_call_attrs_new(struct prof_sink *next);
#endif
