#include "base/note.h"
#include "report/gate/files.h"
#include "report/gate/gate.h"
#include "run/compare.h"

enum {
	EXIT_REGRESSION = 3,
	EXIT_TOO_LITTLE_DATA = 4
};

static struct prof_run_files base_files, new_files, *current_files;
static struct prof_comparison comparison = { .grouping.across_runs = true };
static struct prof_gate_report report;
static double fail_over = PROF_UNSET, min_share = PROF_UNSET;
static const char *rules_path;
static bool exact, normalize;
static struct prof_graph last_run; /* its calls tell causes from effects */

/* An operand, which has no target, joins the side that was named last. */
static PROF_OPTION_PARSER(parse_file)
{
	current_files = option->target ? option->target : current_files;
	if (!current_files)
		return prof_fail(err, "\"%s\" follows neither --base nor --new", text);
	return prof_run_files_add(current_files, text, err);
}

static const struct prof_option options[] = {
	{ 0, "base", "FILE...", parse_file, &base_files,
	  "runs of the old build, one in each file" },
	{ 0, "new", "FILE...", parse_file, &new_files, "runs of the new build" },
	{ 0, "fail-over", "PERCENT", prof_option_percent, &fail_over,
	  "the slowdown to allow (5%)" },
	{ 0, "min-share", "PERCENT", prof_option_percent, &min_share,
	  "skip smaller functions (1%)" },
	{ 0, "rules", "FILE", prof_option_string, &rules_path,
	  "budgets and absolute limits, in YAML" },
	{ 0, "exact", NULL, prof_option_flag, &exact, "the counts are the same in every run" },
	PROF_METRIC_OPTION(&comparison.choice.wanted),
	{ 0, "normalize", NULL, prof_option_flag, &normalize,
	  "scale all runs to the base's mean, to judge shares" },
	PROF_THROUGH_OPTION(&comparison.through),
	PROF_GROUPING_OPTION(&comparison.grouping),
	{ 0, "format", PROF_GATE_FORMATS, prof_option_choice, &report.format,
	  "the report's form (text)" },
	{ 0, "all", NULL, prof_option_flag, &report.all, "also list the checks that passed" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)run;
	if (!new_files.count || (!base_files.count && !rules_path))
		return prof_fail(err, "needs --base FILE... and --new FILE...");
	return normalize && !base_files.count ? prof_fail(err, "--normalize needs --base") : 0;
}

static const struct prof_command command = {
	.name = "prof-gate",
	.summary = "fail if new runs are slower than base runs, beyond their noise",
	.operands = "--base FILE... --new FILE...",
	.product = PROF_WRITES_TEXT,
	.needs_whole_input = true,
	.options = options,
	.operand = &(const struct prof_option){ .parse = parse_file },
	.check = check,
};

static int read_runs(struct prof_run *run, const struct prof_run_files *files,
		     struct prof_runs *runs)
{
	int result = 0;
	for (size_t i = 0; !result && i < files->count; i++) {
		bool is_last = files == &new_files && i + 1 == files->count;
		prof_graph_free(&last_run);
		last_run = (struct prof_graph){
			.grouping = comparison.grouping,
			.with_edges = is_last && prof_grouping_is_by_frame(&comparison.grouping)
		};
		struct prof_compared one = { .paths = &files->list[i].path,
					     .path_count = 1,
					     .sink = prof_graph_sink(&last_run) };
		result = prof_run_compared(run, &comparison, &one);
		if (!result && prof_runs_add(runs, &last_run, &run->error))
			result = prof_error_in(&run->error, files->list[i].path);
		runs->idle += prof_num_to_double(one.idle);
	}
	return result;
}

static bool is_exact(void)
{
	if (exact || prof_metric_is_exact(comparison.choice.metric))
		return true;
	/* No glob names one file again and again on both sides: that is meant to stand for all. */
	bool repeats = base_files.count == 1 && base_files.repeats && new_files.count == 1 &&
		       new_files.repeats;
	prof_warn(repeats, "each side repeats one run, which is judged as with --exact: no noise "
			   "was measured");
	return repeats;
}

static int judge(struct prof_run *run, struct prof_rules *rules, struct prof_runs *runs,
		 struct prof_verdict *verdict)
{
	struct prof_error *err = &run->error;
	if (rules_path && prof_rules_load(rules, rules_path, err))
		return -1;
	rules->fail_over = fail_over >= 0 ? fail_over : rules->fail_over;
	rules->min_share = min_share >= 0 ? min_share : rules->min_share;
	if (read_runs(run, &base_files, runs) || read_runs(run, &new_files, runs) ||
	    prof_run_files_check_apart(&base_files, &new_files, err))
		return -1;
	verdict->is_exact = is_exact();
	if (normalize)
		prof_runs_normalize(runs);
	if (prof_rules_resolve(rules, comparison.choice.metric, err) ||
	    prof_gate_list_checks(runs, rules, verdict, err))
		return -1;
	if (!verdict->count)
		return prof_fail_file(err, rules_path,
				      "no absolute limit applies, and there is no --base");
	/* Finishing an empty sink holds the rules' warnings to --strict. */
	if (prof_run_finish(run, &(struct prof_sink){ 0 }) || prof_gate_judge(runs, verdict, err) ||
	    prof_gate_find_causes(verdict, &last_run, err))
		return -1;
	report.verdict = verdict;
	report.runs = runs;
	report.metric = comparison.choice.metric;
	/* A log should say why the job failed, wherever the report goes. */
	if (verdict->outcome != PROF_PASS && (run->output_path || report.format != PROF_TABLE_TEXT))
		prof_gate_note(&report);
	return prof_gate_write(&report, run->out, err);
}

int main(int argc, char **argv)
{
	static const int statuses[PROF_OUTCOME_COUNT] = {
		[PROF_UNDECIDED] = EXIT_TOO_LITTLE_DATA, [PROF_REGRESSION] = EXIT_REGRESSION
	};
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	struct prof_rules rules = PROF_RULES_DEFAULTS;
	struct prof_runs runs = { .base_count = base_files.count, .new_count = new_files.count };
	struct prof_verdict verdict = { 0 };
	int status = prof_run_end(&run, judge(&run, &rules, &runs, &verdict));
	free(verdict.checks);
	prof_runs_free(&runs);
	prof_graph_free(&last_run);
	prof_rules_free(&rules);
	return status ? status : statuses[verdict.outcome];
}
