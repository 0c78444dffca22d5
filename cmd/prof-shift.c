#include "base/unit.h"
#include "filter/shift.h"
#include "run/run.h"

static struct prof_shift_options shift;
static bool has_by, literal;

static PROF_OPTION_PARSER(parse_by)
{
	struct prof_text rest = prof_text_of(text);
	bool is_earlier = !prof_text_skip(&rest, "+") && prof_text_skip(&rest, "-");
	struct prof_num size, *by = option->target;
	if (!prof_parse_quantity(rest, PROF_TIME, &size) || size.whole < 0)
		return prof_fail(err, "'%s' is not a duration such as 1.5s or -20ms", text);
	has_by = true;
	return (is_earlier ? prof_num_subtract : prof_num_add)(by, size) ? 0
									 : prof_fail_overflow(err);
}

static const struct prof_option options[] = {
	{ 0, "align", "RE", prof_option_patterns, &shift.align,
	  "make the first such span end at one time in every input" },
	{ 0, "causal", NULL, prof_option_flag, &shift.causal,
	  "move processes until no message arrives before it was sent" },
	{ 0, "to-zero", NULL, prof_option_flag, &shift.to_zero, "make the earliest time 0" },
	{ 0, "by", "DURATION", parse_by, &shift.by,
	  "move all later, or with a minus sign earlier" },
	{ 'F', "fixed-strings", NULL, prof_option_flag, &literal, "patterns are literal text" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)run;
	if (!has_by && !shift.to_zero && !shift.align.count && !shift.causal)
		return prof_fail(err, "give --by, --to-zero, --align or --causal");
	return prof_patterns_compile(&shift.align, literal ? PROF_PATTERN_LITERAL : 0, err);
}

static const struct prof_command command = {
	.name = "prof-shift",
	.summary = "move times, and correct clocks that disagree",
	.product = PROF_WRITES_STREAM,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_shift_new(&shift, run.to->emit(run.out)));
}
