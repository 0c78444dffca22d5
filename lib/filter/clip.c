#include "filter/clip.h"

#include "filter/edges.h"
#include "record/queue.h"
#include "trace/binding.h"
#include "trace/sched.h"

struct clip {
	struct prof_sink sink;
	struct prof_windows windows;
	struct prof_spans spans;
	struct prof_store store;
	int (*is_whole)(void *context, struct prof_error *err); /* or NULL */
};

struct thread_state {
	struct prof_num now; /* how far the thread's spans have got */
	bool inside;	     /* the open spans are open in `window` */
	struct prof_window window;
	struct prof_edges edges;
	/* Marks and samples need not be in step with spans, so they cannot move `now`. Those for a
	 * later window wait here until the next enter or leave shows what is open at their time. */
	struct prof_queue waiting;

	uint32_t whole_depth;	     /* of the open span that is kept whole, or 0 */
	struct prof_binding dropped; /* marks that are needed after all if the next span is so */
};

int prof_clip_check(const struct prof_record *rec, struct prof_error *err)
{
	if (rec->has_time || (rec->kind != PROF_SAMPLE && rec->kind != PROF_ARC))
		return 0;
	return prof_fail(err, "this %s has no time, so the input cannot be cut by time",
			 prof_kind_names[rec->kind]);
}

/* Right on an edge, a leave belongs to what lies before, and all else to what follows. */
static bool stays_before(const struct prof_record *rec, struct prof_num edge)
{
	return rec->kind == PROF_LEAVE ? !prof_num_less(edge, rec->time)
				       : prof_num_less(rec->time, edge);
}

static int cross_edge(struct prof_track *track, uint32_t depth, const struct prof_record *next,
		      struct prof_error *err)
{
	struct thread_state *state = track->state;
	state->inside = !state->inside;
	struct prof_num edge = state->inside ? state->window.start : state->window.end;
	state->now = edge;
	/* Counters that were read right on the edge are better than earlier ones. */
	if (next->kind == PROF_ENTER && !prof_num_less(edge, next->time) &&
	    prof_edges_read(&state->edges, next, err))
		return -1;
	for (uint32_t i = 0; i < depth; i++)
		if (prof_edges_put(&state->edges, state->inside ? PROF_ENTER : PROF_LEAVE, track,
				   state->inside ? i : depth - 1 - i, edge, state->window.sink,
				   err))
			return -1;
	return 0;
}

/* Moves the thread up to the next record, with `depth` spans open all the way. */
static int advance(struct clip *self, struct prof_track *track, uint32_t depth,
		   const struct prof_record *next, struct prof_error *err)
{
	struct thread_state *state = track->state;
	if (!depth) {
		state->inside = false;
		state->now = next->time;
	}
	for (;;) {
		if (!state->inside) {
			int found = self->windows.find(self->windows.context, state->now,
						       &state->window, err);
			if (found < 0)
				return -1;
			if (!found || stays_before(next, state->window.start))
				break;
		} else if (stays_before(next, state->window.end)) {
			break;
		}
		if (cross_edge(track, depth, next, err))
			return -1;
	}
	state->now = next->time;
	return 0;
}

/* 1 with the window that holds the point, or 0. The end of what is known of a thread is like a
 * leave: right on an edge, it belongs to what lies before. */
static int window_of(struct clip *self, const struct prof_record *rec, struct prof_window *window,
		     struct prof_error *err)
{
	struct prof_num time = rec->time;
	struct prof_sched event;
	if (rec->kind == PROF_MARK && prof_sched_of(rec, &event) &&
	    event.kind == PROF_SCHED_UNKNOWN &&
	    !prof_num_subtract(&time, (struct prof_num){ 0, 1 }))
		return 0;
	int found = self->windows.find(self->windows.context, time, window, err);
	return found > 0 ? !prof_num_less(time, window->start) : found;
}

static int let_go(struct clip *self, struct prof_track *track, uint32_t depth,
		  const struct prof_record *next, struct prof_error *err)
{
	struct thread_state *state = track->state;
	while (!prof_queue_is_empty(&state->waiting)) {
		struct prof_record rec;
		struct prof_window window;
		if (prof_queue_take(&self->store, &state->waiting, &rec, err))
			return -1;
		/* At the time of the next enter or leave, that one decides whether spans cross. */
		int order = prof_num_compare(rec.time, next->time);
		if (order <= 0 && !prof_num_less(rec.time, state->now) &&
		    advance(self, track, depth, order ? &rec : next, err))
			return -1;
		int found = window_of(self, &rec, &window, err);
		if (found < 0 || (found && prof_sink_put(window.sink, &rec, err)))
			return -1;
	}
	return 0;
}

static int put_mark(void *context, struct prof_track *track, const struct prof_record *mark,
		    const struct prof_flow *flow, struct prof_error *err)
{
	(void)track;
	(void)flow;
	return prof_sink_put(((struct clip *)context)->sink.next, mark, err);
}

