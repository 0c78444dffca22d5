#include "filter/split/split.h"

struct split {
	struct prof_sink sink;
	struct prof_pieces *pieces;
	bool whole_processes;
	uint64_t input; /* how many have ended */
	struct prof_piece **by_thread;
	size_t thread_capacity;
};

static struct prof_piece *piece_of(struct split *self, const struct prof_thread *thread,
				   struct prof_error *err)
{
	if (!thread)
		return prof_pieces_get(self->pieces, 0, err);
	if (!PROF_GROW(self->by_thread, self->thread_capacity, (size_t)thread->id + 1)) {
		(void)prof_fail_memory(err);
		return NULL;
	}
	struct prof_piece **known = &self->by_thread[thread->id];
	if (*known)
		return *known;
	thread = self->whole_processes ? prof_thread_process(thread)
				       : prof_thread_without_lane(thread)->identity;
	if ((*known = prof_pieces_get(self->pieces, thread->id + 1, err)))
		(*known)->thread = thread;
	return *known;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	if (rec->kind == PROF_META)
		return prof_pieces_describe(self->pieces, rec, err);
	struct prof_piece *piece = piece_of(self, rec->thread, err);
	if (!piece)
		return -1;
	if (piece->input != self->input && !prof_queue_is_empty(&piece->records) &&
	    prof_queue_end_input(&self->pieces->store, &piece->records, err))
		return -1;
	piece->input = self->input;
	return prof_sink_put(&piece->sink, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	((struct split *)sink)->input++;
	return 0;
}

static void release(struct prof_sink *sink)
{
	free(((struct split *)sink)->by_thread);
}

struct prof_sink *prof_split_by_thread(struct prof_pieces *pieces, bool whole_processes)
{
	const struct prof_sink methods = { .wants = PROF_WANT_ALL |
						    (whole_processes ? 0 : PROF_WANT_NO_VERBATIM),
					   .put = put,
					   .end_input = end_input,
					   .release = release };
	struct split *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->pieces = pieces;
	self->whole_processes = whole_processes;
	return &self->sink;
}
