#include "analysis/cost.h"
#include "format/folded/emit.h"
#include "run/run.h"

static struct prof_folded_options folded;

static const struct prof_option options[] = {
	PROF_METRIC_OPTION(&folded.metric),
	PROF_NAMESAKES_OPTION(&folded.grouping),
	{ 0, "per-thread", NULL, prof_option_flag, &folded.per_thread,
	  "start each stack with its thread's name" },
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-emit-folded",
	.summary = "write folded stacks",
	.options = options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_folded_new(&folded, run.out));
}
