#include "format/callgrind/emit.h"
#include "run/run.h"

static struct prof_callgrind_options settings;

static const struct prof_option options[] = {
	{ 'm', "metric", "NAME", prof_option_string, &settings.metric, "write only this metric" },
	{ 0, "per-thread", NULL, prof_option_flag, &settings.per_thread,
	  "add an event for each thread" },
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-emit-callgrind",
	.summary = "write a profile for KCachegrind and callgrind_annotate",
	.options = options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_callgrind_writer_new(run.out, &settings));
}
