#include "filter/wait/gather.h"

#include "filter/wait/calls.h"
#include "format/dialect.h"
#include "trace/binding.h"

#define EDGE_BYTES ((size_t)32 << 10)
/* Between two edges of a thread. A call sends far fewer. */
#define MOST_HELD 1024
/* Of a thread's sends that are not complete, the older ones are forgotten. */
#define MOST_SENDS 256
#define LULL_NS 100000

/* A track's state. */
struct thread {
	struct prof_strand *strand;
	struct prof_binding binding;
	/* Ties that lack only the time of the next edge. */
	struct held {
		uint64_t id;
		struct prof_tie tie;
	} * held;
	size_t held_count, held_capacity;
	struct send {
		uint64_t request, id; /* hashes */
	} * sends;
	size_t send_count, send_capacity;
	bool tells_completions; /* so a call without a mark had nothing to complete */
	/* PyTorch's backward() sleeps while another thread works out the gradients. */
	bool asks_for_gradients;
	uint32_t gradient_depth; /* of the outermost span that works one out; 0 if none does */

	bool is_in_leaf; /* the last edge was an enter */
	bool has_ties;	 /* since that edge */
	bool has_left;	 /* since the outermost span began */
};

static int hand_over_ties(struct prof_gatherer *self, struct prof_error *err)
{
	prof_sort_batch_sort(&self->ties);
	pthread_mutex_lock(&self->model->lock);
	int result = prof_sorter_take(&self->model->ties, &self->ties, err);
	pthread_mutex_unlock(&self->model->lock);
	return result;
}

PROF_OUT_OF_LINE static int hand_over_edges(struct prof_gatherer *self, struct prof_error *err)
{
	if (!self->edges.len)
		return 0;
	pthread_mutex_lock(&self->model->lock);
	int result = prof_tape_write(&self->model->store, &self->writing->edges, self->edges.data,
				     self->edges.len, err);
	pthread_mutex_unlock(&self->model->lock);
	self->edges.len = 0;
	return result;
}

static int add_tie(struct prof_gatherer *self, uint64_t id, const struct prof_tie *tie,
		   struct prof_error *err)
{
	const struct prof_sort_key key = prof_sort_key_of(id);
	const void *track = tie->kind > PROF_TIE_MEMBER ? (void *)&self->model->timed : self->model;
	char *to = prof_sort_batch_add(&self->ties, track, &key, sizeof *tie);
	if (!to)
		return prof_fail_memory(err);
	memcpy(to, tie, sizeof *tie);
	return prof_sort_batch_is_full(&self->ties) ? hand_over_ties(self, err) : 0;
}

PROF_OUT_OF_LINE static int release_held(struct prof_gatherer *self, struct thread *thread,
					 struct prof_num edge, struct prof_error *err)
{
	for (; thread->held_count; thread->held_count--) {
		struct held *held = &thread->held[thread->held_count - 1];
		held->tie.after = prof_time_max(edge, held->tie.at);
		if (add_tie(self, held->id, &held->tie, err) < 0)
			return -1;
	}
	return 0;
}

static int hold_tie(struct prof_gatherer *self, struct thread *thread, uint64_t id,
		    const struct prof_tie *tie, struct prof_error *err)
{
	if (thread->held_count == MOST_HELD && release_held(self, thread, PROF_LONG_AGO, err) < 0)
		return -1;
	if (!PROF_GROW(thread->held, thread->held_capacity, thread->held_count + 1))
		return prof_fail_memory(err);
	thread->held[thread->held_count++] = (struct held){ id, *tie };
	return 0;
}

/* The thread's latest strand, or a new one if its time has gone back. Under the model's lock. */
static struct prof_strand *strand_for(struct prof_wait_model *model, struct prof_owner owner,
				      const struct prof_record *rec)
{
	uint32_t number = prof_owners_add(&model->owners, owner);
	if (number == PROF_NO_OWNER ||
	    !PROF_GROW(model->by_owner, model->owner_capacity, (size_t)number + 1) ||
	    !PROF_GROW(model->strands, model->strand_capacity, model->strand_count + 1))
		return NULL;
	struct prof_strand *strand = model->by_owner[number];
	if (strand && (rec->kind == PROF_MARK || !prof_num_less(rec->time, strand->last_edge)))
		return strand;
	if (!(strand = prof_alloc(1, sizeof *strand)))
		return NULL;
	*strand = (struct prof_strand){
		.owner = owner,
		.tag = rec->input,
		.section = model->section,
		.is_on_device =
			owner.thread && prof_owner_in_charge(&model->owners, owner).thread->pid !=
						owner.thread->pid,
		.last_edge = PROF_LONG_AGO,
		.last_leave = PROF_LONG_AGO,
		.earliest = PROF_NEVER,
		.latest = PROF_LONG_AGO,
	};
	return model->by_owner[number] = model->strands[model->strand_count++] = strand;
}

