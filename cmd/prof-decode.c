#include "filter/choose-metric.h"
#include "run/run.h"

static const char *metric;
static bool no_sites, full_sites;

static const struct prof_option options[] = {
	{ 'm', "metric", "NAME", prof_option_string, &metric, "put this metric in column 4" },
	{ 0, "no-sites", NULL, prof_option_flag, &no_sites,
	  "leave out files, lines and addresses" },
	{ 0, "full-sites", NULL, prof_option_flag, &full_sites,
	  "spell out the file and module of every frame" },
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-decode",
	.summary = "turn profiles and traces into the text stream",
	.product = PROF_WRITES_STREAM,
	.options = options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	struct prof_sink *sink = run.to->emit(run.out);
	if (sink) /* a stream is to be checked, and not just copied */
		sink->allows &= ~(unsigned)PROF_ALLOW_SPELLED_STACKS;
	if (sink && no_sites)
		sink->wants &= ~(unsigned)PROF_WANT_SITES;
	if (sink && full_sites)
		sink->wants |= PROF_WANT_FULL_SITES;
	return prof_run(&run, metric ? prof_choose_metric_new(metric, sink) : sink);
}
