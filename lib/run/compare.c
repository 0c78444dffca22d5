#include "run/compare.h"

struct witness {
	struct prof_sink sink;
	bool saw_cost;
};

static int witness_put(struct prof_sink *sink, const struct prof_record *rec,
		       struct prof_error *err)
{
	((struct witness *)sink)->saw_cost |= rec->kind != PROF_META;
	return prof_sink_put(sink->next, rec, err);
}

static int read_all(struct prof_run *run, const char *const *paths, size_t count,
		    struct prof_sink *sink)
{
	for (size_t i = 0; i < count; i++)
		if (prof_run_read(run, paths[i], sink))
			return -1;
	return prof_run_finish(run, sink);
}

int prof_run_compared(struct prof_run *run, const char *const *paths, size_t count,
		      struct prof_metric_choice *choice, struct prof_sink *sink)
{
	struct witness *witness =
		prof_filter_new(sizeof *witness, &(struct prof_sink){ .put = witness_put }, sink);
	struct prof_sink *chain = prof_cost_of_one(choice, (struct prof_sink *)witness);
	if (!chain || !witness)
		return prof_fail_memory(&run->error);
	int result = read_all(run, paths, count, chain);
	if (!result && !witness->saw_cost)
		result = choice->metric ? prof_fail(&run->error,
						    "no samples of the metric \"%.*s\" to compare",
						    PROF_QUOTE(choice->metric->name->text))
					: prof_fail(&run->error, "no samples to compare");
	prof_sink_destroy(chain);
	if (result)
		return prof_error_in(&run->error,
				     strcmp(paths[0], "-") ? paths[0] : "standard input");
	choice->wanted = choice->metric->name->text.data;
	return 0;
}

int prof_run_pair(struct prof_run *run, const char *base, const char *const *paths, size_t count,
		  struct prof_metric_choice *choice, const char *new_name,
		  struct prof_sink *sinks[2])
{
	static const char *const standard_input[] = { "-" };
	if (prof_run_compared(run, &base, 1, choice, sinks[0])) {
		prof_sink_destroy(sinks[1]);
		return -1;
	}
	struct prof_metric_choice same = *choice;
	if (new_name) {
		same.wanted = new_name;
		same.metric = prof_metric(prof_text_of(new_name), choice->metric->unit->text);
	}
	return prof_run_compared(run, count ? paths : standard_input, PROF_MAX(count, 1), &same,
				 sinks[1]);
}
