#include "filter/wait/gather.h"

#include "filter/wait/ties.h"

#define EDGE_BYTES ((size_t)32 << 10)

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
static int find_strand(struct prof_gatherer *self, struct prof_tied_thread *thread,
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

static inline int add_edge(struct prof_gatherer *self, struct prof_tied_thread *thread,
			   const struct prof_frame *frame, struct prof_num time,
			   struct prof_error *err)
{
	if ((thread->held_count && prof_ties_release(self, thread, time, err) < 0) ||
	    ((self->writing != thread->strand || self->edges.len >= EDGE_BYTES) &&
	     hand_over_edges(self, err) < 0))
		return -1;
	self->writing = thread->strand;
	prof_strand_add_edge(thread->strand, &self->edges, frame, time);
	thread->is_in_leaf = frame != NULL;
	thread->has_ties = false;
	return 0;
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct prof_gatherer *self = context;
	struct prof_tied_thread *thread = track->state;
	const struct prof_frame *frame = enter->stack[0];
	if (track->depth == 1) {
		thread->has_left = false;
		if (find_strand(self, thread, enter, err) < 0)
			return -1;
	}
	if (((frame->id >= self->kind_capacity || !self->kinds[frame->id]) &&
	     learn_frame(self, frame, err) < 0) ||
	    (thread->asks_for_gradients && prof_ties_see_lull(self, track, enter->time, err) < 0) ||
	    add_edge(self, thread, frame, enter->time, err) < 0 ||
	    ((enter->attrs.len || track->depth == 1) &&
	     prof_ties_see_enter(self, track, enter, err) < 0))
		return -1;
	return prof_binding_open(&thread->binding, track, prof_ties_see_flow, self, err);
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	struct prof_gatherer *self = context;
	struct prof_tied_thread *thread = track->state;
	if ((leave->attrs.len || thread->asks_for_gradients || thread->gradient_depth ||
	     thread->strand->is_on_device || prof_innermost_kind(self, track) != PROF_CALL_PLAIN) &&
	    prof_ties_see_leave(self, track, leave, repaired, err) < 0)
		return -1;
	if (track->depth == 1)
		thread->strand->busy +=
			(uint64_t)leave->time.whole - (uint64_t)track->spans->start.whole;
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
	struct prof_tied_thread *thread = track->state;
	struct prof_flow flow;
	struct prof_collective collective;
	struct prof_sched sched;
	bool is_flow = prof_flow_of(mark, &flow);
	/* Whatever the mark, the recorder has then told what a call completed. */
	thread->has_ties = true;
	bool is_member = !is_flow && prof_collective_of(mark, &collective);
	if (!is_flow && !is_member && !prof_sched_of(mark, &sched))
		return thread->send_count && track->depth
			       ? prof_ties_see_if_sent(self, track, mark, err)
			       : 0;
	track->input = mark->input;
	if (!track->depth && find_strand(self, thread, mark, err) < 0)
		return -1;
	if (!is_flow)
		return is_member ? prof_ties_see_member(self, track, mark, &collective, err)
				 : prof_ties_see_sched(self, track, mark, &sched, err);
	if (flow.binds_next)
		return prof_binding_mark(&thread->binding, track, mark, &flow, prof_ties_see_flow,
					 self, err);
	/* A cause needs no span, and a thread outside all spans can still be idle for one. */
	return prof_ties_see_flow(self, track, mark, &flow, err);
}

int prof_gatherer_end_input(struct prof_gatherer *self, struct prof_error *err)
{
	if (prof_spans_end_input(&self->spans, err) < 0 || hand_over_edges(self, err) < 0)
		return -1;
	for (uint32_t i = 0; i < self->spans.track_count; i++) {
		struct prof_tied_thread *thread = self->spans.tracks[i]->state;
		prof_binding_free(&thread->binding);
		thread->strand = NULL;
		thread->send_count = 0;
		thread->asks_for_gradients = thread->tells_completions = false;
		thread->is_scheduled = thread->is_blocked = false;
	}
	return prof_ties_hand_over(self, err);
}

static void release_track(void *context, struct prof_track *track)
{
	(void)context;
	struct prof_tied_thread *thread = track->state;
	prof_binding_free(&thread->binding);
	free(thread->held);
	free(thread->sends);
}

void prof_gatherer_init(struct prof_gatherer *self, struct prof_wait_model *model)
{
	self->model = model;
	self->spans.handler = (struct prof_span_handler){
		.context = self,
		.state_size = sizeof(struct prof_tied_thread),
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
