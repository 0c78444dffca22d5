#include "base/sorter.h"

struct prof_sort_track *prof_sort_batch_track(struct prof_sort_batch *batch, const void *owner)
{
	uint64_t number = prof_map_get(&batch->by_owner, (uintptr_t)owner);
	if (!number) {
		number = batch->track_count + 1;
		if (!PROF_GROW(batch->tracks, batch->track_capacity, number) ||
		    !prof_map_put(&batch->by_owner, (uintptr_t)owner, number))
			return NULL;
		batch->tracks[batch->track_count++].owner = owner;
	}
	batch->recent = number - 1;
	return &batch->tracks[number - 1];
}

/* Merges two sorted neighbours in place. The events of a trace are nearly in order, so mostly only
 * a few at the seam have to move. */
static void merge(struct prof_sort_entry *start, struct prof_sort_entry *middle,
		  const struct prof_sort_entry *end, struct prof_sort_entry *spare)
{
	struct prof_sort_entry *to = middle;
	while (to > start && prof_sort_key_less(&middle->key, &to[-1].key))
		to--;
	const struct prof_sort_entry *left = spare;
	const struct prof_sort_entry *left_end =
		mempcpy(spare, to, (size_t)(middle - to) * sizeof *to);
	while (left < left_end)
		*to++ = middle < end && prof_sort_key_less(&middle->key, &left->key) ? *middle++
										     : *left++;
}

/* Stable. There must be room for as many entries again. */
static void sort_entries(struct prof_sort_entry *entries, size_t count)
{
	for (size_t width = 1; width < count; width *= 2)
		for (size_t at = 0; at + width < count; at += 2 * width)
			merge(entries + at, entries + at + width,
			      entries + PROF_MIN(at + 2 * width, count), entries + count);
}

void prof_sort_batch_sort(struct prof_sort_batch *batch)
{
	struct prof_sort_entry *entries = NULL, entry = { 0 };
	size_t capacity = 0;
	struct prof_buf unsorted = { 0 };
	for (size_t i = 0; i < batch->track_count; i++) {
		struct prof_sort_track *track = &batch->tracks[i];
		if (!track->is_unsorted)
			continue;
		size_t count = unsorted.len = 0;
		prof_buf_put_text(&unsorted, prof_buf_text(&track->packed));
		const char *p = prof_buf_text(&unsorted).data, *end = p + unsorted.len;
		while (p < end && PROF_GROW(entries, capacity, 2 * (count + 1))) {
			p = prof_sort_unpack(p, &entry);
			entries[count++] = entry;
		}
		sort_entries(entries, count);
		track->packed.len = 0;
		for (size_t n = 0; n < count; n++)
			prof_sort_repack(&track->packed, &track->last, &entries[n]);
		track->is_unsorted = false;
	}
	free(entries);
	prof_buf_free(&unsorted);
}

/* Only so many buffers are kept for reuse, as each grows to the most that it ever held. */
#define KEPT_BUFFERS 8

void prof_sort_batch_clear(struct prof_sort_batch *batch)
{
	for (size_t i = 0; i < batch->track_count; i++) {
		struct prof_buf packed = batch->tracks[i].packed;
		if (i >= KEPT_BUFFERS)
			prof_buf_free(&packed);
		free(batch->tracks[i].runs);
		batch->tracks[i] = (struct prof_sort_track){
			.packed = { .data = packed.data, .capacity = packed.capacity },
		};
	}
	batch->track_count = batch->cost = 0;
	prof_map_free(&batch->by_owner);
}

void prof_sort_batch_free(struct prof_sort_batch *batch)
{
	prof_sort_batch_clear(batch);
	for (size_t i = 0; i < PROF_MIN(batch->track_capacity, KEPT_BUFFERS); i++)
		prof_buf_free(&batch->tracks[i].packed);
	free(batch->tracks);
	*batch = (struct prof_sort_batch){ 0 };
}
