/* The counters that a viewer shows. */
#ifndef PROF_TRACE_COUNTER_H
#define PROF_TRACE_COUNTER_H
#include "record/record.h"

/* What one of the record's values is a reading of: its metric, or "METRIC of SCOPE" where a mark
 * says that it measures something other than its thread. */
const struct prof_metric *prof_counter_of(const struct prof_record *rec,
					  const struct prof_value *value, struct prof_buf *scratch);
#endif
