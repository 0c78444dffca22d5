#include "filter/rename/rules.h"
#include "format/tensorflow/ops.h"
#include "fuzz.h"
#include "report/gate/rules.h"

#define PATH "settings"

void fuzz_settings(struct prof_text input)
{
	struct prof_error err;
	const struct prof_name *name = prof_name(PROF_TEXT("std::vector<int>::push_back(int)"));
	fuzz_write_file(PATH, input);

	struct prof_rename_steps steps = { 0 };
	struct prof_renamed renamed;
	if (prof_rename_rules_load(&steps, PATH, &err) == 0)
		prof_rename_steps_apply(&steps, name, &renamed, &err);
	prof_rename_steps_free(&steps);

	struct prof_rules budgets = PROF_RULES_DEFAULTS;
	struct prof_rule *rule;
	if (prof_rules_load(&budgets, PATH, &err) == 0 &&
	    prof_rules_resolve(&budgets, prof_metric_time(), &err) == 0)
		prof_rules_find(&budgets, name, &rule, &err);
	prof_rules_free(&budgets);

	struct prof_tf_ops ops = { 0 };
	prof_tf_ops_load(&ops, PATH, &err);
	prof_tf_ops_free(&ops);
}
