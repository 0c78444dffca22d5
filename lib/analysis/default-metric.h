/* Finds the metric to count when none is named: that of the first sample, arc or span, unless it
 * has no cost in the whole of that input and another has. Records wait here until that is known,
 * which nearly always is at the first. Zeroed is the start. */
#ifndef PROF_ANALYSIS_DEFAULT_METRIC_H
#define PROF_ANALYSIS_DEFAULT_METRIC_H
#include "record/queue.h"

struct prof_default_metric {
	const struct prof_metric *first;
	const struct prof_metric *other; /* one that has cost */
	struct prof_store store;
	struct prof_queue held;
};

/* True if the record shows that `first` has cost. */
bool prof_default_metric_see(struct prof_default_metric *search, const struct prof_record *rec);
/* The answer when the input has ended without that. */
const struct prof_metric *prof_default_metric_settle(const struct prof_default_metric *search);
void prof_default_metric_free(struct prof_default_metric *search);
#endif