/* For a record that comes while its track has no span open. */
static int find_strand(struct prof_gatherer *self, struct thread *thread,
		       const struct prof_record *rec, struct prof_error *err)
{
	struct prof_strand *strand = thread->strand;
	if (strand && strand->owner.input == self->input &&
	    (rec->kind == PROF_MARK || !prof_num_less(rec->time, strand->last_edge))) {
		strand->owner.thread = rec->thread;
		return 0;
	}
	pthread_mutex_lock(&self->model->lock);
	thread->strand =
		strand_for(self->model, (struct prof_owner){ self->input, rec->thread }, rec);
	pthread_mutex_unlock(&self->model->lock);
	return thread->strand ? 0 : prof_fail_memory(err);
}

PROF_OUT_OF_LINE static int learn_frame(struct prof_gatherer *self, const struct prof_frame *frame,
					struct prof_error *err)
{
	struct prof_wait_model *model = self->model;
	pthread_mutex_lock(&model->lock);
	bool has_room = PROF_GROW(model->frames, model->frame_capacity, (size_t)frame->id + 1);
	if (has_room)
		model->frames[frame->id] = frame;
	pthread_mutex_unlock(&model->lock);
	if (!has_room || !PROF_GROW(self->kinds, self->kind_capacity, (size_t)frame->id + 1))
		return prof_fail_memory(err);
	self->kinds[frame->id] = (uint8_t)prof_call_kind(frame->name->text);
	return 0;
}

static inline enum prof_call_kind innermost_kind(const struct prof_gatherer *self,
						 const struct prof_track *track)
{
	return track->depth ? self->kinds[track->stack[track->depth - 1]->id] : PROF_CALL_PLAIN;
}

static inline int add_edge(struct prof_gatherer *self, struct thread *thread,
			   const struct prof_frame *frame, struct prof_num time,
			   struct prof_error *err)
{
	if ((thread->held_count && release_held(self, thread, time, err) < 0) ||
	    ((self->writing != thread->strand || self->edges.len >= EDGE_BYTES) &&
	     hand_over_edges(self, err) < 0))
		return -1;
	self->writing = thread->strand;
	prof_strand_add_edge(thread->strand, &self->edges, frame, time);
	thread->is_in_leaf = frame != NULL;
	thread->has_ties = false;
	return 0;
}

/* A tie in the track's innermost span, which may have waited since the last edge. */
static struct prof_tie tie_at(const struct prof_track *track, enum prof_tie_kind kind,
			      struct prof_num time)
{
	struct prof_strand *strand = ((struct thread *)track->state)->strand;
	time = prof_time_max(time, strand->last_edge);
	strand->earliest = prof_time_min(strand->earliest, time);
	strand->latest = prof_time_max(strand->latest, time);
	return (struct prof_tie){ .from = strand->edge_count ? strand->last_edge : time,
				  .free_since = strand->last_edge,
				  .at = time,
				  .after = time,
				  .strand = strand,
				  .depth = track->depth,
				  .kind = (uint8_t)kind };
}

static uint64_t hash_id(struct prof_text id, struct prof_tie *tie)
{
	tie->flags |= id.len && *id.data != ':' ? PROF_TIE_OF_TRACE : 0;
	return prof_hash(id.data, id.len) + (tie->kind == PROF_TIE_MEMBER);
}

static int add_start(struct prof_gatherer *self, struct prof_track *track, uint64_t id,
		     struct prof_tie *tie, struct prof_error *err)
{
	enum prof_call_kind kind = innermost_kind(self, track);
	if (kind >= PROF_CALL_GPU_OTHER)
		tie->flags |=
			PROF_TIE_LAUNCHES | (kind == PROF_CALL_GPU_COPY ? PROF_TIE_BLOCKS : 0);
	return track->depth && tie->flags & (PROF_TIE_LAUNCHES | PROF_TIE_BLOCKS)
		       ? hold_tie(self, track->state, id, tie, err)
		       : add_tie(self, id, tie, err);
}

