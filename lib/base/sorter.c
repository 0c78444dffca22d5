#include "base/sorter.h"

/* Runs that overlap each need one extent in memory while they are merged. */
#define EXTENT_SIZE ((size_t)32 << 10)
#define LARGE_MEMORY ((size_t)2 << 20)
#define MOST_ROOM ((size_t)128 << 20)
/* With the room that its array has to spare, and the holes that this leaves as it grows. */
#define RUN_COST (4 * sizeof(struct prof_sort_run))

uint64_t prof_sort_budget = (uint64_t)128 << 20;

static int spill_tail(struct prof_sorter *sorter, struct prof_error *err)
{
	sorter->store.held = sorter->tape.tail.len;
	return prof_tape_spill(&sorter->store, &sorter->tape, err);
}

/* Turns the runs that the track has in memory into one run on the tape. */
static int spill_track(struct prof_sorter *sorter, struct prof_sort_track *track,
		       struct prof_error *err)
{
	struct prof_sort_run *runs = track->runs + track->spilled_run_count;
	struct prof_sort_run run = { .start = sorter->tape.extent_count, .first = runs->first };
	size_t count = track->run_count - track->spilled_run_count;
	for (size_t i = 1; i < count; i++)
		if (prof_sort_key_less(&runs[i].first, &run.first))
			run.first = runs[i].first;
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int result = prof_sort_open_runs(&reader, sorter, runs, count, 0, err);
	while (result >= 0 && (result = prof_sort_next(&reader, &entry, err)) > 0) {
		prof_sort_repack(&sorter->tape.tail, &track->last, entry);
		if (sorter->tape.tail.len >= EXTENT_SIZE)
			result = spill_tail(sorter, err);
	}
	prof_sort_close(&reader);
	if (result < 0 || spill_tail(sorter, err) < 0)
		return -1;
	run.end = sorter->tape.extent_count;
	*runs = run;
	track->run_count = ++track->spilled_run_count;
	return prof_memory_check(err);
}

static int spill(struct prof_sorter *sorter, struct prof_error *err)
{
	for (size_t i = 0; i < sorter->held.track_count; i++) {
		struct prof_sort_track *track = &sorter->held.tracks[i];
		if (track->run_count > track->spilled_run_count &&
		    spill_track(sorter, track, err) < 0)
			return -1;
	}
	sorter->memory.len = sorter->memory_run_count = 0;
	return 0;
}

/* Faulting in a large buffer page by page takes longer than filling it. So once the sorter is seen
 * to be large, it gets room for its whole budget, in huge pages. Untouched room costs nothing. */
static void make_room(struct prof_sorter *sorter, size_t more)
{
	struct prof_buf *memory = &sorter->memory;
	uint64_t budget = PROF_MIN(prof_sort_budget >> sorter->budget_shift, MOST_ROOM);
	if (more >= memory->capacity - memory->len && memory->len >= LARGE_MEMORY)
		prof_buf_grow(memory, PROF_MAX(more, budget));
}

/* Appends a batch's sorted track, as part of the last run if it goes on from that. */
static int append_piece(struct prof_sorter *sorter, const struct prof_sort_track *piece,
			struct prof_error *err)
{
	struct prof_sort_track *track = prof_sort_batch_track(&sorter->held, piece->owner);
	/* There may be a million tracks, and most have one run. */
	if (track && !track->runs && (track->runs = prof_alloc(1, sizeof *track->runs)))
		track->run_capacity = 1;
	if (!track || !PROF_GROW(track->runs, track->run_capacity, track->run_count + 1))
		return prof_fail_memory(err);
	struct prof_sort_entry first = { 0 };
	prof_sort_unpack(piece->packed.data, &first);
	if (track->run_count == track->spilled_run_count ||
	    prof_sort_key_less(&first.key, &track->last) ||
	    track->runs[track->run_count - 1].end != sorter->memory.len) {
		track->runs[track->run_count++] =
			(struct prof_sort_run){ .start = sorter->memory.len, .first = first.key };
		sorter->memory_run_count++;
	}
	make_room(sorter, piece->packed.len);
	prof_buf_put_text(&sorter->memory, prof_buf_text(&piece->packed));
	track->runs[track->run_count - 1].end = sorter->memory.len;
	track->last = piece->last;
	return prof_memory_check(err);
}

int prof_sorter_take(struct prof_sorter *sorter, struct prof_sort_batch *batch,
		     struct prof_error *err)
{
	prof_sort_batch_sort(batch);
	if (prof_memory_check(err) < 0)
		return -1;
	for (size_t i = 0; i < batch->track_count; i++)
		if (append_piece(sorter, &batch->tracks[i], err) < 0)
			return -1;
	prof_sort_batch_clear(batch);
	size_t size = sorter->memory.len + sorter->memory_run_count * RUN_COST;
	return size > prof_sort_budget >> sorter->budget_shift ? spill(sorter, err) : 0;
}

int prof_sorter_add(struct prof_sorter *sorter, const void *owner, const struct prof_sort_key *key,
		    struct prof_text bytes, struct prof_error *err)
{
	char *to = prof_sort_batch_add(&sorter->singles, owner, key, bytes.len);
	if (!to)
		return prof_fail_memory(err);
	memcpy(to, bytes.data, bytes.len);
	return prof_sort_batch_is_full(&sorter->singles) ? prof_sorter_flush(sorter, err) : 0;
}

int prof_sorter_flush(struct prof_sorter *sorter, struct prof_error *err)
{
	return prof_sorter_take(sorter, &sorter->singles, err);
}

void prof_sorter_clear(struct prof_sorter *sorter)
{
	prof_sort_batch_clear(&sorter->held);
	sorter->memory.len = sorter->memory_run_count = 0;
	prof_tape_free(&sorter->tape);
	prof_store_free(&sorter->store);
}

void prof_sorter_free(struct prof_sorter *sorter)
{
	prof_sorter_clear(sorter);
	prof_sort_batch_free(&sorter->held);
	prof_sort_batch_free(&sorter->singles);
	prof_buf_free(&sorter->memory);
}
