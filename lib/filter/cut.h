/* Cuts a window of time out of the input. */
#ifndef PROF_FILTER_CUT_H
#define PROF_FILTER_CUT_H
#include "filter/patterns.h"
#include "record/sink.h"

struct prof_moment {
	bool given;
	bool relative; /* to the least time in the input */
	struct prof_num time;
};

PROF_OPTION_PARSER(prof_option_moment); /* struct prof_moment, from "4s" or "+4s" */

struct prof_cut_options {
	struct prof_moment start, end;
	struct prof_patterns during; /* compiled */
};

/* The options must outlive the sink. */
struct prof_sink *prof_cut_new(struct prof_cut_options *options, struct prof_sink *next);
#endif
