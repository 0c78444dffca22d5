/* A piece may start with all of the input's metas, so their size must be known first and the rest
 * is queued. A piece keeps room for the leaves of its open spans. They close at their thread's
 * last record, and open again at that time in the piece that has its next record. */
#include "filter/split/split.h"

#include "filter/edges.h"
#include "format/stream/stream.h"

/* The most that a number's digits can grow by. */
#define NUMBER_SIZE sizeof "-9223372036854775807.999999999"
#define DURATION_SIZE (NUMBER_SIZE + sizeof "time:ns")

struct split {
	struct prof_sink sink;
	struct prof_pieces *pieces;
	uint64_t max_size, description_size;
	bool dealing; /* the input is coming back from the queue */
	struct prof_buf line;

	struct prof_spans spans; /* a span's memo bounds the size of its made-up enter or leave */
	struct prof_piece *piece;
	uint64_t size;		   /* of the piece, with the room that it keeps */
	struct prof_track **shown; /* the tracks whose spans are open in it */
	size_t shown_count, shown_capacity;
};

struct thread_state {
	bool shown;
	uint32_t depth;	    /* the track's, without a span that is being opened or closed */
	uint64_t edge_size; /* the sum of those spans' memos */
	struct prof_num now;
	struct prof_edges edges;
	/* A mark or sample may run ahead of the spans. Only the next enter or leave shows whether
	 * `now` can move to its time, so it waits for that. */
	struct prof_queue waiting;
};

static uint64_t line_size(struct split *self, const struct prof_record *rec)
{
	self->line.len = 0;
	prof_stream_put_line(&self->line, rec, PROF_WANT_SITES);
	return self->line.len;
}

/* If the thread has since got a name that would break the bound, the line goes without it. */
static int put_edge(struct split *self, struct prof_track *track, enum prof_kind kind,
		    uint32_t level, struct prof_error *err)
{
	struct thread_state *state = track->state;
	struct prof_record made = prof_edges_make(&state->edges, kind, track, level, state->now);
	if (line_size(self, &made) + DURATION_SIZE > track->memo[level])
		made.thread = made.thread ? made.thread->identity : NULL;
	return prof_put_edge(&self->piece->sink, track, level, &made, err);
}

static int start_piece(struct split *self, struct prof_error *err)
{
	for (size_t i = 0; i < self->shown_count; i++) {
		struct thread_state *state = self->shown[i]->state;
		state->shown = false;
		for (uint32_t level = state->depth; level--;)
			if (put_edge(self, self->shown[i], PROF_LEAVE, level, err))
				return -1;
	}
	self->shown_count = 0;
	self->size = sizeof(PROF_STREAM_OPENING PROF_STREAM_BOUND) + self->description_size;
	self->piece = prof_pieces_get(self->pieces, self->pieces->count, err);
	return self->piece ? 0 : -1;
}

/* Makes a piece current that has the track's spans open and `size` more bytes set aside. */
static int make_room(struct split *self, struct prof_track *track, uint64_t size,
		     struct prof_error *err)
{
	struct thread_state *state = track->state;
	uint64_t to_reopen = 2 * state->edge_size;
	if ((!self->piece || self->size + size + (state->shown ? 0 : to_reopen) > self->max_size) &&
	    start_piece(self, err))
		return -1;
	self->size += size + (state->shown ? 0 : to_reopen);
	if (self->size > self->max_size)
		return prof_fail(err, "--max-size is too small: a piece needs %ju bytes here",
				 (uintmax_t)self->size);
	if (state->shown)
		return 0;
	if (!PROF_GROW(self->shown, self->shown_capacity, self->shown_count + 1))
		return prof_fail_memory(err);
	self->shown[self->shown_count++] = track;
	state->shown = true;
	for (uint32_t level = 0; level < state->depth; level++)
		if (put_edge(self, track, PROF_ENTER, level, err))
			return -1;
	return 0;
}

static int put_point(struct split *self, struct prof_track *track, const struct prof_record *rec,
		     struct prof_error *err)
{
	if (make_room(self, track, line_size(self, rec), err))
		return -1;
	return prof_sink_put(&self->piece->sink, rec, err);
}

