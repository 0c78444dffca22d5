/* What a row of a report stands for: --by. */
#ifndef PROF_ANALYSIS_GROUPING_H
#define PROF_ANALYSIS_GROUPING_H
#include "base/option.h"
#include "record/attr-path.h"
#include "record/sink.h"

enum prof_by {
	PROF_BY_FUNCTION,
	PROF_BY_NAME,
	PROF_BY_LINE,
	PROF_BY_FILE,
	PROF_BY_MODULE,
	PROF_BY_THREAD,
	PROF_BY_PROCESS,
	PROF_BY_INPUT,
	PROF_BY_ATTR,
};

/* Zeroed is by function. */
struct prof_grouping {
	enum prof_by by;
	const char *attr;
	/* For comparisons: threads, processes and inputs go by what another run would call them. */
	bool across_runs;
};

/* The group of records that lack the attr. */
#define PROF_NO_VALUE "(none)"

PROF_OPTION_PARSER(prof_option_grouping);
#define PROF_GROUPING_OPTION(grouping)                                                     \
	{                                                                                  \
		0, "by", "function|name|line|file|module|thread|process|input|attr:KEY",   \
			prof_option_grouping, grouping, "what a row stands for (function)" \
	}
#define PROF_NAMESAKES_OPTION(grouping)                                        \
	{                                                                      \
		0, "by", "function|name", prof_option_choice, &(grouping)->by, \
			"keep namesakes apart, or sum them (function)"         \
	}
/* The PROF_WANT_* that the grouping needs. */
unsigned prof_grouping_wants(const struct prof_grouping *grouping);

/* True where a frame's name is its row. By function, function/filter.h has seen to that. */
static inline bool prof_grouping_is_by_name(const struct prof_grouping *grouping)
{
	return grouping->by <= PROF_BY_NAME;
}

/* False where a whole record has one label: see analysis/grouper.h. */
static inline bool prof_grouping_is_by_frame(const struct prof_grouping *grouping)
{
	return grouping->by < PROF_BY_THREAD;
}

const struct prof_name *prof_label_of_frame(const struct prof_grouping *grouping,
					    const struct prof_frame *frame);
const struct prof_name *prof_label_of_attrs(const struct prof_grouping *grouping,
					    struct prof_text attrs,
					    struct prof_attr_search *search);
#endif
