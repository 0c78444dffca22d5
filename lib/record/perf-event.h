/* The metrics of a perf event, alike for perf.data and for `perf script` text. */
#ifndef PROF_RECORD_PERF_EVENT_H
#define PROF_RECORD_PERF_EVENT_H
#include "record/metric.h"

/* What its periods count: nanoseconds for the two clocks, with any modifiers. */
const struct prof_metric *prof_perf_event_metric(struct prof_text event);
/* samples/EVENT */
const struct prof_metric *prof_perf_event_samples(struct prof_text event);
#endif
