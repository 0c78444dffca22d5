/* Cuts a window of time out of the input. */
#ifndef PROF_FILTER_CUT_CUT_H
#define PROF_FILTER_CUT_CUT_H
#include "filter/link/causes.h"
#include "format/request.h"

PROF_OPTION_PARSER(prof_option_moment); /* struct prof_moment, from "4s" or "+4s" */

struct prof_cut_options {
	struct prof_moment start, end;
	struct prof_patterns during; /* compiled */
	uint64_t slowest;	     /* 0 for all that it matches */
	bool follow;
	struct prof_link_options links;
};

/* True if what lies outside the start and the end can bear on the result. */
static inline bool prof_cut_needs_all(const struct prof_cut_options *options)
{
	return options->follow || options->slowest;
}

/* The options must outlive the sink. */
struct prof_sink *prof_cut_new(struct prof_cut_options *options, struct prof_sink *next);
#endif
