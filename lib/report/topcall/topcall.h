/* Ranks functions by their cost: as a list, by caller or callee, as a tree, or over time. */
#ifndef PROF_REPORT_TOPCALL_TOPCALL_H
#define PROF_REPORT_TOPCALL_TOPCALL_H
#include "analysis/grouping.h"
#include "base/pattern.h"
#include "report/table.h"

struct prof_topcall_options {
	uint64_t most_rows; /* 0 for all */
	enum {
		PROF_SORT_SELF,
		PROF_SORT_TOTAL,
		PROF_SORT_CALLS,
		PROF_SORT_DEFAULT
	} sort;
	const char *metric;
	struct prof_grouping grouping;
	enum prof_table_format format;
	struct prof_pattern *callers, *callees; /* of the functions that match */
	bool tree, bottom_up, latency, imbalance;
	struct prof_num every; /* zero for the whole run */
};

/* Fails if the options ask for two views at once. */
int prof_topcall_check(const struct prof_topcall_options *options, struct prof_error *err);
struct prof_sink *prof_topcall_new(const struct prof_topcall_options *options,
				   struct prof_output *out);
#endif
