#include "report/stat.h"
#include "run/run.h"

static enum prof_stat_format format;

static const struct prof_option options[] = {
	{ 0, "format", "text|json", prof_option_choice, &format, "how to write the report (text)" },
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-stat",
	.summary = "say what an input holds and whether it can be trusted",
	.options = options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_stat_new(format, run.out));
}
