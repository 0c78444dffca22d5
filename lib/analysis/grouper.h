/* Sets each cost's `group`, for a grouping of whole records. It stands behind prof_cost_of_one. A
 * group is known by its address: print its prof_name_label, once this filter has finished. */
#ifndef PROF_ANALYSIS_GROUPER_H
#define PROF_ANALYSIS_GROUPER_H
#include "analysis/grouping.h"

/* For a grouping by frame, this is `next` itself. */
struct prof_sink *prof_grouper_new(const struct prof_grouping *grouping, struct prof_sink *next);
#endif
