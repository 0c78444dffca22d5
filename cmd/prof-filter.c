#include "analysis/estimate.h"
#include "filter/carry.h"
#include "filter/select/min-duration.h"
#include "filter/select/select.h"
#include "filter/select/trim.h"
#include "run/run.h"

static struct prof_stack_rules rules;
static struct prof_selection selection;
static struct prof_num min_duration;
static bool estimate;

#define RULE(name, rule, help)                                                               \
	{                                                                                    \
		0, name, "RE", prof_option_patterns, &rules.patterns[PROF_RULE_##rule], help \
	}

static const struct prof_option options[] = {
	RULE("focus", FOCUS, "keep only stacks with a frame that matches"),
	RULE("ignore", IGNORE, "drop stacks with a frame that matches"),
	RULE("hide", HIDE, "take out the frames that match"),
	RULE("show", SHOW, "take out the frames that do not match"),
	RULE("show-from", SHOW_FROM, "start stacks at the outermost frame that matches"),
	RULE("prune-from", PRUNE_FROM, "end stacks at the innermost function that matches"),
	{ 0, "fold-recursion", NULL, prof_option_flag, &rules.fold_recursion,
	  "make one frame of a function that calls itself" },
	{ 0, "max-depth", "N", prof_option_count, &rules.max_depth, "end stacks after N frames" },
	{ 0, "thread", "RE", prof_option_patterns, &selection.threads,
	  "keep only the threads that match" },
	{ 0, "attr", "KEY=RE", prof_option_keyed_patterns, &selection.attrs,
	  "keep only records with such an attr" },
	{ 0, "drop-attr", "KEY[=RE]", prof_option_keyed_patterns, &selection.dropped_attrs,
	  "drop records with such an attr, or without =RE only the attr" },
	{ 0, "min-duration", "DURATION", prof_option_duration, &min_duration,
	  "drop shorter spans" },
	{ 'F', "fixed-strings", NULL, prof_option_flag, &rules.literal,
	  "patterns are literal text" },
	{ 0, "estimate", NULL, prof_option_flag, &estimate, "estimate stacks from a call graph" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)run;
	for (const struct prof_option *option = options; option->name; option++)
		if ((option->parse == prof_option_patterns ||
		     option->parse == prof_option_keyed_patterns) &&
		    prof_patterns_compile(option->target, rules.literal ? PROF_PATTERN_LITERAL : 0,
					  err))
			return -1;
	return 0;
}

static const struct prof_command command = {
	.name = "prof-filter",
	.summary = "select stacks, frames, spans and threads",
	.product = PROF_WRITES_STREAM,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	struct prof_sink *sink = prof_min_duration_new(min_duration, run.to->emit(run.out));
	struct prof_sink *select = prof_select_new(&selection, sink);
	sink = prof_trim_new(&rules, select);
	/* The rules for stacks, and the estimate, see all threads. */
	if (selection.threads.count && sink == select && !estimate) {
		run.request.wants_thread = prof_selection_has_thread;
		run.request.context = &selection;
	}
	sink = prof_carry_to_end_new(sink);
	return prof_run(&run, estimate ? prof_estimate_new(sink) : sink);
}
