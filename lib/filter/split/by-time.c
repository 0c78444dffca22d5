/* The first interval starts at the least time, which any record may have. So all is queued. */
#include "filter/split/split.h"

#include "analysis/intervals.h"
#include "filter/carry.h"

struct split {
	struct prof_sink sink;
	struct prof_pieces *pieces;
	struct prof_intervals intervals;
	struct prof_sink *piece; /* of the interval that was last sought */
};

static int find_interval(void *context, struct prof_num time, struct prof_window *window,
			 struct prof_error *err)
{
	struct split *self = context;
	int has_moved = prof_intervals_seek(&self->intervals, time, err);
	if (has_moved < 0)
		return -1;
	if (has_moved) {
		struct prof_piece *piece =
			prof_pieces_get(self->pieces, self->intervals.index, err);
		if (!piece)
			return -1;
		self->piece = &piece->sink;
	}
	*window = (struct prof_window){ self->intervals.start, self->intervals.end, self->piece };
	return 1;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	prof_time_range_add(&self->intervals.range, rec);
	if (prof_clip_check(rec, err))
		return -1;
	return prof_queue_add(&self->pieces->store, &self->pieces->undealt, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	return prof_queue_end_input(&self->pieces->store, &self->pieces->undealt, err);
}

struct describer {
	struct prof_sink sink;
	struct prof_pieces *pieces;
};

static int describe(struct prof_sink *sink, const struct prof_record *meta, struct prof_error *err)
{
	return prof_pieces_describe(((struct describer *)sink)->pieces, meta, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	struct prof_store *store = &self->pieces->store;
	struct describer *metas =
		prof_sink_new(sizeof *metas, &(struct prof_sink){ .put = describe });
	if (!metas)
		return prof_fail_memory(err);
	metas->pieces = self->pieces;
	struct prof_sink *clip =
		prof_carrying_clip_new((struct prof_windows){ self, find_interval }, &metas->sink);
	int result = clip ? prof_queue_drain(store, &self->pieces->undealt, clip, err)
			  : prof_fail_memory(err);
	prof_sink_destroy(clip);
	return result;
}

struct prof_sink *prof_split_by_time(struct prof_pieces *pieces, struct prof_num interval)
{
	const struct prof_sink methods = { .wants = PROF_WANT_ALL | PROF_WANT_NO_VERBATIM,
					   .put = put,
					   .end_input = end_input,
					   .finish = finish };
	struct split *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->pieces = pieces;
	self->intervals.length = interval;
	return &self->sink;
}
