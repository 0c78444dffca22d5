/* Stands between prof_cost_of_one and a report that takes --by. It looks up the lines and files
 * that the grouping needs, or the groups, and fails at the end if no record had anything to be
 * grouped by. */
#ifndef PROF_REPORT_GROUPS_H
#define PROF_REPORT_GROUPS_H
#include "analysis/grouping.h"

/* By function, this is `next` itself. */
struct prof_sink *prof_groups_new(const struct prof_grouping *grouping, struct prof_sink *next);
#endif
