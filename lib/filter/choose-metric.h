/* Moves one metric to column 4 of samples and arcs. */
#ifndef PROF_FILTER_CHOOSE_METRIC_H
#define PROF_FILTER_CHOOSE_METRIC_H
#include "record/sink.h"

/* It fails at the end if the input has metrics but not this one. */
struct prof_sink *prof_choose_metric_new(const char *wanted, struct prof_sink *next);
#endif
