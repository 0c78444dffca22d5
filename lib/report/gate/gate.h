/* Decides whether new runs are slower than base runs. prof-gate(1) states the method. */
#ifndef PROF_REPORT_GATE_GATE_H
#define PROF_REPORT_GATE_GATE_H
#include "report/gate/rules.h"
#include "report/table.h"

/* From best to worst. */
enum prof_outcome {
	PROF_PASS,
	PROF_UNDECIDED,
	PROF_REGRESSION,
	PROF_OUTCOME_COUNT,
};

/* One cost held against one limit. Amounts are in the metric's unit. */
struct prof_check {
	const struct prof_name *name; /* NULL for the whole program */
	enum prof_measure measure;
	const double *series;
	const struct prof_ceiling *ceiling; /* or NULL, and then the limit is fail_over */
	double fail_over;
	double base, now; /* means */

	enum prof_outcome outcome;
	double change; /* from the base, with the machine's noise taken out */
	double margin; /* how much of it, or of `now`, chance could explain */
	/* The finding that this check only repeats, or NULL; and a list of those, nearest first. */
	struct prof_check *cause, *next_effect;
};

static inline bool prof_check_is_function_change(const struct prof_check *check)
{
	return check->name && !check->ceiling;
}

struct prof_verdict {
	enum prof_outcome outcome;
	struct prof_check *checks; /* the whole program first, then the worst */
	size_t count, capacity;
	size_t runs_needed; /* on each side, to settle what is undecided */
	bool is_exact;
	bool lacks_spread; /* a side has only one run */
};

/* True for counts that a simulator gives, which are the same in every run. */
bool prof_metric_is_exact(const struct prof_metric *metric);

/* Zero the verdict and set is_exact. Free verdict->checks even after a failure. */
int prof_gate_list_checks(const struct prof_runs *runs, struct prof_rules *rules,
			  struct prof_verdict *verdict, struct prof_error *err);
int prof_gate_judge(const struct prof_runs *runs, struct prof_verdict *verdict,
		    struct prof_error *err);

/* Sets the causes of a judged verdict, by the calls of one new run. */
int prof_gate_find_causes(struct prof_verdict *verdict, const struct prof_graph *graph,
			  struct prof_error *err);

#define PROF_GATE_FORMATS PROF_TABLE_FORMATS "|junit"

struct prof_gate_report {
	const struct prof_verdict *verdict;
	const struct prof_runs *runs;
	const struct prof_metric *metric;
	int format; /* the place in PROF_GATE_FORMATS */
	bool all;   /* people see the checks that passed too */
};

/* Gives the report's heading as a note. */
void prof_gate_note(const struct prof_gate_report *report);
int prof_gate_write(const struct prof_gate_report *report, struct prof_output *out,
		    struct prof_error *err);
#endif
