#include "analysis/metric-roles.h"

#include <inttypes.h>

#include "base/note.h"
#include "record/meta.h"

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

void prof_metric_roles_describe(struct prof_metric_roles *roles, const struct prof_record *meta)
{
	if (prof_meta_is(meta, "metric")) {
		const struct prof_metric *metric = prof_meta_metric(meta);
		prof_metric_roles_declare(roles, metric);
		/* On a copy, since a unit must not depend on a meta. */
		struct prof_metric_choice choice =
			roles->choice ? *roles->choice : (struct prof_metric_choice){ 0 };
		roles->input.has_chosen |= as_chosen(&choice, metric) != NULL;
	} else if (prof_meta_is(meta, "format")) {
		struct prof_buf scratch = { 0 };
		roles->input.format = prof_name(prof_attrs_text(meta->attrs, "name", &scratch));
		prof_buf_free(&scratch);
	} else if (prof_meta_is(meta, "input") && !roles->input.name &&
		   (roles->input.index || meta->input)) {
		struct prof_buf scratch = { 0 };
		roles->input.name =
			prof_name_or_null(prof_attrs_text(meta->attrs, "name", &scratch));
		prof_buf_free(&scratch);
	}
}

static void mark_left_out(struct prof_metric_roles *roles, const struct prof_metric *metric)
{
	roles->has_left_out = roles->input.has_left_out = true;
	if (metric->id < roles->id_capacity)
		roles->by_id[metric->id].left_out_in = roles->input.index + 1;
}

void prof_metric_roles_leave_out(struct prof_metric_roles *roles, const struct prof_value *values,
				 uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (!prof_num_is_zero(values[i].amount))
			mark_left_out(roles, values[i].metric);
}

void prof_metric_roles_join(struct prof_metric_roles *roles, const struct prof_metric_roles *part)
{
	roles->input.has_chosen |= part->input.has_chosen;
	for (size_t i = 0; i < part->listed_count; i++) {
		prof_metric_roles_declare(roles, part->listed[i]);
		if (part->by_id[part->listed[i]->id].left_out_in)
			mark_left_out(roles, part->listed[i]);
	}
}

/* All of them, or those that were left out of the present input. */
static const char *list_others(const struct prof_metric_roles *roles, bool of_input,
			       struct prof_buf *list)
{
	const struct prof_metric *chosen = roles->choice->metric;
	for (size_t i = 0; i < roles->listed_count && list->len < 500; i++) {
		const struct prof_metric *metric = roles->listed[i];
		if (of_input ? roles->by_id[metric->id].left_out_in == roles->input.index + 1
			     : !chosen || metric->name != chosen->name)
			prof_buf_printf(list, "%s%.*s", list->len ? ", " : "",
					PROF_QUOTE(metric->name->text));
	}
	return prof_buf_string(list);
}

static int fail_left_out(const struct prof_metric_roles *roles, struct prof_error *err)
{
	const struct prof_metric_choice *choice = roles->choice;
	struct prof_buf list = { 0 }, input = { 0 };
	if (roles->input.name)
		prof_buf_put_text(&input, roles->input.name->text);
	else if (roles->input.index)
		prof_buf_printf(&input, "input %" PRIu32, roles->input.index + 1);
	else
		prof_buf_puts(&input, "the input");
	if (roles->input.index && roles->input.format)
		prof_buf_printf(&input, " (%.*s)", PROF_QUOTE(roles->input.format->text));
	const char *others = list_others(roles, roles->input.index, &list);
	if (choice->wanted || choice->metric)
		prof_error_set(err, PROF_PLACE_NONE, 0, "no metric '%s' in %s, which has: %s",
			       choice->wanted ? choice->wanted : choice->metric->name->text.data,
			       prof_buf_string(&input), others);
	else
		prof_error_set(err, PROF_PLACE_NONE, 0,
			       "no record has a default metric; choose one with --metric: %s",
			       others);
	prof_buf_free(&list);
	prof_buf_free(&input);
	return -1;
}

int prof_metric_roles_end_input(struct prof_metric_roles *roles, struct prof_error *err)
{
	if (roles->input.has_left_out && !roles->input.has_chosen)
		return fail_left_out(roles, err);
	roles->input.index += roles->input.has_chosen || roles->input.format;
	roles->input.has_chosen = roles->input.has_left_out = false;
	roles->input.format = roles->input.name = NULL;
	return 0;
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
	const char *others = list_others(roles, false, &list);
	int result = 0;
	if (!has_chosen && choice->wanted && roles->listed_count)
		result = prof_fail(err, "no metric '%s' in the input, which has: %s",
				   choice->wanted, others);
	else if (roles->has_left_out && choice->metric && !choice->wanted)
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
