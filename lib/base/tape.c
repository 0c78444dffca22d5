#include "base/tape.h"

#include <unistd.h>

#include "base/temporary.h"

int prof_tape_spill(struct prof_store *store, struct prof_tape *tape, struct prof_error *err)
{
	size_t len = tape->tail.len;
	if (!len)
		return 0;
	if (!store->is_open && (store->fd = prof_spill_open(err)) < 0)
		return -1;
	store->is_open = true;
	if (!PROF_GROW(tape->extents, tape->extent_capacity, tape->extent_count + 1))
		return prof_fail_memory(err);
	if (prof_spill_write(store->fd, store->size, prof_buf_text(&tape->tail), err) < 0)
		return -1;
	tape->extents[tape->extent_count++] = (struct prof_extent){ store->size, len };
	store->size += len;
	if (store->held > PROF_STORE_BUDGET / 2)
		prof_buf_free(&tape->tail);
	store->held -= len;
	tape->tail.len = 0;
	return 0;
}

int prof_extent_load(const struct prof_store *store, struct prof_extent extent, struct prof_buf *to,
		     struct prof_error *err)
{
	to->len = 0;
	if (!prof_buf_reserve(to, extent.len))
		return prof_fail_memory(err);
	to->len = extent.len;
	return prof_spill_read(store->fd, extent.offset, to->data, extent.len, err);
}

int prof_tape_advance(struct prof_store *store, struct prof_tape *tape, struct prof_error *err)
{
	tape->at = 0;
	if (tape->next_extent < tape->extent_count)
		return prof_extent_load(store, tape->extents[tape->next_extent++], &tape->head,
					err);
	struct prof_buf used = tape->head;
	used.len = 0;
	store->held -= tape->tail.len;
	tape->head = tape->tail;
	tape->tail = used;
	return tape->head.len ? 0 : prof_fail(err, "a temporary file is short");
}

void prof_tape_free(struct prof_tape *tape)
{
	prof_buf_free(&tape->head);
	prof_buf_free(&tape->tail);
	free(tape->extents);
	*tape = (struct prof_tape){ 0 };
}

void prof_store_free(struct prof_store *store)
{
	if (store->is_open)
		close(store->fd);
	*store = (struct prof_store){ 0 };
}
