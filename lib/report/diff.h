/* What changed between two profiles: as a table of functions, or as signed samples. */
#ifndef PROF_REPORT_DIFF_H
#define PROF_REPORT_DIFF_H
#include "analysis/graph.h"
#include "report/sides.h"
#include "report/table.h"

struct prof_diff_options {
	uint64_t max_rows; /* 0 for all */
	enum {
		PROF_DIFF_BY_SELF,
		PROF_DIFF_BY_TOTAL,
		PROF_DIFF_BY_CALLS,
	} sort;
	bool normalize;
	bool is_cut; /* an input is, and the heading must say so */
	enum prof_table_format format;
	struct prof_num idle[PROF_SIDE_COUNT]; /* the cost that the graphs were not given */
};

/* The graphs are finished, and indexed by prof_side. */
int prof_diff_write_table(const struct prof_diff_options *options, const struct prof_graph *graphs,
			  const struct prof_metric *metric, struct prof_output *out,
			  struct prof_error *err);
/* Puts a sample of new minus base for each stack that changed. */
int prof_diff_put_samples(struct prof_sides *sides, bool normalize,
			  const struct prof_metric *metric, struct prof_sink *sink,
			  struct prof_error *err);
#endif
