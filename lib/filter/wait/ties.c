#include "filter/wait/ties.h"

#include "format/dialect.h"

/* Between two edges of a thread. A call sends far fewer. */
#define MOST_HELD 1024
/* Of a thread's sends that are not complete, the older ones are forgotten. */
#define MOST_SENDS 256
#define LULL_NS 100000

int prof_ties_hand_over(struct prof_gatherer *self, struct prof_error *err)
{
	prof_sort_batch_sort(&self->ties);
	pthread_mutex_lock(&self->model->lock);
	int result = prof_sorter_take(&self->model->ties, &self->ties, err);
	pthread_mutex_unlock(&self->model->lock);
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
	return prof_sort_batch_is_full(&self->ties) ? prof_ties_hand_over(self, err) : 0;
}

int prof_ties_release(struct prof_gatherer *self, struct prof_tied_thread *thread,
		      struct prof_num edge, struct prof_error *err)
{
	for (; thread->held_count; thread->held_count--) {
		struct prof_held_tie *held = &thread->held[thread->held_count - 1];
		held->tie.after = prof_time_max(edge, held->tie.at);
		if (add_tie(self, held->id, &held->tie, err) < 0)
			return -1;
	}
	return 0;
}

static int hold_tie(struct prof_gatherer *self, struct prof_tied_thread *thread, uint64_t id,
		    const struct prof_tie *tie, struct prof_error *err)
{
	if (thread->held_count == MOST_HELD &&
	    prof_ties_release(self, thread, PROF_LONG_AGO, err) < 0)
		return -1;
	if (!PROF_GROW(thread->held, thread->held_capacity, thread->held_count + 1))
		return prof_fail_memory(err);
	thread->held[thread->held_count++] = (struct prof_held_tie){ id, *tie };
	return 0;
}

