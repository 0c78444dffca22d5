#include "analysis/metric-roles.h"

#include "base/note.h"

void prof_metric_roles_declare(struct prof_metric_roles *roles, const struct prof_metric *metric)
{
	if (!PROF_GROW(roles->by_id, roles->id_capacity, metric->id + 1) ||
	    roles->by_id[metric->id].is_listed ||
	    !PROF_GROW(roles->listed, roles->listed_capacity, roles->listed_count + 1))
		return;
	roles->by_id[metric->id].is_listed = true;
	roles->listed[roles->listed_count++] = metric;
}

static const struct prof_metric *first_of_its_name(struct prof_metric_roles *roles,
						   const struct prof_metric *metric)
{
	uint64_t first = prof_map_get(&roles->first_by_name, metric->name->id);
	if (first)
		return roles->by_id[first - 1].counted_as;
	prof_map_put(&roles->first_by_name, metric->name->id, metric->id + 1);
	return metric;
}

static const struct prof_metric *as_chosen(struct prof_metric_choice *choice,
					   const struct prof_metric *metric)
{
	if (choice->wanted && !prof_metric_is(metric, choice->wanted))
		return NULL;
	if (!choice->metric && choice->wanted)
		choice->metric = metric;
	return choice->metric && choice->metric->name == metric->name ? choice->metric : NULL;
}

const struct prof_metric *prof_metric_role_decide(struct prof_metric_roles *roles,
						  const struct prof_metric *metric)
{
	struct prof_metric_choice *choice = roles->choice;
	prof_metric_roles_declare(roles, metric);
	if (metric->id >= roles->id_capacity)
		return NULL;
	struct prof_metric_role *role = &roles->by_id[metric->id];
	role->counted_as = choice ? as_chosen(choice, metric) : first_of_its_name(roles, metric);
	/* Until a record gives the default, any metric may yet turn out to be it. */
	role->is_decided = !choice || choice->wanted || choice->metric;
	return role->counted_as;
}

static const char *list_others(const struct prof_metric_roles *roles, struct prof_buf *list)
{
	const struct prof_metric *chosen = roles->choice->metric;
	for (size_t i = 0; i < roles->listed_count && list->len < 500; i++) {
		const struct prof_metric *metric = roles->listed[i];
		if (!chosen || metric->name != chosen->name)
			prof_buf_printf(list, "%s%.*s", list->len ? ", " : "",
					PROF_QUOTE(metric->name->text));
	}
	return prof_buf_string(list);
}

int prof_metric_roles_finish(struct prof_metric_roles *roles, struct prof_error *err)
{
	struct prof_metric_choice *choice = roles->choice;
	if (!choice)
		return 0;
	bool has_chosen = false;
	for (size_t i = 0; i < roles->listed_count; i++)
		has_chosen |= as_chosen(choice, roles->listed[i]) != NULL;
	struct prof_buf list = { 0 };
	const char *others = list_others(roles, &list);
	int result = 0;
	if (!has_chosen && choice->wanted && roles->listed_count)
		result = prof_fail(err, "no metric '%s' in the input, which has: %s",
				   choice->wanted, others);
	else if (!choice->metric && roles->lacking)
		result = prof_fail(err,
				   "no record has a default metric; choose one with --metric: %s",
				   others);
	else if (*others && choice->metric && !choice->wanted &&
		 (roles->lacking || choice->name_others))
		prof_note("only the metric %.*s is counted; --metric chooses another: %s",
			  PROF_QUOTE(choice->metric->name->text), others);
	prof_buf_free(&list);
	return result;
}

void prof_metric_roles_free(struct prof_metric_roles *roles)
{
	free(roles->by_id);
	free(roles->listed);
	prof_map_free(&roles->first_by_name);
}
