#include "run/compare.h"

#include <inttypes.h>

#include "analysis/idle.h"
#include "record/meta.h"
#include "report/groups.h"
#include "run/through.h"

/* Well below any slowdown that a user would ask about. */
#define MAX_LOST_SHARE 0.01

/* Counts what passes. */
struct witness {
	struct prof_sink sink;
	bool saw_cost, saw_amount;
	const struct prof_name *if_unended, *if_lost; /* the remedy, once the fault is seen */
	uint64_t samples, lost;
};

static int see_cost(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct witness *witness = (struct witness *)sink;
	if (rec->kind != PROF_META) {
		witness->saw_cost = true;
		witness->saw_amount |= !prof_num_is_zero(rec->values[0].amount);
	}
	return prof_sink_put(sink->next, rec, err);
}

static const struct prof_name *remedy_of(const struct prof_record *meta)
{
	struct prof_buf scratch = { 0 };
	const struct prof_name *remedy =
		prof_name(prof_attrs_text(meta->attrs, "remedy", &scratch));
	prof_buf_free(&scratch);
	return remedy;
}

static void see_meta(struct witness *witness, const struct prof_record *meta)
{
	struct prof_attr of;
	uint64_t count;
	if (prof_meta_is(meta, "unended"))
		witness->if_unended = remedy_of(meta);
	if (prof_meta_is(meta, "warning") && prof_attrs_find(meta->attrs, "of", &of) &&
	    prof_text_is(of.value, "samples") && prof_attrs_uint(meta->attrs, "count", &count)) {
		witness->lost += count;
		witness->if_lost = remedy_of(meta);
	}
}

/* A merged sample has no time, and says how many it stands for. */
static uint64_t samples_in(const struct prof_record *sample)
{
	for (uint32_t i = 0; !sample->has_time && i < sample->value_count; i++)
		if (prof_text_starts(sample->values[i].metric->name->text, "samples"))
			return (uint64_t)PROF_MAX(sample->values[i].amount.whole, 0);
	return 1;
}

static int see_samples(struct prof_sink *sink, const struct prof_record *rec,
		       struct prof_error *err)
{
	struct witness *witness = (struct witness *)sink;
	if (rec->kind == PROF_SAMPLE)
		witness->samples += samples_in(rec);
	else if (rec->kind == PROF_META)
		see_meta(witness, rec);
	return prof_sink_put(sink->next, rec, err);
}

static int check_whole(struct prof_run *run, const struct witness *input,
		       const struct witness *cost, const struct prof_metric *metric)
{
	struct prof_error *err = &run->error;
	if (input->if_unended && run->command->needs_whole_input)
		return prof_fail(err, "the file is not closed, so the run may be cut short; %s",
				 input->if_unended->text.data);
	if (!metric)
		return prof_fail(err, "no samples to compare");
	if (!cost->saw_cost)
		return prof_fail(err, "no samples of the metric \"%.*s\" to compare",
				 PROF_QUOTE(metric->name->text));
	if ((double)input->lost > MAX_LOST_SHARE * (double)input->samples)
		return prof_fail(err,
				 "the recorder lost %" PRIu64 " events and kept %" PRIu64
				 ", too few to compare; %s",
				 input->lost, input->samples, input->if_lost->text.data);
	return 0;
}

int prof_run_compared(struct prof_run *run, struct prof_comparison *comparison,
		      struct prof_compared *profile)
{
	struct prof_metric_choice *choice = &comparison->choice;
	const struct prof_grouping *grouping = &comparison->grouping;
	/* A base without a leak must not turn the comparison to another metric. */
	choice->keeps_first = true;
	struct witness *cost = prof_filter_new(
		sizeof *cost, &(struct prof_sink){ .put = see_cost },
		prof_without_idle(&profile->idle, prof_groups_new(grouping, profile->sink)));
	struct witness *input = prof_filter_new(
		sizeof *input, &(struct prof_sink){ .put = see_samples },
		prof_if_by_function(grouping, &comparison->functions,
				    prof_cost_of_one(choice, (struct prof_sink *)cost)));
	struct prof_sink *chain = input ? &input->sink : NULL;
	chain = profile->filter ? profile->filter(profile->context, chain) : chain;
	if (!chain || !input || !cost)
		return prof_fail_memory(&run->error);
	int result =
		(comparison->through
			 ? prof_run_read_through(run, profile->paths, profile->path_count,
						 comparison->through, chain)
			 : prof_run_read_paths(run, profile->paths, profile->path_count, chain)) ||
		prof_run_finish(run, chain) || check_whole(run, input, cost, choice->metric);
	profile->has_cost = cost->saw_amount;
	prof_sink_destroy(chain);
	bool has_path = profile->path_count && strcmp(profile->paths[0], "-") != 0;
	if (result)
		return prof_error_in(&run->error, has_path ? profile->paths[0] : "standard input");
	choice->wanted = choice->metric->name->text.data;
	return 0;
}

int prof_run_pair(struct prof_run *run, struct prof_comparison *comparison, const char *new_name,
		  struct prof_compared profiles[2])
{
	if (prof_run_compared(run, comparison, &profiles[0])) {
		prof_sink_destroy(profiles[1].sink);
		return -1;
	}
	struct prof_metric_choice *choice = &comparison->choice, of_base = *choice;
	if (new_name) {
		choice->wanted = new_name;
		choice->metric = prof_metric(prof_text_of(new_name), choice->metric->unit->text);
	}
	if (prof_run_compared(run, comparison, &profiles[1]))
		return -1;
	*choice = of_base;
	if (profiles[0].has_cost || profiles[1].has_cost)
		return 0;
	return prof_fail(&run->error,
			 "neither profile has any cost in \"%.*s\"; --metric chooses another",
			 PROF_QUOTE(choice->metric->name->text));
}
