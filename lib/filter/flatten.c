#include "filter/flatten.h"

#include "filter/edges.h"
#include "format/dialect.h"
#include "trace/clock.h"

struct flatten {
	struct prof_sink sink;
	struct prof_cell_size cell;
	struct prof_spans spans;
	bool saw_span, saw_record;
	bool forgetting; /* spans close without a trace */
	struct prof_buf attrs;
	struct prof_amounts counters;
};

struct thread_state {
	struct prof_num cursor; /* where the next cell starts */
	struct prof_num latest; /* the time of the last enter or leave */
};

static int put_span(struct flatten *self, struct prof_track *track, const struct prof_record *rec,
		    struct prof_error *err)
{
	if (!PROF_GROW(self->counters.values, self->counters.capacity, rec->value_count))
		return prof_fail_memory(err);
	struct prof_record moved = *rec;
	moved.time = ((struct thread_state *)track->state)->latest;
	prof_forget_times(&moved, &self->attrs);
	moved.values = self->counters.values;
	moved.value_count = 0;
	for (uint32_t i = 0; i < rec->value_count; i++)
		if (!prof_metric_nanoseconds(rec->values[i].metric))
			self->counters.values[moved.value_count++] = rec->values[i];
	return prof_put_edge(self->sink.next, track, track->depth - 1, &moved, err);
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct flatten *self = context;
	struct thread_state *state = track->state;
	self->saw_span = true;
	state->latest = state->cursor;
	return put_span(self, track, enter, err);
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct flatten *self = context;
	struct thread_state *state = track->state;
	if (self->forgetting)
		return 0;
	bool is_leaf = !prof_num_less(track->spans[track->depth - 1].note, state->cursor);
	if (is_leaf && !prof_num_add(&state->cursor, self->cell.width))
		return prof_fail(err, "the flattened times do not fit in 64 bits");
	state->latest = state->cursor;
	prof_num_subtract(&state->latest, self->cell.padding);
	return put_span(self, track, leave, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct flatten *self = (struct flatten *)sink;
	if (rec->kind == PROF_META)
		return prof_meta_is(rec, PROF_CLOCK_META) ? 0 : prof_sink_put(sink->next, rec, err);
	struct prof_record moved = *rec;
	if (!prof_is_span(rec) && !prof_forget_times(&moved, &self->attrs))
		return 0;
	self->saw_record = true;
	if (prof_is_span(rec)) {
		moved.time = prof_num_of(0); /* so that line order alone decides the nesting */
		return prof_spans_put(&self->spans, &moved, err);
	}
	const struct prof_track *track = prof_spans_track(&self->spans, rec->thread);
	if (!track)
		return prof_fail_memory(err);
	if (rec->has_time)
		moved.time = ((struct thread_state *)track->state)->latest;
	return prof_sink_put(sink->next, &moved, err);
}

/* What is still open stays open in the output, but the next input must not close it. */
static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct flatten *self = (struct flatten *)sink;
	self->forgetting = true;
	for (uint32_t i = 0; i < self->spans.track_count; i++)
		for (const struct prof_track *track = self->spans.tracks[i]; track->depth;) {
			struct prof_record leave =
				prof_track_leave(track, track->depth - 1, prof_num_of(0));
			if (prof_spans_put(&self->spans, &leave, err))
				return -1;
		}
	self->forgetting = false;
	return prof_spans_end_input(&self->spans, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	const struct flatten *self = (struct flatten *)sink;
	if (self->saw_record && !self->saw_span)
		return prof_fail(err, "the input has no spans, so there are no calls to lay out");
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct flatten *self = (struct flatten *)sink;
	prof_spans_free(&self->spans);
	prof_buf_free(&self->attrs);
	free(self->counters.values);
}

struct prof_sink *prof_flatten_new(struct prof_cell_size cell, struct prof_sink *next)
{
	const struct prof_sink methods = {
		.put = put, .end_input = end_input, .finish = finish, .release = release
	};
	struct flatten *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->cell = cell;
	self->spans.handler = (struct prof_span_handler){ .context = self,
							  .state_size = sizeof(struct thread_state),
							  .keep_attrs = true,
							  .open = open_span,
							  .close = close_span };
	return &self->sink;
}
