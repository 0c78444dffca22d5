/* The first interval starts at the least time, which any record may have. So all is queued. */
#include "filter/split/split.h"

#include "analysis/time-range.h"
#include "filter/clip.h"

struct split {
	struct prof_sink sink;
	struct prof_pieces *pieces;
	struct prof_num interval;
	struct prof_time_range range;
	struct prof_window last; /* that was found */
};

static int find_interval(void *context, struct prof_num time, struct prof_window *window,
			 struct prof_error *err)
{
	struct split *self = context;
	if (prof_num_less(time, self->last.start) || !prof_num_less(time, self->last.end)) {
		prof_wide first = prof_num_to_wide(self->range.first);
		prof_wide interval = prof_num_to_wide(self->interval);
		prof_wide index = (prof_num_to_wide(time) - first) / interval;
		if (index > INT64_MAX ||
		    !prof_num_from_wide(first + index * interval, &self->last.start) ||
		    !prof_num_from_wide(first + (index + 1) * interval, &self->last.end))
			return prof_fail(err, "an interval's end does not fit in 64 bits");
		const struct prof_piece *piece =
			prof_pieces_get(self->pieces, (uint64_t)index, err);
		if (!piece)
			return -1;
		self->last.sink = piece->sink;
	}
	*window = self->last;
	return 1;
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	prof_time_range_add(&self->range, rec);
	if (prof_clip_check(rec, err))
		return -1;
	return prof_queue_add(&self->pieces->store, &self->pieces->undealt, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	return prof_queue_end_input(&self->pieces->store, &self->pieces->undealt, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	struct prof_store *store = &self->pieces->store;
	struct prof_sink *clip = prof_clip_new((struct prof_windows){ self, find_interval },
					       prof_queue_sink(store, &self->pieces->description));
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
	self->interval = interval;
	return &self->sink;
}
