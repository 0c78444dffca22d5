#include "report/busy.h"
#include "run/run.h"

static struct prof_busy_options busy = { .by = PROF_BUSY_BY_DEFAULT };

static const struct prof_option options[] = {
	{ 0, "by", "thread|process|input", prof_option_choice, &busy.by,
	  "what a row stands for (thread; with --overlap, process)" },
	{ 0, "overlap", "RE", prof_option_pattern, &busy.overlap,
	  "how long the matching spans run, and how long beside others" },
	{ 0, "format", PROF_TABLE_FORMATS, prof_option_choice, &busy.format,
	  "how to write it (text)" },
	{ 0 },
};

static const struct prof_command command = {
	.name = "prof-busy",
	.summary = "measure busy and idle time, and overlap",
	.options = options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_busy_report_new(&busy, run.out));
}
