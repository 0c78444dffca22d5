#include "trace/spool.h"

struct prof_spool_track *prof_batch_track(struct prof_batch *batch, const void *key)
{
	uint64_t number = prof_map_get(&batch->by_key, (uintptr_t)key);
	if (!number) {
		number = batch->track_count + 1;
		if (!PROF_GROW(batch->tracks, batch->track_capacity, number) ||
		    !prof_map_put(&batch->by_key, (uintptr_t)key, number))
			return NULL;
		batch->tracks[batch->track_count++].key = key;
	}
	batch->recent = number - 1;
	return &batch->tracks[number - 1];
}

static bool strictly_holds(const struct prof_times *outer, const struct prof_times *inner)
{
	return prof_times_before(outer, inner) && !prof_num_less(outer->end, inner->end);
}

/* A begin or end has no length, so it can only go backwards. */
__attribute__((always_inline)) static inline void
arrive(struct prof_arrival *arrival, const struct prof_times *times, bool has_length)
{
	if (!arrival->count++) {
		arrival->first = *times;
	} else {
		arrival->backwards += prof_times_before(times, &arrival->last);
		arrival->inward += has_length && strictly_holds(&arrival->last, times);
		arrival->outward += has_length && strictly_holds(times, &arrival->last);
	}
	arrival->last = *times;
}

void prof_arrival_append(struct prof_arrival *arrival, const struct prof_arrival *later)
{
	if (!later->count)
		return;
	arrive(arrival, &later->first, true);
	arrival->count += later->count - 1;
	arrival->backwards += later->backwards;
	arrival->inward += later->inward;
	arrival->outward += later->outward;
	arrival->last = later->last;
}

void prof_batch_add(struct prof_batch *batch, const void *key, const struct prof_interval *interval)
{
	struct prof_spool_track *track = batch->track_count ? &batch->tracks[batch->recent] : NULL;
	if ((!track || track->key != key) && !(track = prof_batch_track(batch, key)))
		return;
	const struct prof_times *times = &interval->times;
	if (interval->kind == PROF_INTERVAL_BEGIN || interval->kind == PROF_INTERVAL_END)
		arrive(&track->edges, times, false);
	else if (interval->kind == PROF_INTERVAL_SPAN && !(interval->flags & PROF_INTERVAL_FIRM) &&
		 prof_num_less(times->start, times->end))
		arrive(&track->spans, times, true);
	if (prof_times_before(times, &track->last) && track->packed.len)
		track->is_unsorted = true;
	track->last = *times;
	track->kinds |= 1u << interval->kind;
	prof_interval_pack(&track->packed, interval);
}

struct entry {
	struct prof_times times;
	struct prof_text packed;
};

/* Kept from track to track. */
struct sorter {
	struct entry *entries;
	size_t capacity;
	struct prof_buf sorted;
};

/* Merges two sorted neighbours in place. The events of a trace are nearly in order, so mostly only
 * a few at the seam have to move. */
static void merge(struct entry *start, struct entry *middle, const struct entry *end,
		  struct entry *spare)
{
	struct entry *to = middle;
	while (to > start && prof_times_before(&middle->times, &to[-1].times))
		to--;
	const struct entry *left = spare;
	const struct entry *left_end = mempcpy(spare, to, (size_t)(middle - to) * sizeof *to);
	while (left < left_end)
		*to++ = middle < end && prof_times_before(&middle->times, &left->times) ? *middle++
											: *left++;
}

/* Stable. There must be room for as many entries again. */
static void sort_entries(struct entry *entries, size_t count)
{
	for (size_t width = 1; width < count; width *= 2)
		for (size_t at = 0; at + width < count; at += 2 * width)
			merge(entries + at, entries + at + width,
			      entries + PROF_MIN(at + 2 * width, count), entries + count);
}

static void sort_track(struct sorter *sorter, struct prof_spool_track *track)
{
	size_t count = 0;
	const char *end = track->packed.data + track->packed.len;
	for (const char *p = track->packed.data; p < end; count++) {
		struct prof_interval interval;
		prof_interval_unpack(p, &interval);
		const char *next = interval.attrs.data + interval.attrs.len;
		if (!PROF_GROW(sorter->entries, sorter->capacity, 2 * (count + 1)))
			return;
		sorter->entries[count] =
			(struct entry){ interval.times, prof_text_between(p, next) };
		p = next;
	}
	if (!count)
		return;
	sort_entries(sorter->entries, count);
	sorter->sorted.len = 0;
	for (size_t i = 0; i < count; i++)
		prof_buf_put_text(&sorter->sorted, sorter->entries[i].packed);
	track->packed.len = 0;
	prof_buf_put_text(&track->packed, prof_buf_text(&sorter->sorted));
	track->last = sorter->entries[count - 1].times;
	track->is_unsorted = false;
}

void prof_batch_sort(struct prof_batch *batch)
{
	struct sorter sorter = { 0 };
	for (size_t i = 0; i < batch->track_count; i++)
		if (batch->tracks[i].is_unsorted)
			sort_track(&sorter, &batch->tracks[i]);
	free(sorter.entries);
	prof_buf_free(&sorter.sorted);
}

/* Only so many buffers are kept for reuse, as each grows to the most that it ever held. */
#define KEPT_BUFFERS 8

void prof_batch_clear(struct prof_batch *batch)
{
	for (size_t i = 0; i < batch->track_count; i++) {
		struct prof_buf packed = batch->tracks[i].packed;
		if (i >= KEPT_BUFFERS)
			prof_buf_free(&packed);
		free(batch->tracks[i].runs);
		batch->tracks[i] = (struct prof_spool_track){
			.packed = { .data = packed.data, .capacity = packed.capacity },
		};
	}
	batch->track_count = 0;
	prof_map_free(&batch->by_key);
}

void prof_batch_free(struct prof_batch *batch)
{
	prof_batch_clear(batch);
	for (size_t i = 0; i < PROF_MIN(batch->track_capacity, KEPT_BUFFERS); i++)
		prof_buf_free(&batch->tracks[i].packed);
	free(batch->tracks);
	*batch = (struct prof_batch){ 0 };
}
