/* Decides what each metric that turns up is counted as, so that metrics never mix. */
#ifndef PROF_ANALYSIS_METRIC_ROLES_H
#define PROF_ANALYSIS_METRIC_ROLES_H
#include "analysis/cost.h"
#include "base/map.h"

/* Zero it and set the choice, or leave that NULL to count every metric. */
struct prof_metric_roles {
	struct prof_metric_choice *choice;
	bool has_left_out; /* some cost that was in other metrics alone */
	struct {
		uint32_t index;
		const struct prof_name *format, *name; /* a name only among several */
		bool has_chosen; /* the caller sets this for each record that counts */
		bool has_left_out;
	} input;

	struct prof_metric_role {
		const struct prof_metric *counted_as;
		bool is_decided, is_listed;
		uint32_t left_out_in; /* the latest such input's index, plus 1 */
	} * by_id;
	size_t id_capacity;
	struct prof_map first_by_name;
	const struct prof_metric **listed; /* in the order in which they were met or declared */
	size_t listed_count, listed_capacity;
};

const struct prof_metric *prof_metric_role_decide(struct prof_metric_roles *roles,
						  const struct prof_metric *metric);

/* The first metric of the same name, or NULL if it is not the chosen one. */
static inline const struct prof_metric *prof_metric_role(struct prof_metric_roles *roles,
							 const struct prof_metric *metric)
{
	if (metric->id < roles->id_capacity && roles->by_id[metric->id].is_decided)
		return roles->by_id[metric->id].counted_as;
	return prof_metric_role_decide(roles, metric);
}

/* The input has this metric, though perhaps no record does. */
void prof_metric_roles_declare(struct prof_metric_roles *roles, const struct prof_metric *metric);
/* Takes what a meta says of the input. */
void prof_metric_roles_describe(struct prof_metric_roles *roles, const struct prof_record *meta);
/* A record has these values, and none of them counts. */
void prof_metric_roles_leave_out(struct prof_metric_roles *roles, const struct prof_value *values,
				 uint32_t count);
/* Adds what was met in a part of the same input. */
void prof_metric_roles_join(struct prof_metric_roles *roles, const struct prof_metric_roles *part);
/* Fails if all of the input's cost was left out. */
int prof_metric_roles_end_input(struct prof_metric_roles *roles, struct prof_error *err);
/* Fails if the input has metrics but not the wanted one, and notes what was left out. */
int prof_metric_roles_finish(struct prof_metric_roles *roles, struct prof_error *err);
void prof_metric_roles_free(struct prof_metric_roles *roles);
#endif
