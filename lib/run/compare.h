/* Reading the profiles of a comparison, all in the metric of the first. */
#ifndef PROF_RUN_COMPARE_H
#define PROF_RUN_COMPARE_H
#include "analysis/cost.h"
#include "run/run.h"

/* Reads the paths as one profile into a sink that takes one metric's cost, and finishes and
 * destroys the sink. The first call settles choice->metric. A profile without it is a failure:
 * nothing would look like an improvement. */
int prof_run_compared(struct prof_run *run, const char *const *paths, size_t count,
		      struct prof_metric_choice *choice, struct prof_sink *sink);
/* Does that for a base, into sinks[0], and for the new paths (none means standard input), into
 * sinks[1]. The metric goes by new_name there, unless that is NULL. */
int prof_run_pair(struct prof_run *run, const char *base, const char *const *paths, size_t count,
		  struct prof_metric_choice *choice, const char *new_name,
		  struct prof_sink *sinks[2]);

#define PROF_NEW_METRIC_OPTION(name)                               \
	{                                                          \
		0, "new-metric", "NAME", prof_option_string, name, \
			"the metric's name in the new profile"     \
	}
#define PROF_NORMALIZE_OPTION(flag)                                 \
	{                                                           \
		0, "normalize", NULL, prof_option_flag, flag,       \
			"scale the new profile to the base's total" \
	}
#endif
