/* Sums equal stacks. The output is in an order of its content alone, so that merging merges gives
 * the same bytes as merging their inputs, in any order. */
#ifndef PROF_FILTER_MERGE_MERGE_H
#define PROF_FILTER_MERGE_MERGE_H
#include "filter/merge/groups.h"
#include "record/sink.h"

struct prof_ratio {
	int64_t times, over; /* over > 0 */
};

PROF_OPTION_PARSER(prof_option_ratio); /* struct prof_ratio, from "0.5" or "1/3" */

struct prof_merge_options {
	struct prof_keep keep;
	struct prof_ratio scale;
	bool no_sites;
};

/* The options must outlive the sink. */
struct prof_sink *prof_merge_new(const struct prof_merge_options *options, struct prof_sink *next);
#endif
