#include "filter/rename/from-attr.h"
#include "filter/rename/rename.h"
#include "filter/rename/rules.h"
#include "filter/select/trim.h"
#include "run/run.h"

static struct prof_rename_steps steps;
static struct prof_prefix_map paths;
static const char *key;
static struct prof_error rules_error;
static bool rules_failed;

/* A mistake in the file is bad input, not misuse, so it is reported once the run has begun. */
static PROF_OPTION_PARSER(load_rules)
{
	(void)err;
	rules_failed = rules_failed || prof_rename_rules_load(option->target, text, &rules_error);
	return 0;
}

static const struct prof_option options[] = {
	{ 'e', "expression", "s/RE/TEXT/", prof_option_substitution, &steps,
	  "replace in names; the flags are g and i" },
	{ 0, "rules", "FILE", load_rules, &steps,
	  "apply the rename and hide rules of a YAML file" },
	{ 0, "demangle", NULL, prof_option_demangle, &steps, "demangle C++ and Rust names" },
	{ 0, "simplify", NULL, prof_option_simplify, &steps,
	  "demangle, then drop templates, parameters, hashes and lambda numbers" },
	{ 0, "from-attr", "KEY", prof_option_string, &key,
	  "add this attr's value to names, first" },
	PROF_PREFIX_MAP_OPTION(&paths),
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-rename",
	.summary = "change the names of functions and the paths of files",
	.product = PROF_WRITES_STREAM,
	.options = options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	if (rules_failed) {
		run.error = rules_error;
		return prof_run_end(&run, -1);
	}
	struct prof_stack_rules rules = { .hidden = steps.hidden };
	struct prof_sink *sink = prof_trim_new(&rules, run.to->emit(run.out));
	int status = prof_run(&run, prof_from_attr_new(key, prof_rename_new(&steps, &paths, sink)));
	prof_rename_steps_free(&steps);
	return status;
}
