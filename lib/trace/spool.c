#include "trace/spool.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/temporary.h"

/* Singles are sorted, and merged runs written, in pieces of this size. */
#define PIECE_SIZE ((size_t)512 << 10)
#define LARGE_SPOOL ((size_t)2 << 20)
#define MOST_ROOM ((size_t)128 << 20)
/* With the room that its array has to spare, and the holes that this leaves as it grows. */
#define RUN_COST (4 * sizeof(struct prof_spool_run))

uint64_t prof_spool_budget = (uint64_t)128 << 20;

struct spiller {
	struct prof_spool *spool;
	struct prof_buf piece; /* belongs at the file's end */
};

static int write_piece(struct spiller *spiller, size_t at_least, struct prof_error *err)
{
	struct prof_spool *spool = spiller->spool;
	if (spiller->piece.len < at_least)
		return 0;
	if (prof_spill_write(spool->fd, spool->file_size, prof_buf_text(&spiller->piece), err) < 0)
		return -1;
	spool->file_size += spiller->piece.len;
	spiller->piece.len = 0;
	return 0;
}

static int spill_interval(void *context, const struct prof_interval *interval,
			  struct prof_error *err)
{
	struct spiller *spiller = context;
	prof_interval_pack(&spiller->piece, interval);
	return write_piece(spiller, PIECE_SIZE, err);
}

static int spill_as_it_is(struct spiller *spiller, const struct prof_spool_track *in_memory,
			  struct prof_error *err)
{
	for (size_t i = 0; i < in_memory->run_count; i++) {
		const struct prof_spool_run *run = &in_memory->runs[i];
		for (uint64_t done = 0; done < run->size; done += PIECE_SIZE) {
			prof_buf_put(&spiller->piece,
				     spiller->spool->memory.data + run->offset + done,
				     PROF_MIN(run->size - done, PIECE_SIZE));
			if (write_piece(spiller, PIECE_SIZE, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* Turns the runs that the track has in memory into one run in the file. */
static int spill_track(struct spiller *spiller, struct prof_spool_track *track,
		       struct prof_error *err)
{
	struct prof_spool *spool = spiller->spool;
	struct prof_spool_track in_memory = {
		.runs = track->runs + track->spilled_run_count,
		.run_count = track->run_count - track->spilled_run_count,
	};
	struct prof_spool_run run = { .offset = spool->file_size + spiller->piece.len,
				      .first = in_memory.runs[0].first };
	for (size_t i = 1; i < in_memory.run_count; i++)
		if (prof_times_before(&in_memory.runs[i].first, &run.first))
			run.first = in_memory.runs[i].first;
	if ((track->is_unsorted ? prof_spool_read(spool, &in_memory, spill_interval, spiller, err)
				: spill_as_it_is(spiller, &in_memory, err)) < 0)
		return -1;
	run.size = spool->file_size + spiller->piece.len - run.offset;
	track->runs[track->spilled_run_count++] = run;
	track->run_count = track->spilled_run_count;
	track->is_unsorted = false;
	return 0;
}

static int spill(struct prof_spool *spool, struct prof_error *err)
{
	if (!spool->has_file && (spool->fd = prof_spill_open(err)) < 0)
		return -1;
	spool->has_file = true;
	struct spiller spiller = { .spool = spool };
	int result = 0;
	for (size_t i = 0; i < spool->held.track_count && result == 0; i++) {
		struct prof_spool_track *track = &spool->held.tracks[i];
		if (track->run_count > track->spilled_run_count)
			result = spill_track(&spiller, track, err);
	}
	if (result == 0)
		result = write_piece(&spiller, 1, err);
	prof_buf_free(&spiller.piece);
	spool->memory.len = spool->memory_run_count = 0;
	return result < 0 ? -1 : prof_memory_check(err);
}

/* Faulting in a large buffer page by page takes longer than filling it. So once the spool is seen
 * to be large, it gets room for its whole budget, in huge pages. Untouched room costs nothing. */
static void make_room(struct prof_spool *spool, size_t more)
{
	struct prof_buf *memory = &spool->memory;
	uint64_t budget = PROF_MIN(prof_spool_budget >> spool->budget_shift, MOST_ROOM);
	if (more < memory->capacity - memory->len || memory->len < LARGE_SPOOL ||
	    !prof_buf_grow(memory, PROF_MAX(more, budget)))
		return;
	size_t before = (uintptr_t)memory->data % (size_t)getpagesize();
	madvise(memory->data - before, before + memory->capacity + PROF_PADDING, MADV_HUGEPAGE);
}

/* Appends a batch's sorted track, as part of the last run if it goes on from that. */
static int append_piece(struct prof_spool *spool, const struct prof_spool_track *piece,
			struct prof_error *err)
{
	struct prof_spool_track *track = prof_batch_track(&spool->held, piece->key);
	if (!track || !PROF_GROW(track->runs, track->run_capacity, track->run_count + 1))
		return prof_fail_memory(err);
	struct prof_interval first;
	prof_interval_unpack(piece->packed.data, &first);
	bool has_run = track->run_count > track->spilled_run_count;
	struct prof_spool_run *run = &track->runs[track->run_count - has_run];
	bool goes_back = has_run && prof_times_before(&first.times, &track->last);
	if (!has_run || goes_back || run->offset + run->size != spool->memory.len) {
		run = &track->runs[track->run_count++];
		*run = (struct prof_spool_run){ .offset = spool->memory.len, .first = first.times };
		spool->memory_run_count++;
	}
	make_room(spool, piece->packed.len);
	prof_buf_put_text(&spool->memory, prof_buf_text(&piece->packed));
	run->size += piece->packed.len;
	track->is_unsorted |= goes_back;
	track->last = piece->last;
	track->kinds |= piece->kinds;
	prof_arrival_append(&track->spans, &piece->spans);
	prof_arrival_append(&track->edges, &piece->edges);
	return prof_memory_check(err);
}

int prof_spool_take(struct prof_spool *spool, struct prof_batch *batch, struct prof_error *err)
{
	prof_batch_sort(batch);
	if (prof_memory_check(err) < 0)
		return -1;
	for (size_t i = 0; i < batch->track_count; i++)
		if (append_piece(spool, &batch->tracks[i], err) < 0)
			return -1;
	prof_batch_clear(batch);
	size_t size = spool->memory.len + spool->memory_run_count * RUN_COST;
	return size > prof_spool_budget >> spool->budget_shift ? spill(spool, err) : 0;
}

int prof_spool_add(struct prof_spool *spool, const void *key, const struct prof_interval *interval,
		   struct prof_error *err)
{
	prof_batch_add(&spool->singles, key, interval);
	spool->singles_size += PROF_PACKED_ROOM + interval->attrs.len;
	return spool->singles_size < 4 * PIECE_SIZE ? 0 : prof_spool_flush(spool, err);
}

int prof_spool_flush(struct prof_spool *spool, struct prof_error *err)
{
	spool->singles_size = 0;
	return prof_spool_take(spool, &spool->singles, err);
}

void prof_spool_free(struct prof_spool *spool)
{
	prof_batch_free(&spool->held);
	prof_batch_free(&spool->singles);
	prof_buf_free(&spool->memory);
	if (spool->has_file)
		close(spool->fd);
	*spool = (struct prof_spool){ 0 };
}
