/* Reading the profiles of a comparison, all in the metric of the first. */
#ifndef PROF_RUN_COMPARE_H
#define PROF_RUN_COMPARE_H
#include "analysis/cost.h"
#include "function/filter.h"
#include "run/run.h"

/* What the profiles of a comparison share. Options set the first three. */
struct prof_comparison {
	struct prof_metric_choice choice;
	struct prof_grouping grouping;
	const char *through; /* or NULL */
	struct prof_functions functions;
};

/* One profile of a comparison. */
struct prof_compared {
	const char *const *paths; /* none means standard input */
	size_t path_count;
	struct prof_sink *sink; /* takes one metric's cost */
	/* If set, it puts filters before all else. */
	struct prof_sink *(*filter)(void *context, struct prof_sink *next);
	void *context;

	/* Reading sets these. */
	struct prof_num idle; /* the cost that was kept from the sink */
	bool has_cost;
};

/* Reads the profile, and finishes and destroys its sink. The first call settles the metric. A
 * profile that lacks it, or of which much was lost, is a failure: that would look like a gain. */
int prof_run_compared(struct prof_run *run, struct prof_comparison *comparison,
		      struct prof_compared *profile);
/* Does that for a base and then a new profile. The metric goes by new_name there, unless that is
 * NULL. */
int prof_run_pair(struct prof_run *run, struct prof_comparison *comparison, const char *new_name,
		  struct prof_compared profiles[2]);

#define PROF_NEW_METRIC_OPTION(name)                               \
	{                                                          \
		0, "new-metric", "NAME", prof_option_string, name, \
			"the metric's name in the new profile"     \
	}
#define PROF_THROUGH_OPTION(command)                                     \
	{                                                                \
		0, "through", "COMMAND", prof_option_string, command,    \
			"pass each input's stream through this pipeline" \
	}
#define PROF_NORMALIZE_OPTION(flag)                                 \
	{                                                           \
		0, "normalize", NULL, prof_option_flag, flag,       \
			"scale the new profile to the base's total" \
	}
#endif
