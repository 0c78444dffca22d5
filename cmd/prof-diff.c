#include "base/note.h"
#include "format/stream/stream.h"
#include "report/diff.h"
#include "run/compare.h"

static struct prof_diff_options diff = { .max_rows = 20 };
static struct prof_comparison comparison = { .grouping.across_runs = true };
static const char *new_metric;
static int format;

static const struct prof_option options[] = {
	PROF_METRIC_OPTION(&comparison.choice.wanted),
	PROF_NEW_METRIC_OPTION(&new_metric),
	PROF_NORMALIZE_OPTION(&diff.normalize),
	PROF_THROUGH_OPTION(&comparison.through),
	PROF_GROUPING_OPTION(&comparison.grouping),
	{ 'n', "limit", "N", prof_option_count, &diff.max_rows, "show N rows (20); 0 shows all" },
	{ 0, "sort", "self|total|calls", prof_option_choice, &diff.sort,
	  "which change ranks the rows (self)" },
	{ 0, "format", PROF_TABLE_FORMATS "|stream", prof_option_choice, &format,
	  "a table, or signed samples (text)" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	if (run->path_count != PROF_SIDE_COUNT)
		return prof_fail(err, "needs two files, BASE and NEW");
	if (format < PROF_TABLE_FORMAT_COUNT) {
		diff.format = (enum prof_table_format)format;
		return 0;
	}
	if (diff.sort == PROF_DIFF_BY_CALLS)
		return prof_fail(err, "--format stream compares costs, not calls");
	if (!prof_grouping_is_by_frame(&comparison.grouping))
		return prof_fail(
			err,
			"--format stream compares stacks, not threads, processes, inputs or attrs");
	run->product = PROF_WRITES_STREAM;
	return 0;
}

static const struct prof_command command = {
	.name = "prof-diff",
	.summary = "show what changed between two profiles",
	.operands = "BASE NEW",
	.product = PROF_WRITES_TEXT,
	.options = options,
	.check = check,
};

static int read_sides(struct prof_run *run, struct prof_sink *base, struct prof_sink *now)
{
	struct prof_compared profiles[] = {
		{ .paths = run->paths, .path_count = 1, .sink = base },
		{ .paths = run->paths + 1, .path_count = 1, .sink = now }
	};
	int result = prof_run_pair(run, &comparison, new_metric, profiles);
	diff.idle[PROF_BASE] = profiles[PROF_BASE].idle;
	diff.idle[PROF_NEW] = profiles[PROF_NEW].idle;
	size_t count;
	const struct prof_note *notes = prof_notes(&count);
	for (size_t i = 0; i < count; i++)
		diff.is_cut |= notes[i].is_cut;
	return result;
}

static int write_table(struct prof_run *run)
{
	struct prof_graph graphs[] = { { .grouping = comparison.grouping },
				       { .grouping = comparison.grouping } };
	int result = read_sides(run, prof_graph_sink(&graphs[0]), prof_graph_sink(&graphs[1]));
	if (!result)
		result = prof_diff_write_table(&diff, graphs, comparison.choice.metric, run->out,
					       &run->error);
	prof_graph_free(&graphs[PROF_BASE]);
	prof_graph_free(&graphs[PROF_NEW]);
	return result;
}

static int write_stream(struct prof_run *run)
{
	struct prof_sides sides = { .stacks.by_name =
					    prof_grouping_is_by_name(&comparison.grouping) };
	struct prof_sink *writer = prof_stream_writer_new(run->out);
	int result = read_sides(run, prof_sides_sink(&sides, PROF_BASE),
				prof_sides_sink(&sides, PROF_NEW));
	if (!result && !writer)
		result = prof_fail_memory(&run->error);
	if (!result)
		result = prof_diff_put_samples(&sides, diff.normalize, comparison.choice.metric,
					       writer, &run->error);
	if (!result)
		result = prof_run_finish(run, writer);
	prof_sink_destroy(writer);
	prof_stacks_free(&sides.stacks);
	return result;
}

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	bool as_stream = run.product == PROF_WRITES_STREAM;
	return prof_run_end(&run, as_stream ? write_stream(&run) : write_table(&run));
}
