/* Where records become cost. Every sink that sums sits behind one of these filters, and sees only
 * samples, arcs and metas, with each metric name in one unit. A span arrives when it closes, as a
 * sample with the whole stack, its start time, its self cost, and a prof_call. */
#ifndef PROF_ANALYSIS_COST_H
#define PROF_ANALYSIS_COST_H
#include "base/option.h"
#include "record/sink.h"

struct prof_call {
	const struct prof_num *totals; /* the inclusive cost, for each of the record's values */
	bool outermost;		       /* no span above it has its name and first metric */
	bool has_gaps;		       /* spans above it may lack that metric */
	struct prof_track *track;      /* on which it is the innermost span */
	const struct prof_num *end;    /* the time at which it closed */
};

/* One number per frame of the call's stack, kept while that span is open and zero at first. With
 * them a table finds the stack without walking all of it. Each owner has its own. NULL if memory
 * ran out. */
uint32_t *prof_call_memo(const struct prof_call *call, const void *owner);
/* The attrs with which a span of the call's stack was entered, if the sink wants those. */
struct prof_text prof_call_attrs(const struct prof_call *call, uint32_t level);
/* False if a span of the call's stack lacks the counter, and so does not include this call's. */
bool prof_call_has_counter(const struct prof_call *call, uint32_t level,
			   const struct prof_metric *counter);

struct prof_metric_choice {
	const char *wanted;		  /* --metric, or NULL for the input's default */
	const struct prof_metric *metric; /* once known; still NULL at the end for empty input */
	/* The first metric is the default even without cost, since another profile may have some.
	 */
	bool keeps_first;
};

#define PROF_METRIC_OPTION(wanted)                                 \
	{                                                          \
		'm', "metric", "NAME", prof_option_string, wanted, \
			"use this metric, not the default"         \
	}

/* Passes on every metric. */
struct prof_sink *prof_cost_of_all(struct prof_sink *next);
/* Passes on the chosen metric as the only value, and drops the records that lack it. It fails if
 * an input has metrics but not that one. A metric that is set beforehand fixes the unit. */
struct prof_sink *prof_cost_of_one(struct prof_metric_choice *choice, struct prof_sink *next);
/* True if the chain only sums, and would count the time of spans that came next, not their
 * counters. */
bool prof_cost_ignores_readings(const struct prof_sink *chain);
/* False if the chain allows PROF_ALLOW_BARE_OTHERS, and is sure to count none of these metrics. */
bool prof_cost_counts(const struct prof_sink *chain, const struct prof_value *values,
		      uint32_t count);
/* The spans that one of these filters has open. */
struct prof_spans *prof_cost_spans(struct prof_sink *cost);
#endif
