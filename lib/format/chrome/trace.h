/* A trace while it is decoded: it collects the intervals of its events and puts their records. */
#ifndef PROF_FORMAT_CHROME_TRACE_H
#define PROF_FORMAT_CHROME_TRACE_H
#include "format/chrome/convert.h"
#include "format/chrome/nesting.h"
#include "format/chrome/pairs.h"
#include "trace/spool.h"

struct prof_chrome_thread {
	const struct prof_thread *named;
	uint32_t lane_count;
	struct prof_chrome_nesting nesting;
	/* In file order only. */
	struct prof_chrome_pairs pairs;
	struct prof_num last_time;
};

struct prof_chrome_trace {
	bool in_file_order, pairs_async; /* options, to be set before the first event */
	bool is_whole;			 /* the file was; to be set before the replay */
	/* Chromium records a window of time, so spans that are open at its end are no sign of a
	 * cut. */
	bool is_window;
	const char *file;
	struct prof_outlet outlet;
	struct prof_chrome_tally tally;
	struct prof_chrome_flow_events *flow_events; /* to be set before the first event */
	struct prof_buf samples, stack_frames;	     /* the JSON of these members of the object */

	struct prof_spool events, async_edges;
	struct prof_chrome_thread *threads;
	size_t thread_count, thread_capacity;
	struct prof_map by_identity;
	uint64_t spans_out_of_order, edges_out_of_order, stray_ends;
	uint64_t unclosed; /* B events without an E, once replayed */
};

void prof_chrome_trace_init(struct prof_chrome_trace *trace, const char *file,
			    struct prof_sink *sink);

/* The intervals of a stretch of events, which any thread can collect. Zeroed is empty. */
struct prof_chrome_batch {
	struct prof_batch events, async_edges;
	struct prof_chrome_nesting *nestings; /* one for each track of the events */
	size_t nesting_capacity;
};

void prof_chrome_batch_clear(struct prof_chrome_batch *batch);
void prof_chrome_batch_free(struct prof_chrome_batch *batch);

/* Two ways for a converter to deliver: to a batch, and one by one to a trace. */
int prof_chrome_batch_add(void *batch, enum prof_chrome_route route,
			  const struct prof_thread *thread, struct prof_interval *interval,
			  struct prof_error *err);
int prof_chrome_trace_add(void *trace, enum prof_chrome_route route,
			  const struct prof_thread *thread, struct prof_interval *interval,
			  struct prof_error *err);

/* Adds a batch and clears it. */
int prof_chrome_trace_take(struct prof_chrome_trace *trace, struct prof_chrome_batch *batch,
			   struct prof_error *err);
/* Puts the records of all that was collected. */
int prof_chrome_trace_replay(struct prof_chrome_trace *trace, struct prof_error *err);
void prof_chrome_trace_free(struct prof_chrome_trace *trace);

/* What is known of the thread; NULL if memory ran out. Valid until the next call. */
struct prof_chrome_thread *prof_chrome_trace_thread(struct prof_chrome_trace *trace,
						    const struct prof_thread *thread);

/* Reverses the order of times, and is its own inverse. */
static inline struct prof_num prof_chrome_mirror_time(struct prof_num time)
{
	return (struct prof_num){ ~time.whole, PROF_BILLION - 1 - time.billionths };
}

/* A step of the replay: copies a thread's track to the only one of `spans`, with its begins and
 * ends made into spans. */
int prof_chrome_pair_edges(struct prof_chrome_trace *trace, const struct prof_spool_track *track,
			   bool names_nest, struct prof_spool *spans, struct prof_error *err);
/* A step of the replay: makes spans of the async edges, in a track for each thread. clang's headers
 * go to trace->events, as do the edges without a partner, which become marks. */
int prof_chrome_pair_async(struct prof_chrome_trace *trace, struct prof_spool *spans,
			   struct prof_error *err);
#endif