static int add_end(struct prof_gatherer *self, struct prof_track *track, uint64_t id,
		   struct prof_tie *tie, struct prof_error *err)
{
	struct thread *thread = track->state;
	bool is_at_start = thread->is_in_leaf && !prof_num_less(tie->from, tie->at);
	if (!(tie->flags & PROF_TIE_MESSAGE)) {
		tie->flags |= is_at_start || thread->strand->is_on_device ? PROF_TIE_SETS_OFF : 0;
		/* The spans that lead down to a task's are part of it. */
		if (is_at_start || !thread->has_left)
			tie->free_since = thread->strand->last_leave;
	}
	if (!thread->strand->is_on_device)
		return add_tie(self, id, tie, err);
	/* Amid a kernel, it is the end of an arrow to something else that is drawn on the stream.
	 */
	return is_at_start ? hold_tie(self, thread, id, tie, err) : 0;
}

static int post_send(struct thread *thread, struct prof_text request, uint64_t id,
		     struct prof_error *err)
{
	if (thread->send_count == MOST_SENDS) {
		thread->send_count /= 2;
		memcpy(thread->sends, thread->sends + MOST_SENDS / 2,
		       MOST_SENDS / 2 * sizeof *thread->sends);
	}
	if (!PROF_GROW(thread->sends, thread->send_capacity, thread->send_count + 1))
		return prof_fail_memory(err);
	thread->sends[thread->send_count++] =
		(struct send){ prof_hash(request.data, request.len), id };
	return 0;
}

static int complete_send(struct prof_gatherer *self, struct prof_track *track, size_t place,
			 struct prof_num time, struct prof_error *err)
{
	struct thread *thread = track->state;
	struct prof_tie tie = tie_at(track, PROF_TIE_SENT, time);
	uint64_t id = thread->sends[place].id;
	memmove(thread->sends + place, thread->sends + place + 1,
		(--thread->send_count - place) * sizeof *thread->sends);
	tie.at = tie.from;
	return add_tie(self, id, &tie, err);
}

static int see_if_sent(struct prof_gatherer *self, struct prof_track *track,
		       const struct prof_record *mark, struct prof_error *err)
{
	const struct thread *thread = track->state;
	struct prof_hints hints = prof_hints_of(mark);
	if (!(hints.bits & PROF_HINT_SENT))
		return 0;
	uint64_t request = prof_hash(hints.request.data, hints.request.len);
	for (size_t i = 0; i < thread->send_count; i++)
		if (thread->sends[i].request == request)
			return complete_send(self, track, i, mark->time, err);
	return 0;
}

static int add_flow(void *context, struct prof_track *track, const struct prof_record *mark,
		    const struct prof_flow *flow, struct prof_error *err)
{
	struct prof_tie tie = tie_at(track, (enum prof_tie_kind)flow->role, mark->time);
	struct prof_hints hints = prof_hints_of(mark);
	tie.flags = (hints.bits & PROF_HINT_MESSAGE ? PROF_TIE_MESSAGE : 0) |
		    (hints.bits & PROF_HINT_BLOCKS ? PROF_TIE_BLOCKS : 0);
	tie.key = hints.key.len ? prof_hash(hints.key.data, hints.key.len) : 0;
	((struct thread *)track->state)->has_ties = true;
	uint64_t id = hash_id(flow->id, &tie);
	if (hints.request.len && post_send(track->state, hints.request, id, err) < 0)
		return -1;
	return (flow->role == PROF_FLOW_START ? add_start : add_end)(context, track, id, &tie, err);
}

/* A member gives as of `free_since`. */
static int add_member(struct prof_gatherer *self, struct prof_track *track,
		      const struct prof_record *rec, const struct prof_collective *collective,
		      struct prof_error *err)
{
	struct prof_tie tie = tie_at(track, PROF_TIE_MEMBER, rec->time);
	struct prof_attr bind;
	tie.flags = (uint16_t)collective->role;
	if (rec->kind != PROF_MARK) {
		/* It arrives after the last call within it, as a barrier that runs tasks does. */
		tie.from = track->spans[track->depth - 1].start;
	} else if (!track->depth || (collective->role != PROF_COLLECTIVE_BOTH &&
				     prof_attrs_find(rec->attrs, "flow.bind", &bind))) {
		tie.flags |= PROF_TIE_SETS_OFF;
		tie.free_since = collective->role & PROF_COLLECTIVE_GIVES ? tie.at : tie.free_since;
	} else {
		tie.from = tie.free_since = track->spans[track->depth - 1].start;
		tie.flags |= prof_hints_of(rec).bits & PROF_HINT_LOOSE ? PROF_TIE_LOOSE : 0;
	}
	uint64_t id = hash_id(collective->id, &tie);
	return add_tie(self, id, &tie, err);
}

