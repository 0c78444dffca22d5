/* What there is to judge. It is chosen by size and by the rules, never by how it changed. */
#include <math.h>

#include "report/gate/gate.h"
#include "report/gate/statistics.h"

bool prof_metric_is_exact(const struct prof_metric *metric)
{
	/* The events of callgrind and cachegrind, less the times of system calls. */
	static const char *const events[] = {
		"Ir",	   "Dr",      "Dw",	 "I1mr",    "D1mr", "D1mw",  "ILmr",
		"DLmr",	   "DLmw",    "I2mr",	 "D2mr",    "D2mw", "ILdmr", "DLdmr",
		"DLdmw",   "Bc",      "Bcm",	 "Bi",	    "Bim",  "Ge",    "sysCount",
		"AcCost1", "SpLoss1", "AcCost2", "SpLoss2",
	};
	for (size_t i = 0; i < PROF_COUNT_OF(events); i++)
		if (prof_text_is(metric->name->text, events[i]))
			return true;
	return false;
}

static struct prof_check check_of(const struct prof_runs *runs, const struct prof_name *name,
				  enum prof_measure measure, const double *series)
{
	return (struct prof_check){
		.name = name,
		.measure = measure,
		.series = series,
		.base = runs->base_count ? prof_spread_of(series, runs->base_count).mean : 0,
		.now = prof_spread_of(series + runs->base_count, runs->new_count).mean,
	};
}

static void add(struct prof_verdict *verdict, const struct prof_check *check)
{
	if (PROF_GROW(verdict->checks, verdict->capacity, verdict->count + 1))
		verdict->checks[verdict->count++] = *check;
}

static void add_ceiling(struct prof_verdict *verdict, struct prof_check check,
			const struct prof_ceiling *ceiling)
{
	check.ceiling = ceiling;
	if (ceiling->text)
		add(verdict, &check);
}

static int add_function(const struct prof_runs *runs, struct prof_rules *rules, size_t function,
			const struct prof_check *whole, struct prof_verdict *verdict,
			struct prof_error *err)
{
	struct prof_rule *rule;
	if (prof_rules_find(rules, runs->names[function], &rule, err))
		return -1;
	if (rule && rule->ignore)
		return 0;
	bool has_own_limit = rule && rule->fail_over >= 0;
	double min_share = has_own_limit && rule->name ? 0 : rules->min_share;
	bool is_leaf = !memcmp(prof_runs_series(runs, function, PROF_SELF),
			       prof_runs_series(runs, function, PROF_TOTAL),
			       prof_runs_count(runs) * sizeof(double));
	for (enum prof_measure measure = 0; measure < PROF_MEASURE_COUNT; measure++) {
		struct prof_check check = check_of(runs, runs->names[function], measure,
						   prof_runs_series(runs, function, measure));
		if (rule)
			add_ceiling(verdict, check, &rule->ceilings[measure]);
		if (!runs->base_count || (is_leaf && measure == PROF_TOTAL))
			continue;
		double share = fmax(check.base / whole->base, check.now / whole->now);
		check.fail_over = has_own_limit ? rule->fail_over : rules->fail_over;
		if (share <= 0 || share < min_share)
			continue;
		add(verdict, &check);
		if (rule)
			rule->limits_change = true;
	}
	return 0;
}

int prof_gate_list_checks(const struct prof_runs *runs, struct prof_rules *rules,
			  struct prof_verdict *verdict, struct prof_error *err)
{
	struct prof_check whole = check_of(runs, NULL, PROF_TOTAL, runs->wholes);
	whole.fail_over = rules->fail_over;
	if (runs->base_count)
		add(verdict, &whole);
	add_ceiling(verdict, whole, &rules->whole);
	for (size_t function = 0; function < runs->function_count; function++)
		if (add_function(runs, rules, function, &whole, verdict, err))
			return -1;
	return prof_rules_check_unused(rules, runs, err) ? -1 : prof_memory_check(err);
}
