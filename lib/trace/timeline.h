/* Builds a timeline: takes spans, begins, ends and points, of any threads in any order, and puts
 * records that nest, thread by thread. It sorts in bounded memory, pairs each end with its begin,
 * clips what overlaps by rounding, and gives extra lanes to spans that cross.
 *
 *	struct prof_timeline timeline = { .sink = sink };
 *	... prof_timeline_add(&timeline, &interval, err) ...
 *	prof_timeline_finish(&timeline, err);
 *	prof_timeline_free(&timeline);
 *
 * The result depends on the order in which intervals are added, but not on how they are batched. */
#ifndef PROF_TRACE_TIMELINE_H
#define PROF_TRACE_TIMELINE_H
#include "analysis/time-range.h"
#include "trace/arrival.h"
#include "trace/pairs.h"

/* Among the leave's own attrs, of a span that outlasted a window. */
#define PROF_UNCLOSED "unclosed:=true"

/* A stretch of an input's intervals, which any thread can collect. Zeroed is empty. */
struct prof_timeline_batch {
	struct prof_sort_batch intervals, grouped_edges;
	struct prof_arrival *arrivals; /* one for each track of the intervals */
	size_t arrival_capacity;
};

/* Zeroed but for the first two groups of members, of which only the sink is needed. */
struct prof_timeline {
	/* To be set before the first interval. */
	struct prof_sink *sink;
	const struct prof_metric *counter; /* the metric of the intervals' readings */
	prof_repeated_attr *repeated_attr;
	/* For a live input: put each interval at once, unsorted, unless it is a group's edge. */
	bool is_live;

	/* To be set before the finish. */
	int64_t rounding; /* an overlap of so many nanoseconds comes from rounding */
	bool is_window;	  /* spans that are open at the end outlasted the recording: close them */
	/* The format lets begins and ends come in any order, and at equal times keeps theirs. */
	bool edges_come_unsorted;
	struct prof_moment end; /* the sink drops what lies after it */

	/* What a decoder should warn of, once finished. */
	uint64_t unclosed;	     /* begins without an end */
	uint64_t stray_ends;	     /* ends that named no open span */
	uint64_t edges_out_of_order; /* sorted, where that changed which ones pair */
	uint64_t spans_out_of_order; /* if live: those that could not be nested */
	/* Known once started. */
	bool has_lasting_spans, has_asides;

	bool is_started;
	struct prof_outlet outlet;
	struct prof_timeline_batch singles;
	struct prof_sorter intervals, grouped_edges, grouped_spans;
	struct prof_timeline_thread *threads;
	size_t thread_count, thread_capacity;
	struct prof_map by_identity;
};

int prof_timeline_add(struct prof_timeline *timeline, const struct prof_interval *interval,
		      struct prof_error *err);
/* Optional. Puts the untimed intervals, so that other records can follow them. Add no more. */
int prof_timeline_start(struct prof_timeline *timeline, struct prof_error *err);
/* Puts all the records that are left. */
int prof_timeline_finish(struct prof_timeline *timeline, struct prof_error *err);
void prof_timeline_free(struct prof_timeline *timeline);

/* One of the thread_count that the batches taken so far had. */
const struct prof_thread *prof_timeline_thread(const struct prof_timeline *timeline, size_t index);
/* These two are for a timeline that has been started. */
const struct prof_thread *prof_timeline_named(const struct prof_timeline *timeline,
					      const struct prof_thread *thread);
int prof_timeline_read_asides(const struct prof_timeline *timeline, prof_interval_visitor *visit,
			      void *context, struct prof_error *err);

/* To parse on several threads, fill and sort a batch on each, and take them in the input's order.
 * Taking clears the batch. */
void prof_timeline_batch_add(struct prof_timeline_batch *batch,
			     const struct prof_interval *interval);
void prof_timeline_batch_sort(struct prof_timeline_batch *batch);
int prof_timeline_take(struct prof_timeline *timeline, struct prof_timeline_batch *batch,
		       struct prof_error *err);
void prof_timeline_batch_clear(struct prof_timeline_batch *batch);
void prof_timeline_batch_free(struct prof_timeline_batch *batch);
#endif
