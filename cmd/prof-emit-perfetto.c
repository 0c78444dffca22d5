#include "filter/choose-metric.h"
#include "format/perfetto/emit.h"
#include "run/run.h"

static const char *metric;

static const struct prof_option options[] = {
	{ 'm', "metric", "NAME", prof_option_string, &metric,
	  "draw only the samples of this metric" },
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-emit-perfetto",
	.summary = "write a trace in Perfetto's own format",
	.product = PROF_WRITES_BINARY,
	.options = options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	struct prof_sink *sink = prof_perfetto_emitter_new(run.out);
	return prof_run(&run, metric ? prof_choose_metric_new(metric, sink) : sink);
}
