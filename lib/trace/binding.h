/* Finds the span that each mark of a flow belongs to, for a handler of analysis/spans.h. */
#ifndef PROF_TRACE_BINDING_H
#define PROF_TRACE_BINDING_H
#include "analysis/spans.h"
#include "record/packing.h"
#include "trace/flow.h"

/* Gets a mark at a moment when its span is the innermost of the track. */
typedef int prof_bound_visit(void *context, struct prof_track *track,
			     const struct prof_record *mark, const struct prof_flow *flow,
			     struct prof_error *err);

/* One for each track: the marks that wait for its next span. Zeroed is empty. */
struct prof_binding {
	struct prof_buf marks;
	struct prof_packing packing;
};

/* Visits the mark now, or keeps it for the next span, or ignores it if it has none. */
int prof_binding_mark(struct prof_binding *binding, struct prof_track *track,
		      const struct prof_record *mark, const struct prof_flow *flow,
		      prof_bound_visit *visit, void *context, struct prof_error *err);
int prof_binding_release(struct prof_binding *binding, struct prof_track *track,
			 prof_bound_visit *visit, void *context, struct prof_error *err);
/* Forgets the marks, as at the end of an input. It can be used again. */
void prof_binding_free(struct prof_binding *binding);

/* For a span that has just opened: visits the marks that waited for it. */
static inline int prof_binding_open(struct prof_binding *binding, struct prof_track *track,
				    prof_bound_visit *visit, void *context, struct prof_error *err)
{
	return binding->marks.len ? prof_binding_release(binding, track, visit, context, err) : 0;
}
#endif