PROF_OUT_OF_LINE static int follow_hints(struct prof_gatherer *self, struct prof_track *track,
					 const struct prof_record *enter, struct prof_error *err)
{
	struct thread *thread = track->state;
	struct prof_hints hints = prof_hints_of(enter);
	thread->strand->is_on_device |= !!(hints.bits & PROF_HINT_ON_DEVICE);
	thread->asks_for_gradients |= !!(hints.bits & PROF_HINT_FORWARD);
	if (hints.bits & PROF_HINT_BACKWARD && !thread->gradient_depth) {
		struct prof_tie tie = tie_at(track, PROF_TIE_GRADIENT_STARTS, enter->time);
		tie.free_since = thread->strand->last_leave;
		tie.flags = PROF_TIE_SETS_OFF;
		thread->gradient_depth = track->depth;
		return add_tie(self, 0, &tie, err);
	}
	if (!(hints.bits & (PROF_HINT_LAUNCHES | PROF_HINT_LAUNCHED)))
		return 0;
	bool launches = hints.bits & PROF_HINT_LAUNCHES;
	struct prof_tie tie = tie_at(track, launches ? PROF_TIE_START : PROF_TIE_END, enter->time);
	uint64_t id =
		prof_hash(hints.key.data, hints.key.len) ^ prof_hash_int(self->input->index + 1ull);
	thread->has_ties = true;
	return (launches ? add_start : add_end)(self, track, id, &tie, err);
}

/* For an edge, before it is added. */
PROF_OUT_OF_LINE static int add_lull(struct prof_gatherer *self, struct prof_track *track,
				     struct prof_num time, struct prof_error *err)
{
	struct prof_tie end = tie_at(track, PROF_TIE_LULL_ENDS, time);
	struct prof_tie start = tie_at(track, PROF_TIE_LULL_STARTS, end.from);
	end.flags = PROF_TIE_SETS_OFF;
	if (!prof_num_less(prof_num_of(LULL_NS), prof_time_minus(end.at, end.from)))
		return 0;
	return add_tie(self, 0, &start, err) < 0 ? -1 : add_tie(self, 0, &end, err);
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct prof_gatherer *self = context;
	struct thread *thread = track->state;
	const struct prof_frame *frame = enter->stack[0];
	if (track->depth == 1) {
		thread->has_left = false;
		if (find_strand(self, thread, enter, err) < 0)
			return -1;
	}
	if (((frame->id >= self->kind_capacity || !self->kinds[frame->id]) &&
	     learn_frame(self, frame, err) < 0) ||
	    (thread->asks_for_gradients && add_lull(self, track, enter->time, err) < 0) ||
	    add_edge(self, thread, frame, enter->time, err) < 0 ||
	    ((enter->attrs.len || track->depth == 1) && follow_hints(self, track, enter, err) < 0))
		return -1;
	return prof_binding_open(&thread->binding, track, add_flow, self, err);
}

