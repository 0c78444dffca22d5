/* An enter is held back until its span is known to be long enough. The marks and samples that
 * follow it wait too, so that each thread stays in time order. */
#include "filter/select/min-duration.h"

#include "base/note.h"
#include "filter/select/orphans.h"
#include "record/queue.h"

struct min_duration {
	struct prof_sink sink;
	struct prof_num limit;
	bool saw_span;
	struct prof_spans spans; /* a span's memo counts the records that began to wait before it */
	struct prof_store store;
};

struct thread_state {
	uint32_t shown; /* so many of the open spans have been passed on */
	struct prof_queue waiting;
	struct prof_orphans orphans;
};

/* Passes on the records that no held enter among the first `depth` spans comes before. */
static int let_go(struct min_duration *self, struct prof_track *track, uint32_t depth,
		  struct prof_error *err)
{
	struct thread_state *state = track->state;
	uint32_t until =
		state->shown < depth ? track->memo[state->shown] : (uint32_t)state->waiting.added;
	struct prof_record rec;
	while ((uint32_t)state->waiting.taken != until) {
		if (prof_queue_take(&self->store, &state->waiting, &rec, err) ||
		    prof_sink_put(self->sink.next, &rec, err))
			return -1;
		prof_orphans_follow(&state->orphans, &rec);
	}
	return 0;
}

static bool is_long_enough(const struct min_duration *self, struct prof_num start,
			   struct prof_num now)
{
	return !prof_num_subtract(&now, start) || !prof_num_less(now, self->limit);
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	(void)enter, (void)err;
	((struct min_duration *)context)->saw_span = true;
	track->memo[track->depth - 1] =
		(uint32_t)((struct thread_state *)track->state)->waiting.added;
	return 0;
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct min_duration *self = context;
	struct thread_state *state = track->state;
	struct prof_sink *next = self->sink.next;
	while (state->shown < track->depth &&
	       is_long_enough(self, track->spans[state->shown].start, leave->time)) {
		if (!state->shown && prof_orphans_flush(&state->orphans, track->thread, next, err))
			return -1;
		struct prof_record enter = prof_track_enter(track, state->shown++);
		if (prof_sink_put(next, &enter, err) || let_go(self, track, track->depth, err))
			return -1;
	}
	if (state->shown == track->depth) {
		state->shown--;
		return prof_sink_put(next, leave, err);
	}
	if (track->depth == 1) {
		struct prof_record enter = prof_track_enter(track, 0);
		if (prof_orphans_add(&state->orphans, &enter, leave, err))
			return -1;
	}
	return let_go(self, track, track->depth - 1, err);
}

static void release_thread(void *context, struct prof_track *track)
{
	(void)context;
	struct thread_state *state = track->state;
	prof_queue_free(&state->waiting);
	prof_orphans_free(&state->orphans);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct min_duration *self = (struct min_duration *)sink;
	struct prof_track *track;
	int is_point = prof_spans_sift(&self->spans, rec, &track, err);
	if (is_point <= 0)
		return is_point;
	struct thread_state *state = track->state;
	if (rec->has_time && state->shown < track->depth)
		return prof_queue_add(&self->store, &state->waiting, rec, err);
	prof_orphans_follow(&state->orphans, rec);
	return prof_sink_put(sink->next, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct min_duration *self = (struct min_duration *)sink;
	if (prof_spans_end_input(&self->spans, err))
		return -1;
	for (uint32_t i = 0; i < self->spans.track_count; i++) {
		const struct prof_track *track = self->spans.tracks[i];
		struct thread_state *state = track->state;
		if (prof_orphans_flush(&state->orphans, track->thread, sink->next, err))
			return -1;
	}
	return 0;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	(void)err;
	prof_warn(!((struct min_duration *)sink)->saw_span,
		  "--min-duration found no spans, and other records have no duration");
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct min_duration *self = (struct min_duration *)sink;
	prof_spans_free(&self->spans);
	prof_store_free(&self->store);
}

struct prof_sink *prof_min_duration_new(struct prof_num limit, struct prof_sink *next)
{
	if (prof_num_is_zero(limit))
		return next;
	const struct prof_sink methods = {
		.put = put, .end_input = end_input, .finish = finish, .release = release
	};
	struct min_duration *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	prof_filter_keep_verbatim(&self->sink);
	self->limit = limit;
	self->spans.handler = (struct prof_span_handler){ .context = self,
							  .state_size = sizeof(struct thread_state),
							  .keep_attrs = true,
							  .open = open_span,
							  .close = close_span,
							  .release = release_thread };
	return &self->sink;
}
