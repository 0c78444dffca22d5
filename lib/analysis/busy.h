/* For how long threads, processes or inputs have some span open. */
#ifndef PROF_ANALYSIS_BUSY_H
#define PROF_ANALYSIS_BUSY_H
#include "analysis/grouping.h"
#include "base/pattern.h"

struct prof_busy_row {
	const struct prof_name *name;
	struct prof_num extent, busy, idle;
	struct prof_num matched; /* while a span that matches is open */
	struct prof_num overlap; /* of that, while another thread or lane is busy outside those */
};

/* Set the first two. The rest is there once the sink has finished, for as long as it lives. */
struct prof_busy {
	enum prof_by by;	      /* thread, process or input */
	struct prof_pattern *pattern; /* or NULL */

	struct prof_busy_row *rows; /* by input, and then by id */
	size_t row_count;
	bool has_matches, has_lanes;
};

/* A filter that passes nothing on, and fills in *busy before `next` is finished. */
struct prof_sink *prof_busy_new(struct prof_busy *busy, struct prof_sink *next);
#endif