static int begin_if_whole(struct clip *self, struct prof_track *track,
			  const struct prof_record *enter, struct prof_error *err)
{
	struct thread_state *state = track->state;
	int is_whole = self->is_whole(self->windows.context, err);
	if (is_whole <= 0 || state->whole_depth) {
		prof_binding_free(&state->dropped);
		return is_whole < 0 ? -1 : 0;
	}
	state->whole_depth = track->depth;
	if (!state->inside) {
		state->window = (struct prof_window){ enter->time, enter->time, self->sink.next };
		if (cross_edge(track, track->depth - 1, enter, err))
			return -1;
	}
	return prof_binding_open(&state->dropped, track, put_mark, self, err);
}

/* The span's parents go on in the window that it ends in, or else end with it. */
static int end_whole(struct clip *self, struct thread_state *state, const struct prof_record *leave,
		     struct prof_error *err)
{
	struct prof_window window;
	int found = window_of(self, leave, &window, err);
	state->whole_depth = 0;
	state->now = state->window.end = leave->time;
	if (found > 0)
		state->window = window;
	return found < 0 ? -1 : 0;
}

static int put_span(void *context, struct prof_track *track, const struct prof_record *rec,
		    struct prof_error *err)
{
	struct clip *self = context;
	struct thread_state *state = track->state;
	uint32_t depth = track->depth - (rec->kind == PROF_ENTER);
	if (!state->whole_depth &&
	    (let_go(self, track, depth, rec, err) || advance(self, track, depth, rec, err)))
		return -1;
	if ((self->is_whole && rec->kind == PROF_ENTER && begin_if_whole(self, track, rec, err)) ||
	    prof_edges_read(&state->edges, rec, err) ||
	    (state->inside && prof_put_edge(state->window.sink, track, track->depth - 1, rec, err)))
		return -1;
	return rec->kind == PROF_LEAVE && state->whole_depth == depth
		       ? end_whole(self, state, rec, err)
		       : 0;
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	return put_span(context, track, leave, err);
}

static void release_thread(void *context, struct prof_track *track)
{
	(void)context;
	struct thread_state *state = track->state;
	prof_edges_free(&state->edges);
	prof_queue_free(&state->waiting);
	prof_binding_free(&state->dropped);
}

/* For one that lies in no window. */
static int put_outside(struct clip *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_track *track = prof_spans_track(&self->spans, rec->thread);
	if (!track)
		return prof_fail_memory(err);
	struct thread_state *state = track->state;
	struct prof_flow flow;
	if (state->whole_depth &&
	    !prof_num_less(rec->time, track->spans[state->whole_depth - 1].start))
		return prof_sink_put(self->sink.next, rec, err);
	return prof_flow_of(rec, &flow) && flow.binds_next
		       ? prof_binding_mark(&state->dropped, track, rec, &flow, put_mark, self, err)
		       : 0;
}

static int put_point(struct clip *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_window window;
	int found = window_of(self, rec, &window, err);
	if (found <= 0)
		return found || !self->is_whole ? found : put_outside(self, rec, err);
	const struct prof_track *track = prof_spans_track(&self->spans, rec->thread);
	if (!track)
		return prof_fail_memory(err);
	struct thread_state *state = track->state;
	bool in_step = state->inside && prof_num_less(rec->time, state->window.end) &&
		       prof_queue_is_empty(&state->waiting);
	if (track->depth && !in_step && !state->whole_depth)
		return prof_queue_add(&self->store, &state->waiting, rec, err);
	return prof_sink_put(window.sink, rec, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct clip *self = (struct clip *)sink;
	if (prof_spans_put(&self->spans, rec, err))
		return -1;
	if (prof_is_span(rec))
		return 0;
	if (rec->has_time && rec->kind != PROF_META)
		return put_point(self, rec, err);
	return prof_clip_check(rec, err) ? -1 : prof_sink_put(sink->next, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	return prof_spans_end_input(&((struct clip *)sink)->spans, err);
}

static void release(struct prof_sink *sink)
{
	struct clip *self = (struct clip *)sink;
	prof_spans_free(&self->spans);
	prof_store_free(&self->store);
}

struct prof_sink *prof_clip_new(struct prof_windows windows, struct prof_sink *next)
{
	const struct prof_sink methods = { .put = put, .end_input = end_input, .release = release };
	struct clip *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->windows = windows;
	self->spans.handler = (struct prof_span_handler){ .context = self,
							  .state_size = sizeof(struct thread_state),
							  .keep_attrs = true,
							  .open = put_span,
							  .close = close_span,
							  .release = release_thread };
	return &self->sink;
}

void prof_clip_keep_whole(struct prof_sink *clip, int (*ask)(void *context, struct prof_error *err))
{
	((struct clip *)clip)->is_whole = ask;
}
