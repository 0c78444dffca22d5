/* Stands before prof_cost_of_one or its like, and gives each frame its function as its name. What
 * follows sums by name as ever, and prints prof_name_label once this filter has finished. */
#ifndef PROF_FUNCTION_FILTER_H
#define PROF_FUNCTION_FILTER_H
#include "analysis/grouping.h"
#include "function/table.h"
#include "record/sink.h"

/* Profiles that are compared share a table. With NULL the filter has its own. Records in doubt are
 * passed on at the end of their input. */
struct prof_sink *prof_by_function(struct prof_functions *shared, struct prof_sink *next);
/* For an emitter that writes as it goes: a namesake gets its label as its name. Records keep their
 * order, and wait for the end of their input from the first that has a site. */
struct prof_sink *prof_by_label(struct prof_sink *next);

/* prof_by_function if the grouping is by function, and otherwise `next`. */
static inline struct prof_sink *prof_if_by_function(const struct prof_grouping *grouping,
						    struct prof_functions *shared,
						    struct prof_sink *next)
{
	return grouping->by == PROF_BY_FUNCTION ? prof_by_function(shared, next) : next;
}
#endif
