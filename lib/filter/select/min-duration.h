/* Drops the spans that are shorter than a limit. Their cost goes to their parents. */
#ifndef PROF_FILTER_SELECT_MIN_DURATION_H
#define PROF_FILTER_SELECT_MIN_DURATION_H
#include "record/sink.h"

/* For a limit of zero it returns `next` itself. */
struct prof_sink *prof_min_duration_new(struct prof_num limit, struct prof_sink *next);
#endif