static int let_go(struct split *self, struct prof_track *track, struct prof_num until,
		  struct prof_error *err)
{
	struct thread_state *state = track->state;
	for (struct prof_record rec; !prof_queue_is_empty(&state->waiting);) {
		if (prof_queue_take(&self->pieces->store, &state->waiting, &rec, err) ||
		    put_point(self, track, &rec, err))
			return -1;
		if (prof_num_less(state->now, rec.time) && !prof_num_less(until, rec.time))
			state->now = rec.time;
	}
	return 0;
}

static int put_span(struct split *self, struct prof_track *track, const struct prof_record *rec,
		    struct prof_error *err)
{
	struct thread_state *state = track->state;
	state->now = rec->time;
	if (prof_edges_read(&state->edges, rec, err))
		return -1;
	return prof_put_edge(&self->piece->sink, track, track->depth - 1, rec, err);
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct split *self = context;
	struct thread_state *state = track->state;
	uint64_t size = line_size(self, enter);
	uint64_t bound =
		size + 2 * DURATION_SIZE + (1 + (uint64_t)enter->value_count) * NUMBER_SIZE;
	if (let_go(self, track, enter->time, err) || make_room(self, track, size + bound, err))
		return -1;
	track->memo[state->depth++] = (uint32_t)bound;
	state->edge_size += bound;
	return put_span(self, track, enter, err);
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct split *self = context;
	struct thread_state *state = track->state;
	struct prof_record bare = *leave; /* its duration depends on the piece that it gets into */
	bare.has_duration = false;
	if (let_go(self, track, leave->time, err) ||
	    make_room(self, track, line_size(self, &bare) + DURATION_SIZE, err))
		return -1;
	char digits[PROF_NUMBER_ROOM];
	prof_num_subtract(&bare.time, track->spans[--state->depth].note);
	size_t unused = NUMBER_SIZE - (size_t)(prof_format_num(digits, bare.time) - digits);
	self->size -= unused + track->memo[state->depth];
	state->edge_size -= track->memo[state->depth];
	return put_span(self, track, leave, err);
}

static void release_thread(void *context, struct prof_track *track)
{
	(void)context;
	struct thread_state *state = track->state;
	prof_edges_free(&state->edges);
	prof_queue_free(&state->waiting);
}

static int deal(struct split *self, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_track *track;
	int is_point = prof_spans_sift(&self->spans, rec, &track, err);
	if (is_point <= 0)
		return is_point;
	struct thread_state *state = track->state;
	if (track->depth && rec->has_time)
		return prof_queue_add(&self->pieces->store, &state->waiting, rec, err);
	return put_point(self, track, rec, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	if (self->dealing)
		return deal(self, rec, err);
	if (rec->kind == PROF_ARC || rec->graph)
		return prof_fail(err,
				 "a part of a call graph does not stand alone, so it cannot be "
				 "split by size");
	if (rec->kind != PROF_META)
		return prof_queue_add(&self->pieces->store, &self->pieces->undealt, rec, err);
	self->description_size += line_size(self, rec);
	return prof_pieces_describe(self->pieces, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	return self->dealing
		       ? prof_spans_end_input(&self->spans, err)
		       : prof_queue_end_input(&self->pieces->store, &self->pieces->undealt, err);
}

static int measure(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	(void)err;
	struct split *self = (struct split *)sink->next;
	self->description_size += line_size(self, rec);
	return 0;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct split *self = (struct split *)sink;
	self->dealing = true;
	prof_pieces_put_parts(self->pieces, PROF_MAX_PIECES,
			      &(struct prof_sink){ .put = measure, .next = sink }, err);
	return prof_queue_drain(&self->pieces->store, &self->pieces->undealt, sink, err);
}

static void release(struct prof_sink *sink)
{
	struct split *self = (struct split *)sink;
	prof_spans_free(&self->spans);
	prof_buf_free(&self->line);
	free(self->shown);
}

struct prof_sink *prof_split_by_size(struct prof_pieces *pieces, uint64_t max_size)
{
	const struct prof_sink methods = { .wants = PROF_WANT_ALL | PROF_WANT_NO_VERBATIM,
					   .put = put,
					   .end_input = end_input,
					   .finish = finish,
					   .release = release };
	struct split *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->pieces = pieces;
	self->max_size = max_size;
	self->spans.handler = (struct prof_span_handler){ .context = self,
							  .state_size = sizeof(struct thread_state),
							  .keep_attrs = true,
							  .open = open_span,
							  .close = close_span,
							  .release = release_thread };
	return &self->sink;
}
