/* A filter that takes out a span with no parent keeps its time as a sample without a stack, so that
 * totals stay. On a timeline that time is just a gap: nothing was sampled. */
#ifndef PROF_ANALYSIS_GAP_H
#define PROF_ANALYSIS_GAP_H
#include "record/record.h"

/* A real sample that has lost its frames has another metric, or counts itself, or has attrs. */
static inline bool prof_is_gap(const struct prof_record *rec)
{
	if (rec->kind != PROF_SAMPLE || rec->depth || rec->attrs.len || !rec->value_count ||
	    rec->values[0].metric != prof_metric_time())
		return false;
	for (uint32_t i = 1; i < rec->value_count; i++)
		if (prof_text_is(rec->values[i].metric->name->text, "samples"))
			return false;
	return true;
}
#endif
