/* Converts times to nanoseconds and sizes to bytes. Unlike converting to the unit that came first,
 * that is exact and does not depend on the order of the inputs. */
#ifndef PROF_FILTER_MERGE_BASE_UNITS_H
#define PROF_FILTER_MERGE_BASE_UNITS_H
#include "record/sink.h"

/* The metric of this name in ns, bytes or count; itself if it has some other unit. */
const struct prof_metric *prof_metric_in_base_unit(const struct prof_metric *metric);
/* Of the metas, it converts only those that declare a metric. */
struct prof_sink *prof_base_units_new(struct prof_sink *next);
#endif
