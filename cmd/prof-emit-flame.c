#include "format/one-clock.h"
#include "report/flame/flame.h"
#include "run/compare.h"
#include "trace/apart.h"

static struct prof_flame_options flame = PROF_FLAME_DEFAULTS;
static struct prof_comparison comparison;
static const char *base, *new_metric;
static struct prof_num min_width = { 0, PROF_BILLION / 10 };

static const struct prof_option options[] = {
	PROF_METRIC_OPTION(&comparison.choice.wanted),
	PROF_NAMESAKES_OPTION(&comparison.grouping),
	{ 0, "inverted", NULL, prof_option_flag, &flame.inverted, "put the roots at the top" },
	{ 0, "reverse", NULL, prof_option_flag, &flame.reverse, "join stacks from the leaf" },
	{ 0, "chart", NULL, prof_option_flag, &flame.chart, "keep time order, thread by thread" },
	{ 0, "base", "FILE", prof_option_string, &base, "colour by the change from this profile" },
	PROF_THROUGH_OPTION(&comparison.through),
	PROF_NORMALIZE_OPTION(&flame.normalize),
	PROF_NEW_METRIC_OPTION(&new_metric),
	{ 0, "title", "TEXT", prof_option_string, &flame.title, "the heading" },
	{ 0, "width", "PIXELS", prof_option_count, &flame.width, "width of the picture (1200)" },
	{ 0, "min-width", "PIXELS", prof_option_number, &min_width, "drop thinner frames (0.1)" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)run;
	flame.differential = base;
	flame.min_width = prof_num_to_double(min_width);
	if (flame.chart && (base || flame.reverse))
		return prof_fail(err, "--chart goes with neither --base nor --reverse");
	if (!base && (flame.normalize || new_metric || comparison.through))
		return prof_fail(err, "--normalize, --new-metric and --through need --base");
	if (flame.width < 200 || flame.width > 100000)
		return prof_fail(err, "--width must be from 200 to 100000");
	return flame.min_width < 0 ? prof_fail(err, "--min-width must not be negative") : 0;
}

static const struct prof_command command = {
	.name = "prof-emit-flame",
	.summary = "draw a flame graph as one interactive SVG file",
	.product = PROF_WRITES_TEXT,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	if (!base) {
		struct prof_metric_choice *choice = &comparison.choice;
		struct prof_sink *sink =
			prof_cost_of_one(choice, prof_flame_new(&flame, choice, run.out));
		sink = prof_if_by_function(&comparison.grouping, NULL, sink);
		return prof_run(&run, flame.chart ? prof_one_clock_new(prof_inputs_apart_new(
							    PROF_APART_UNNAMED, sink))
						  : sink);
	}
	struct prof_sides sides = { .stacks.by_name = true };
	struct prof_compared profiles[] = {
		{ .paths = &base, .path_count = 1, .sink = prof_sides_sink(&sides, PROF_BASE) },
		{ .paths = run.paths,
		  .path_count = run.path_count,
		  .sink = prof_sides_sink(&sides, PROF_NEW) },
	};
	int result = prof_run_pair(&run, &comparison, new_metric, profiles);
	if (!result)
		result = prof_flame_write(&flame, &sides, comparison.choice.metric, run.out,
					  &run.error);
	prof_stacks_free(&sides.stacks);
	return prof_run_end(&run, result);
}
