/* Sorts any number of entries, each a key and some bytes, in bounded memory. They are added to
 * tracks, which the caller names by any pointer, their owner. Each track is read back by key, and
 * equal keys keep their order. What exceeds the budget goes to TMPDIR. Zeroed is empty, for all. */
#ifndef PROF_BASE_SORTER_H
#define PROF_BASE_SORTER_H
#include "base/map.h"
#include "base/sorter-entry.h"
#include "base/tape.h"

/* Bytes that a sorter holds in memory. */
extern uint64_t prof_sort_budget;

struct prof_sort_track {
	const void *owner;
	struct prof_sort_key last;
	struct prof_buf packed; /* in a batch only */
	bool is_unsorted;	/* likewise */
	/* In a sorter only: sorted stretches of its tape's extents, then of its memory's bytes. */
	struct prof_sort_run {
		size_t start, end;
		struct prof_sort_key first;
	} * runs;
	size_t run_count, spilled_run_count, run_capacity;
};

/* Entries on their way to a sorter. Each thread can fill and sort a batch of its own. */
struct prof_sort_batch {
	struct prof_sort_track *tracks; /* in the order in which they appeared */
	size_t track_count, track_capacity;
	size_t recent; /* the index of the track that was last asked for */
	size_t cost;   /* about how much memory it takes to sort */
	struct prof_map by_owner;
};

/* Made if need be; NULL if memory ran out. Valid until the next call. */
struct prof_sort_track *prof_sort_batch_track(struct prof_sort_batch *batch, const void *owner);
void prof_sort_batch_sort(struct prof_sort_batch *batch);
void prof_sort_batch_clear(struct prof_sort_batch *batch);
void prof_sort_batch_free(struct prof_sort_batch *batch);

struct prof_sorter {
	unsigned budget_shift;	     /* 1 to take half of the budget, 2 for a quarter, ... */
	struct prof_sort_batch held; /* its tracks are the sorter's, once flushed */
	struct prof_sort_batch singles;
	/* One buffer for all tracks, since many that grow side by side fragment the heap. */
	struct prof_buf memory;
	size_t memory_run_count;
	struct prof_store store;
	struct prof_tape tape;
};

/* Adds the batch's entries and clears it. */
int prof_sorter_take(struct prof_sorter *sorter, struct prof_sort_batch *batch,
		     struct prof_error *err);
/* Adds one. It joins its track at the next flush or earlier. */
int prof_sorter_add(struct prof_sorter *sorter, const void *owner, const struct prof_sort_key *key,
		    struct prof_text bytes, struct prof_error *err);
int prof_sorter_flush(struct prof_sorter *sorter, struct prof_error *err);
/* Empties a flushed sorter, which keeps its memory. */
void prof_sorter_clear(struct prof_sorter *sorter);
void prof_sorter_free(struct prof_sorter *sorter);

static inline bool prof_sort_batch_is_full(const struct prof_sort_batch *batch)
{
	return batch->cost >= (size_t)2 << 20;
}

/* Gives a track's entries in order. Meanwhile nothing may be added to its sorter, but several
 * threads may read. */
struct prof_sort_reader {
	const struct prof_sorter *sorter;
	struct prof_sort_cursor *cursors; /* in the order of the runs, which decides ties */
	struct prof_sort_cursor **heap, *rival;
	size_t count;
};

/* An owner without a track has no entries. Close the reader even if this fails. */
int prof_sort_open(struct prof_sort_reader *reader, const struct prof_sorter *sorter,
		   const void *owner, struct prof_error *err);
/* The same for some of a track's runs, of which the first `spilled` are on the tape. */
int prof_sort_open_runs(struct prof_sort_reader *reader, const struct prof_sorter *sorter,
			const struct prof_sort_run *runs, size_t count, size_t spilled,
			struct prof_error *err);
/* 1, or 0 at the end. The entry lasts until the next call. */
int prof_sort_next(struct prof_sort_reader *reader, const struct prof_sort_entry **entry,
		   struct prof_error *err);
void prof_sort_close(struct prof_sort_reader *reader);

/* As prof_sort_pack, on the owner's track. */
__attribute__((always_inline)) static inline char *
prof_sort_batch_add(struct prof_sort_batch *batch, const void *owner,
		    const struct prof_sort_key *key, size_t len)
{
	struct prof_sort_track *track = batch->track_count ? &batch->tracks[batch->recent] : NULL;
	if ((!track || track->owner != owner) && !(track = prof_sort_batch_track(batch, owner)))
		return NULL;
	if (prof_sort_key_less(key, &track->last) && track->packed.len)
		track->is_unsorted = true;
	batch->cost += 2 * sizeof(struct prof_sort_entry) + len;
	return prof_sort_pack(&track->packed, &track->last, key, (uint32_t)len);
}
#endif
