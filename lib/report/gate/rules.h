/* The budgets of prof-gate(1). */
#ifndef PROF_REPORT_GATE_RULES_H
#define PROF_REPORT_GATE_RULES_H
#include "base/pattern.h"
#include "report/gate/runs.h"

#define PROF_UNSET (-1.0)

/* An absolute limit. */
struct prof_ceiling {
	const struct prof_name *text; /* as typed; NULL if there is no limit */
	size_t line;
	/* prof_rules_resolve sets these. */
	bool is_share;
	double value; /* a share of the run, or in the metric's unit */
};

struct prof_rule {
	const struct prof_name *name; /* either this or the pattern */
	struct prof_pattern *pattern;
	size_t line;
	bool ignore;
	double fail_over; /* a share of the base, or PROF_UNSET */
	struct prof_ceiling ceilings[PROF_MEASURE_COUNT];
	bool used;
	bool limits_change; /* some check has its fail_over */
};

struct prof_rules {
	double fail_over, min_share;
	struct prof_ceiling whole;
	struct prof_rule *list;
	size_t count;
	const char *path;
};

#define PROF_RULES_DEFAULTS                          \
	{                                            \
		.fail_over = 0.05, .min_share = 0.01 \
	}

/* Replaces the settings that the file has. Free the rules even after a failure. */
int prof_rules_load(struct prof_rules *rules, const char *path, struct prof_error *err);
/* Reads the absolute limits in the metric's unit. */
int prof_rules_resolve(struct prof_rules *rules, const struct prof_metric *metric,
		       struct prof_error *err);
/* Sets *rule to the first that fits the name, or to NULL. */
int prof_rules_find(struct prof_rules *rules, const struct prof_name *name, struct prof_rule **rule,
		    struct prof_error *err);
/* Once the checks are listed: warns of each limit that applies to none, and fails if that is
 * because the rule misses a function that the runs have. */
int prof_rules_check_unused(const struct prof_rules *rules, const struct prof_runs *runs,
			    struct prof_error *err);
void prof_rules_free(struct prof_rules *rules);
/* 1 if the rule names or matches the function, by its name or its label. */
int prof_rule_fits(const struct prof_rule *rule, const struct prof_name *name,
		   struct prof_error *err);
#endif
