/* Bytes that wait, and are read back in the order in which they were written. Tapes share a store,
 * and past a budget wait in its one file in TMPDIR, so any number of them can hold any amount.
 * Zeroed is empty, for both types. */
#ifndef PROF_BASE_TAPE_H
#define PROF_BASE_TAPE_H
#include "base/buf.h"

#define PROF_STORE_BUDGET ((size_t)32 << 20)
#define PROF_FULL_EXTENT ((size_t)512 << 10)
#define PROF_LEAST_EXTENT ((size_t)2 << 10) /* written only when the store is over its budget */

struct prof_store {
	bool is_open;
	int fd;
	uint64_t size; /* of the file */
	size_t held;   /* bytes that could still be moved there */
};

/* From oldest to newest: head from `at` on, the extents from next_extent on, tail. What was written
 * at once lies in one of them. */
struct prof_tape {
	struct prof_buf head, tail;
	size_t at;
	struct prof_extent {
		uint64_t offset;
		size_t len;
	} * extents;
	size_t next_extent, extent_count, extent_capacity;
};

/* Makes an extent of the tail, unless that is empty. */
int prof_tape_spill(struct prof_store *store, struct prof_tape *tape, struct prof_error *err);
/* Replaces the buffer's content. Several threads may do so at once. */
int prof_extent_load(const struct prof_store *store, struct prof_extent extent, struct prof_buf *to,
		     struct prof_error *err);
/* Replaces a head that has been read with what follows it. It fails if nothing does. */
int prof_tape_advance(struct prof_store *store, struct prof_tape *tape, struct prof_error *err);
void prof_tape_free(struct prof_tape *tape);
void prof_store_free(struct prof_store *store);

/* For whoever has appended `len` bytes to the tail. */
static inline int prof_tape_wrote(struct prof_store *store, struct prof_tape *tape, size_t len,
				  struct prof_error *err)
{
	store->held += len;
	size_t enough = store->held > PROF_STORE_BUDGET ? PROF_LEAST_EXTENT : PROF_FULL_EXTENT;
	return tape->tail.len < enough ? 0 : prof_tape_spill(store, tape, err);
}

static inline int prof_tape_write(struct prof_store *store, struct prof_tape *tape,
				  const void *data, size_t len, struct prof_error *err)
{
	if (!prof_buf_reserve(&tape->tail, len))
		return prof_fail_memory(err);
	prof_buf_put(&tape->tail, data, len);
	return prof_tape_wrote(store, tape, len, err);
}

/* Reads all or part of what one write gave. */
static inline int prof_tape_read(struct prof_store *store, struct prof_tape *tape, void *to,
				 size_t len, struct prof_error *err)
{
	if (!len)
		return 0;
	if (tape->at == tape->head.len && prof_tape_advance(store, tape, err) < 0)
		return -1;
	memcpy(to, tape->head.data + tape->at, len);
	tape->at += len;
	return 0;
}
#endif