/* A tie in the track's innermost span, which may have waited since the last edge. */
static struct prof_tie tie_at(const struct prof_track *track, enum prof_tie_kind kind,
			      struct prof_num time)
{
	struct prof_strand *strand = ((struct prof_tied_thread *)track->state)->strand;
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
	enum prof_call_kind kind = prof_innermost_kind(self, track);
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
	struct prof_tied_thread *thread = track->state;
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

static int post_send(struct prof_tied_thread *thread, struct prof_text request, uint64_t id,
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
		(struct prof_open_send){ prof_hash(request.data, request.len), id };
	return 0;
}

static int complete_send(struct prof_gatherer *self, struct prof_track *track, size_t place,
			 struct prof_num time, struct prof_error *err)
{
	struct prof_tied_thread *thread = track->state;
	struct prof_tie tie = tie_at(track, PROF_TIE_SENT, time);
	uint64_t id = thread->sends[place].id;
	memmove(thread->sends + place, thread->sends + place + 1,
		(--thread->send_count - place) * sizeof *thread->sends);
	tie.at = tie.from;
	return add_tie(self, id, &tie, err);
}

int prof_ties_see_if_sent(struct prof_gatherer *self, struct prof_track *track,
			  const struct prof_record *mark, struct prof_error *err)
{
	const struct prof_tied_thread *thread = track->state;
	struct prof_hints hints = prof_hints_of(mark);
	if (!(hints.bits & PROF_HINT_SENT))
		return 0;
	uint64_t request = prof_hash(hints.request.data, hints.request.len);
	for (size_t i = 0; i < thread->send_count; i++)
		if (thread->sends[i].request == request)
			return complete_send(self, track, i, mark->time, err);
	return 0;
}

int prof_ties_see_flow(void *context, struct prof_track *track, const struct prof_record *mark,
		       const struct prof_flow *flow, struct prof_error *err)
{
	struct prof_tie tie = tie_at(track, (enum prof_tie_kind)flow->role, mark->time);
	struct prof_hints hints = prof_hints_of(mark);
	tie.flags = (hints.bits & PROF_HINT_MESSAGE ? PROF_TIE_MESSAGE : 0) |
		    (hints.bits & PROF_HINT_BLOCKS ? PROF_TIE_BLOCKS : 0);
	tie.key = hints.key.len ? prof_hash(hints.key.data, hints.key.len) : 0;
	((struct prof_tied_thread *)track->state)->has_ties = true;
	uint64_t id = hash_id(flow->id, &tie);
	if (hints.request.len && post_send(track->state, hints.request, id, err) < 0)
		return -1;
	return (flow->role == PROF_FLOW_START ? add_start : add_end)(context, track, id, &tie, err);
}

int prof_ties_see_member(struct prof_gatherer *self, struct prof_track *track,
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

int prof_ties_see_enter(struct prof_gatherer *self, struct prof_track *track,
			const struct prof_record *enter, struct prof_error *err)
{
	struct prof_tied_thread *thread = track->state;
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

int prof_ties_see_lull(struct prof_gatherer *self, struct prof_track *track, struct prof_num time,
		       struct prof_error *err)
{
	struct prof_tie end = tie_at(track, PROF_TIE_LULL_ENDS, time);
	struct prof_tie start = tie_at(track, PROF_TIE_LULL_STARTS, end.from);
	end.flags = PROF_TIE_SETS_OFF;
	if (!prof_num_less(prof_num_of(LULL_NS), prof_time_minus(end.at, end.from)))
		return 0;
	return add_tie(self, 0, &start, err) < 0 ? -1 : add_tie(self, 0, &end, err);
}

/* For a span that has called nothing: what only its time can tie to others. */
PROF_OUT_OF_LINE static int add_timed(struct prof_gatherer *self, struct prof_track *track,
				      struct prof_num end, bool is_member, struct prof_error *err)
{
	struct prof_tied_thread *thread = track->state;
	enum prof_call_kind kind = prof_innermost_kind(self, track);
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

int prof_ties_see_sched(struct prof_gatherer *self, struct prof_track *track,
			const struct prof_record *mark, const struct prof_sched *sched,
			struct prof_error *err)
{
	struct prof_tied_thread *thread = track->state;
	struct prof_tie tie = tie_at(track, PROF_TIE_WOKEN, mark->time);
	bool was_blocked = thread->is_blocked, is_first = !thread->is_scheduled;
	thread->is_scheduled = true;
	thread->is_blocked = sched->kind == PROF_SCHED_BLOCKED;
	if (thread->is_blocked && !was_blocked)
		thread->blocked_since = tie.at;
	if (!(was_blocked || is_first) || sched->kind != PROF_SCHED_WOKEN || !sched->by.len)
		return 0;
	struct prof_text waker = sched->by;
	prof_text_cut(&waker, '/');
	struct prof_text tid = prof_text_cut(&waker, '/');
	tie.key = tid.len ? prof_hash(tid.data, tid.len) : 0;
	/* A new thread is set off, as is one that blocked before the recording. */
	if (is_first)
		tie.flags = PROF_TIE_SETS_OFF;
	else
		tie.from = tie.free_since =
			prof_time_min(tie.at, prof_time_max(tie.free_since, thread->blocked_since));
	return add_tie(self, 0, &tie, err);
}

int prof_ties_see_leave(struct prof_gatherer *self, struct prof_track *track,
			const struct prof_record *leave, bool repaired, struct prof_error *err)
{
	struct prof_tied_thread *thread = track->state;
	struct prof_collective collective;
	bool is_member = !repaired && leave->attrs.len && prof_collective_of(leave, &collective);
	if (is_member && prof_ties_see_member(self, track, leave, &collective, err) < 0)
		return -1;
	enum prof_call_kind kind = prof_innermost_kind(self, track);
	if (kind == PROF_CALL_BLOCKS) {
		if (thread->is_in_leaf && !thread->has_ties && !is_member)
			thread->strand->unexplained += (uint64_t)leave->time.whole -
						       (uint64_t)thread->strand->last_edge.whole;
	} else if (thread->is_in_leaf &&
		   (thread->strand->is_on_device || kind != PROF_CALL_PLAIN) &&
		   add_timed(self, track, leave->time, is_member, err) < 0) {
		return -1;
	}
	if (thread->asks_for_gradients && prof_ties_see_lull(self, track, leave->time, err) < 0)
		return -1;
	if (thread->gradient_depth == track->depth) {
		struct prof_tie tie = tie_at(track, PROF_TIE_GRADIENT_ENDS, leave->time);
		thread->gradient_depth = 0;
		if (add_tie(self, 0, &tie, err) < 0)
			return -1;
	}
	return 0;
}
