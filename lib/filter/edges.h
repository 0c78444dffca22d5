/* For filters that leave parts of a thread's time out: the enters and leaves that they make up at
 * the edges of what stays. A span's `note` holds the time at which it was last entered. */
#ifndef PROF_FILTER_EDGES_H
#define PROF_FILTER_EDGES_H
#include "analysis/spans.h"

/* One amount for each metric. Zeroed is empty. */
struct prof_amounts {
	struct prof_value *values;
	size_t count, capacity;
};

/* The metric's amount, zero if it is new; `guess` is its likely place. NULL if memory ran out. */
struct prof_num *prof_amounts_of(struct prof_amounts *amounts, const struct prof_metric *metric,
				 size_t guess);

/* Gives the record to the spans. For one that is no enter or leave it returns 1, with its thread's
 * track; otherwise 0, or -1. */
static inline int prof_spans_sift(struct prof_spans *spans, const struct prof_record *rec,
				  struct prof_track **track, struct prof_error *err)
{
	if (prof_spans_put(spans, rec, err))
		return -1;
	if (prof_is_span(rec))
		return 0;
	*track = prof_spans_track(spans, rec->thread);
	return *track ? 1 : prof_fail_memory(err);
}

/* One per thread. Zeroed is a fresh start. */
struct prof_edges {
	struct prof_amounts latest; /* the running counters, as last read */
	struct prof_amounts lent;
};

/* Takes in the counters of an enter or leave. */
int prof_edges_read(struct prof_edges *edges, const struct prof_record *rec,
		    struct prof_error *err);
/* The enter or leave of an open span, as if it came at `time`, with the latest readings of the
 * span's counters. It is valid until the next call. */
struct prof_record prof_edges_make(struct prof_edges *edges, enum prof_kind kind,
				   const struct prof_track *track, uint32_t level,
				   struct prof_num time);
void prof_edges_free(struct prof_edges *edges);

/* Puts an enter or leave, real or made up, of the span at `level`, keeping its duration true. */
int prof_put_edge(struct prof_sink *sink, struct prof_track *track, uint32_t level,
		  const struct prof_record *rec, struct prof_error *err);
/* Makes one up and puts it. */
int prof_edges_put(struct prof_edges *edges, enum prof_kind kind, struct prof_track *track,
		   uint32_t level, struct prof_num time, struct prof_sink *sink,
		   struct prof_error *err);
#endif
