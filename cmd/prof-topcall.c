#include "analysis/cost.h"
#include "report/topcall/topcall.h"
#include "run/run.h"

static struct prof_topcall_options top = { .most_rows = 20, .sort = PROF_SORT_DEFAULT };

static PROF_OPTION_PARSER(parse_every)
{
	if (prof_option_duration(option, text, err) < 0)
		return -1;
	return prof_num_is_zero(top.every) ? prof_fail(err, "it must be more than zero") : 0;
}

static const struct prof_option options[] = {
	{ 'n', "limit", "N", prof_option_count, &top.most_rows, "show N rows (20); 0 shows all" },
	{ 0, "sort", "self|total|calls", prof_option_choice, &top.sort, "what to rank by" },
	PROF_METRIC_OPTION(&top.metric),
	PROF_GROUPING_OPTION(&top.grouping),
	{ 0, "callers", "RE", prof_option_pattern, &top.callers,
	  "who calls the matching functions" },
	{ 0, "callees", "RE", prof_option_pattern, &top.callees,
	  "whom the matching functions call" },
	{ 0, "tree", NULL, prof_option_flag, &top.tree, "the call tree, from the roots down" },
	{ 0, "bottom-up", NULL, prof_option_flag, &top.bottom_up,
	  "the call tree, from the leaves up" },
	{ 0, "latency", NULL, prof_option_flag, &top.latency,
	  "min, mean, p50, p99 and max of spans" },
	{ 0, "imbalance", NULL, prof_option_flag, &top.imbalance,
	  "min, mean and max across inputs, processes or threads" },
	{ 0, "every", "DURATION", parse_every, &top.every, "rows for each interval of time" },
	{ 0, "format", PROF_TABLE_FORMATS, prof_option_choice, &top.format,
	  "how to write it (text)" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)run;
	return prof_topcall_check(&top, err);
}

static const struct prof_command command = {
	.name = "prof-topcall",
	.summary = "rank functions by their cost",
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_topcall_new(&top, run.out));
}
