/* The part of filter/select/trim.h for spans and marks. At every moment the spans that it has left
 * open on a thread are what the rules make of the spans that are really open there. */
#ifndef PROF_FILTER_SELECT_TRIM_SPANS_H
#define PROF_FILTER_SELECT_TRIM_SPANS_H
#include "analysis/spans.h"
#include "filter/select/stack-rules.h"
#include "filter/select/switches.h"

/* Free the first two. */
struct prof_trim_spans {
	struct prof_spans spans;
	struct prof_map switches;
	struct prof_matcher *matcher;
	struct prof_path root;
	struct prof_sink *next;
};

void prof_trim_spans_init(struct prof_trim_spans *self, struct prof_matcher *matcher,
			  struct prof_sink *next);
/* Takes records of every kind, but puts only spans and marks. */
int prof_trim_spans_put(struct prof_trim_spans *self, const struct prof_record *rec,
			struct prof_error *err);
int prof_trim_spans_end_input(struct prof_trim_spans *self, struct prof_error *err);
#endif
