#include "filter/link/link.h"
#include "run/run.h"

static struct prof_link_options links;
static bool literal;

static const struct prof_option options[] = {
	{ 0, "flow", "RE", prof_option_patterns, &links.flows,
	  "go only by the flows of this name" },
	{ 0, "key", "KEY", prof_option_string, &links.key,
	  "link the spans that share this attr, in place of flows" },
	{ 'F', "fixed-strings", NULL, prof_option_flag, &literal, "patterns are literal text" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)run;
	return prof_link_options_check(&links, literal ? PROF_PATTERN_LITERAL : 0, err);
}

static const struct prof_command command = {
	.name = "prof-link",
	.summary = "put each span under the stack that launched it",
	.product = PROF_WRITES_STREAM,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_link_new(&links, run.to->emit(run.out)));
}
