/* Finds the causes of spans, by their flows or by an attr that they share. */
#ifndef PROF_FILTER_LINK_CAUSES_H
#define PROF_FILTER_LINK_CAUSES_H
#include "analysis/stack-tree.h"
#include "filter/link/ends.h"
#include "filter/patterns.h"
#include "record/attr-path.h"
#include "record/inputs.h"
#include "trace/flow-copies.h"

#define PROF_CAUSES_WANTS (PROF_WANT_EVENT_ATTRS | PROF_WANT_INPUTS)

struct prof_link_options {
	struct prof_patterns flows; /* none means all */
	const char *key;	    /* or NULL */
};

/* For a command's check. `flags` are those of the patterns. */
int prof_link_options_check(struct prof_link_options *options, unsigned flags,
			    struct prof_error *err);

/* Zero it and set the options. */
struct prof_causes {
	struct prof_link_options *options;
	struct prof_stack_tree stacks;
	struct prof_links links;
	struct prof_ends ends;
	struct prof_span_place next; /* that of the next span to open */
	bool has_flows;

	struct prof_watched_track *by_track;
	size_t track_capacity;
	struct prof_flow_copies copies;
	struct prof_inputs inputs;
	struct prof_attr_search search;
	struct prof_buf id;
};

/* Show it each record right after `spans` has taken that, and each span as it closes. */
int prof_causes_see(struct prof_causes *causes, struct prof_spans *spans,
		    const struct prof_record *rec, struct prof_error *err);
int prof_causes_close(struct prof_causes *causes, const struct prof_track *track,
		      struct prof_error *err);
void prof_causes_end_input(struct prof_causes *causes);
/* A filter that does those three. It passes everything on, with the spans repaired. */
struct prof_sink *prof_causes_new(struct prof_causes *causes, struct prof_sink *next);

/* Makes the links, to be settled. 1, or 0 if there are none: see filter/link/refusal.h. */
int prof_causes_pair(struct prof_causes *causes, struct prof_error *err);
void prof_causes_free(struct prof_causes *causes);
#endif
