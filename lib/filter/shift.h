/* Moves times, by a shift for each process. */
#ifndef PROF_FILTER_SHIFT_H
#define PROF_FILTER_SHIFT_H
#include "filter/patterns.h"
#include "record/sink.h"

/* In the order in which they apply. */
struct prof_shift_options {
	struct prof_patterns align;
	bool causal, to_zero;
	struct prof_num by;
};

struct prof_sink *prof_shift_new(struct prof_shift_options *options, struct prof_sink *next);
#endif