/* For a span that has called nothing: what only its time can tie to others. */
PROF_OUT_OF_LINE static int add_timed(struct prof_gatherer *self, struct prof_track *track,
				      struct prof_num end, bool is_member, struct prof_error *err)
{
	struct thread *thread = track->state;
	enum prof_call_kind kind = innermost_kind(self, track);
	struct prof_tie tie = tie_at(track, PROF_TIE_WORK_ENDS, end);
	if (thread->strand->is_on_device) {
		struct prof_text name = track->stack[track->depth - 1]->name->text;
		if (kind == PROF_CALL_NCCL && !is_member)
			tie.key = prof_hash(name.data, name.len);
		struct prof_tie start = tie_at(track, PROF_TIE_WORK_STARTS, tie.from);
		start.free_since = thread->strand->last_leave;
		start.flags = PROF_TIE_SETS_OFF | (thread->has_ties ? PROF_TIE_LAUNCHED : 0);
		return add_tie(self, 0, &start, err) < 0 ? -1 : add_tie(self, 0, &tie, err);
	}
	thread->tells_completions |= kind == PROF_CALL_COMPLETES && thread->has_ties;
	if (kind == PROF_CALL_GPU_SYNC)
		tie.kind = PROF_TIE_SYNC;
	else if (kind == PROF_CALL_GPU_LAUNCH && !thread->has_ties)
		tie.kind = PROF_TIE_LAUNCH;
	else if (kind == PROF_CALL_COMPLETES && !thread->tells_completions)
		tie.kind = PROF_TIE_COMPLETION;
	else
		return 0;
	/* Where a recorder does not say which sends a call completed, it may be any. */
	while (tie.kind == PROF_TIE_COMPLETION && thread->send_count) {
		tie.flags = PROF_TIE_MESSAGE;
		if (complete_send(self, track, thread->send_count - 1, end, err) < 0)
			return -1;
	}
	return add_tie(self, 0, &tie, err);
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	struct prof_gatherer *self = context;
	struct thread *thread = track->state;
	struct prof_collective collective;
	bool is_member = !repaired && leave->attrs.len && prof_collective_of(leave, &collective);
	if (is_member && add_member(self, track, leave, &collective, err) < 0)
		return -1;
	if (thread->is_in_leaf &&
	    (thread->strand->is_on_device || innermost_kind(self, track) != PROF_CALL_PLAIN) &&
	    add_timed(self, track, leave->time, is_member, err) < 0)
		return -1;
	if (thread->asks_for_gradients && add_lull(self, track, leave->time, err) < 0)
		return -1;
	if (thread->gradient_depth == track->depth) {
		struct prof_tie tie = tie_at(track, PROF_TIE_GRADIENT_ENDS, leave->time);
		thread->gradient_depth = 0;
		if (add_tie(self, 0, &tie, err) < 0)
			return -1;
	}
	thread->has_left = true;
	thread->strand->last_leave = leave->time;
	return add_edge(self, thread, NULL, leave->time, err);
}

int prof_gatherer_put_mark(struct prof_gatherer *self, const struct prof_record *mark,
			   struct prof_error *err)
{
	if (prof_spans_put(&self->spans, mark, err) < 0)
		return -1;
	if (!mark->has_time || !mark->attrs.len)
		return 0;
	struct prof_track *track = prof_spans_track(&self->spans, mark->thread);
	if (!track)
		return prof_fail_memory(err);
	struct thread *thread = track->state;
	struct prof_flow flow;
	struct prof_collective collective;
	bool is_flow = prof_flow_of(mark, &flow);
	/* Whatever the mark, the recorder has then told what a call completed. */
	thread->has_ties = true;
	if (!is_flow && !prof_collective_of(mark, &collective))
		return thread->send_count && track->depth ? see_if_sent(self, track, mark, err) : 0;
	track->input = mark->input;
	if (!track->depth && find_strand(self, thread, mark, err) < 0)
		return -1;
	if (!is_flow)
		return add_member(self, track, mark, &collective, err);
	if (flow.binds_next)
		return prof_binding_mark(&thread->binding, track, mark, &flow, add_flow, self, err);
	/* A cause needs no span, and a thread outside all spans can still be idle for one. */
	return add_flow(self, track, mark, &flow, err);
}

int prof_gatherer_end_input(struct prof_gatherer *self, struct prof_error *err)
{
	if (prof_spans_end_input(&self->spans, err) < 0 || hand_over_edges(self, err) < 0)
		return -1;
	for (uint32_t i = 0; i < self->spans.track_count; i++) {
		struct thread *thread = self->spans.tracks[i]->state;
		prof_binding_free(&thread->binding);
		thread->strand = NULL;
		thread->send_count = 0;
		thread->asks_for_gradients = thread->tells_completions = false;
	}
	return hand_over_ties(self, err);
}

static void release_track(void *context, struct prof_track *track)
{
	(void)context;
	struct thread *thread = track->state;
	prof_binding_free(&thread->binding);
	free(thread->held);
	free(thread->sends);
}

void prof_gatherer_init(struct prof_gatherer *self, struct prof_wait_model *model)
{
	self->model = model;
	self->spans.handler = (struct prof_span_handler){
		.context = self,
		.state_size = sizeof(struct thread),
		.open = open_span,
		.close = close_span,
		.release = release_track,
	};
}

void prof_gatherer_free(struct prof_gatherer *self)
{
	prof_spans_free(&self->spans);
	prof_sort_batch_free(&self->ties);
	prof_buf_free(&self->edges);
	free(self->kinds);
}
