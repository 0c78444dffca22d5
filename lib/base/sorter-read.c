/* Merges a track's runs. A run gets its buffer only when its first entry is due and gives it up at
 * its end, so runs that follow each other cost no more than one. */
#include "base/sorter.h"

struct prof_sort_cursor {
	struct prof_sort_entry entry; /* until is_loaded, only its key */
	bool is_loaded;
	const char *at, *end;
	size_t next_extent, end_extent;
	struct prof_buf buffer;
};

static inline bool comes_first(const struct prof_sort_cursor *a, const struct prof_sort_cursor *b)
{
	return a < b ? !prof_sort_key_less(&b->entry.key, &a->entry.key)
		     : prof_sort_key_less(&a->entry.key, &b->entry.key);
}

static inline size_t first_child(const struct prof_sort_reader *reader, size_t place)
{
	size_t child = 2 * place + 1;
	return child + (child + 1 < reader->count &&
			comes_first(reader->heap[child + 1], reader->heap[child]));
}

static inline void sift_down(struct prof_sort_reader *reader, size_t place)
{
	struct prof_sort_cursor **heap = reader->heap, *moving = heap[place];
	for (size_t child; (child = first_child(reader, place)) < reader->count; place = child) {
		if (comes_first(moving, heap[child]))
			break;
		heap[place] = heap[child];
	}
	heap[place] = moving;
}

int prof_sort_open_runs(struct prof_sort_reader *reader, const struct prof_sorter *sorter,
			const struct prof_sort_run *runs, size_t count, size_t spilled,
			struct prof_error *err)
{
	*reader = (struct prof_sort_reader){ .sorter = sorter };
	reader->cursors = prof_alloc(count, sizeof *reader->cursors);
	reader->heap = prof_alloc(count, sizeof *reader->heap);
	if (!reader->cursors || !reader->heap)
		return prof_fail_memory(err);
	for (size_t i = 0; i < count; i++) {
		struct prof_sort_cursor *cursor = reader->heap[i] = &reader->cursors[i];
		cursor->entry.key = runs[i].first;
		if (i < spilled) {
			cursor->next_extent = runs[i].start;
			cursor->end_extent = runs[i].end;
		} else {
			cursor->at = sorter->memory.data + runs[i].start;
			cursor->end = sorter->memory.data + runs[i].end;
		}
	}
	reader->count = count;
	for (size_t i = count; i--;)
		sift_down(reader, i);
	return 0;
}

int prof_sort_open(struct prof_sort_reader *reader, const struct prof_sorter *sorter,
		   const void *owner, struct prof_error *err)
{
	static const struct prof_sort_track none;
	uint64_t number = prof_map_get(&sorter->held.by_owner, (uintptr_t)owner);
	const struct prof_sort_track *track = number ? &sorter->held.tracks[number - 1] : &none;
	return prof_sort_open_runs(reader, sorter, track->runs, track->run_count,
				   track->spilled_run_count, err);
}

/* Loads the next entry of the heap's top, or removes it. */
static int advance_top(struct prof_sort_reader *reader, struct prof_error *err)
{
	struct prof_sort_cursor *top = reader->heap[0];
	top->is_loaded = true;
	if (top->at == top->end && top->next_extent < top->end_extent) {
		const struct prof_sorter *sorter = reader->sorter;
		if (prof_extent_load(&sorter->store, sorter->tape.extents[top->next_extent++],
				     &top->buffer, err) < 0)
			return -1;
		top->at = top->buffer.data;
		top->end = top->at + top->buffer.len;
	}
	if (top->at != top->end) {
		top->at = prof_sort_unpack(top->at, &top->entry);
	} else {
		prof_buf_free(&top->buffer);
		reader->heap[0] = reader->heap[--reader->count];
	}
	return 0;
}

/* Puts the heap in order, and gives the next entry. Its top may have yet to be advanced. */
PROF_OUT_OF_LINE static int change_top(struct prof_sort_reader *reader, bool is_advanced,
				       const struct prof_sort_entry **entry, struct prof_error *err)
{
	for (; reader->count; is_advanced = false) {
		if (!is_advanced && advance_top(reader, err) < 0)
			return -1;
		sift_down(reader, 0);
		if (reader->count && reader->heap[0]->is_loaded) {
			reader->rival =
				reader->heap[reader->count > 1 ? first_child(reader, 0) : 0];
			*entry = &reader->heap[0]->entry;
			return 1;
		}
	}
	reader->rival = NULL;
	return 0;
}

/* Mostly the top stays ahead of its rival, which is the second in the heap, or else itself. */
int prof_sort_next(struct prof_sort_reader *reader, const struct prof_sort_entry **entry,
		   struct prof_error *err)
{
	if (!reader->rival || reader->heap[0]->at == reader->heap[0]->end)
		return change_top(reader, false, entry, err);
	struct prof_sort_cursor *top = reader->heap[0];
	top->at = prof_sort_unpack(top->at, &top->entry);
	if (top != reader->rival && !comes_first(top, reader->rival))
		return change_top(reader, true, entry, err);
	*entry = &top->entry;
	return 1;
}

void prof_sort_close(struct prof_sort_reader *reader)
{
	while (reader->count)
		prof_buf_free(&reader->heap[--reader->count]->buffer);
	free(reader->cursors);
	free(reader->heap);
	*reader = (struct prof_sort_reader){ 0 };
}
