/* Sorts any number of intervals in bounded memory. They are added to tracks, which the caller names
 * by any pointer, and each track is read back in the order of prof_times_before; equal ones keep
 * their order. What exceeds the budget goes to TMPDIR. Zeroed is empty, for both structs. */
#ifndef PROF_TRACE_SPOOL_H
#define PROF_TRACE_SPOOL_H
#include "base/map.h"
#include "trace/interval.h"

/* Bytes that a spool holds in memory. */
extern uint64_t prof_spool_budget;

/* How a series of intervals arrived, counted over neighbours. */
struct prof_arrival {
	uint64_t count;
	uint64_t backwards;	  /* sorts before its predecessor */
	uint64_t inward, outward; /* lies within it; lies around it */
	struct prof_times first, last;
};

struct prof_spool_track {
	const void *key;
	unsigned kinds;		   /* a bit for each kind of interval that it has */
	struct prof_arrival spans; /* those that have a length, and are not firm */
	struct prof_arrival edges; /* begins and ends */

	struct prof_buf packed; /* in a batch only */
	/* Of the intervals that are in memory. */
	struct prof_times last;
	bool is_unsorted;
	/* In a spool only: sorted stretches of its file, then of its memory. */
	struct prof_spool_run {
		uint64_t offset, size;
		struct prof_times first;
	} * runs;
	size_t run_count, spilled_run_count, run_capacity;
};

/* Intervals on their way to a spool. Each thread can fill and sort a batch of its own. */
struct prof_batch {
	struct prof_spool_track *tracks; /* in the order in which they appeared */
	size_t track_count;

	size_t track_capacity, recent;
	struct prof_map by_key;
};

/* The track with this key, made if need be; NULL if memory ran out. Valid until the next call. */
struct prof_spool_track *prof_batch_track(struct prof_batch *batch, const void *key);
void prof_batch_add(struct prof_batch *batch, const void *key,
		    const struct prof_interval *interval);
void prof_batch_sort(struct prof_batch *batch);
void prof_batch_clear(struct prof_batch *batch);
void prof_batch_free(struct prof_batch *batch);
/* Counts `later` as having arrived after all of *arrival. */
void prof_arrival_append(struct prof_arrival *arrival, const struct prof_arrival *later);

struct prof_spool {
	unsigned
		budget_shift; /* set it to take only a half (1), a quarter (2), ... of the budget */
	struct prof_batch held; /* its tracks are the spool's, once flushed */

	struct prof_batch singles;
	size_t singles_size;
	/* One buffer for all tracks, since many that grow side by side fragment the heap. */
	struct prof_buf memory;
	size_t memory_run_count;
	bool has_file;
	int fd;
	uint64_t file_size;
};

/* Adds the batch's intervals and clears it. */
int prof_spool_take(struct prof_spool *spool, struct prof_batch *batch, struct prof_error *err);
/* Adds one, which joins its track at the next flush or earlier. */
int prof_spool_add(struct prof_spool *spool, const void *key, const struct prof_interval *interval,
		   struct prof_error *err);
int prof_spool_flush(struct prof_spool *spool, struct prof_error *err);
void prof_spool_free(struct prof_spool *spool);

/* Gives a track's intervals in order. Meanwhile nothing may be added to its spool. */
struct prof_spool_reader {
	int fd;
	size_t buffer_size;
	struct prof_spool_cursor *cursors; /* in the order of the runs, which decides ties */
	struct prof_spool_cursor **heap;
	size_t count;
};

/* Close it even if this fails. */
int prof_spool_open(struct prof_spool_reader *reader, const struct prof_spool *spool,
		    const struct prof_spool_track *track, struct prof_error *err);
/* 1, or 0 at the end. The interval lasts until the next call. */
int prof_spool_next(struct prof_spool_reader *reader, const struct prof_interval **interval,
		    struct prof_error *err);
void prof_spool_close(struct prof_spool_reader *reader);

/* All three in one: calls `visit` on each interval until it fails. */
typedef int prof_interval_visitor(void *context, const struct prof_interval *interval,
				  struct prof_error *err);
int prof_spool_read(const struct prof_spool *spool, const struct prof_spool_track *track,
		    prof_interval_visitor *visit, void *context, struct prof_error *err);
#endif
