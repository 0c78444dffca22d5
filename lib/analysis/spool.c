#include "analysis/spool.h"

#include <unistd.h>

#include "base/temporary.h"

/* Singles are sorted, and merged runs written, in pieces of this size. */
#define PIECE_SIZE ((size_t)512 << 10)

uint64_t prof_spool_budget = (uint64_t)80 << 20;

struct spiller {
	struct prof_spool *spool;
	struct prof_buf piece;
};

static int write_out(struct prof_spool *spool, struct prof_buf *bytes, struct prof_error *err)
{
	if (prof_spill_write(spool->fd, spool->file_size, prof_buf_text(bytes), err) < 0)
		return -1;
	spool->file_size += bytes->len;
	bytes->len = 0;
	return 0;
}

static int spill_interval(void *context, const struct prof_interval *interval,
			  struct prof_error *err)
{
	struct spiller *spiller = context;
	prof_interval_pack(&spiller->piece, interval);
	return spiller->piece.len < PIECE_SIZE ? 0
					       : write_out(spiller->spool, &spiller->piece, err);
}

/* Turns the runs that the track has in memory into one run in the file. */
static int spill_track(struct spiller *spiller, struct prof_spool_track *track,
		       struct prof_error *err)
{
	struct prof_spool *spool = spiller->spool;
	struct prof_spool_track in_memory = {
		.packed = track->packed,
		.runs = track->runs + track->spilled_run_count,
		.run_count = track->run_count - track->spilled_run_count,
	};
	struct prof_spool_run run = { .offset = spool->file_size,
				      .first = in_memory.runs[0].first };
	for (size_t i = 1; i < in_memory.run_count; i++)
		if (prof_times_before(&in_memory.runs[i].first, &run.first))
			run.first = in_memory.runs[i].first;
	bool is_merged = in_memory.run_count > 1;
	if (is_merged && prof_spool_read(spool, &in_memory, spill_interval, spiller, err) < 0)
		return -1;
	if (write_out(spool, is_merged ? &spiller->piece : &track->packed, err) < 0)
		return -1;
	run.size = spool->file_size - run.offset;
	track->runs[track->spilled_run_count++] = run;
	track->run_count = track->spilled_run_count;
	prof_buf_free(&track->packed);
	return 0;
}

static int spill(struct prof_spool *spool, struct prof_error *err)
{
	if (!spool->has_file && (spool->fd = prof_spill_open(err)) < 0)
		return -1;
	spool->has_file = true;
	struct spiller spiller = { .spool = spool };
	int result = 0;
	for (size_t i = 0; i < spool->held.track_count && result == 0; i++)
		if (spool->held.tracks[i].packed.len)
			result = spill_track(&spiller, &spool->held.tracks[i], err);
	prof_buf_free(&spiller.piece);
	spool->held_size = 0;
	return result < 0 ? -1 : prof_memory_check(err);
}

/* Appends a batch's sorted track, to the last run if the order allows. */
static int append_piece(struct prof_spool *spool, const struct prof_spool_track *piece,
			struct prof_error *err)
{
	struct prof_spool_track *track = prof_batch_track(&spool->held, piece->key);
	if (!track)
		return prof_fail_memory(err);
	struct prof_interval first;
	prof_interval_unpack(piece->packed.data, &first);
	if (!track->packed.len || prof_times_before(&first.times, &track->last)) {
		if (!PROF_GROW(track->runs, track->run_capacity, track->run_count + 1))
			return prof_fail_memory(err);
		track->runs[track->run_count++] =
			(struct prof_spool_run){ .offset = track->packed.len,
						 .first = first.times };
		spool->held_size += sizeof *track->runs;
	}
	prof_buf_put_text(&track->packed, prof_buf_text(&piece->packed));
	track->runs[track->run_count - 1].size += piece->packed.len;
	spool->held_size += piece->packed.len;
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
	return spool->held_size > prof_spool_budget >> spool->budget_shift ? spill(spool, err) : 0;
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
	if (spool->has_file)
		close(spool->fd);
	*spool = (struct prof_spool){ 0 };
}
