#include "analysis/spans.h"

#include "base/note.h"

/* Beyond so many tracks, memory counts for more than speed. */
#define FEW_TRACKS PROF_BUFFER_SIZE(1024)
#define BUCKETS 128
#define SHALLOW 8

static inline uint32_t key_of(const struct prof_thread *thread)
{
	return thread ? thread->identity->id + 1 : 0;
}

/* Looks at a few in turn, which keeps their number within twice that of the busy ones. */
static struct prof_track *take_idle_track(struct prof_spans *spans)
{
	for (int tries = 0; tries < 4; tries++) {
		struct prof_track *track = spans->tracks[spans->next_to_share];
		spans->next_to_share = (spans->next_to_share + 1) % spans->track_count;
		if (!track->depth && track->twin == track) {
			spans->by_thread[key_of(track->thread)] = 0;
			return track;
		}
	}
	return NULL;
}

static struct prof_track *add_track(struct prof_spans *spans, const struct prof_thread *thread)
{
	if (!PROF_GROW(spans->by_thread, spans->by_thread_capacity, key_of(thread) + 1) ||
	    !PROF_GROW(spans->tracks, spans->track_capacity, spans->track_count + 1))
		return NULL;
	bool may_share = spans->handler.shares_tracks && spans->track_count > FEW_TRACKS &&
			 !spans->by_thread[key_of(thread)];
	struct prof_track *track = may_share ? take_idle_track(spans) : NULL;
	if (!track) {
		if (!(track = prof_alloc(1, sizeof *track + spans->handler.state_size)))
			return NULL;
		track->index = spans->track_count;
		track->state = track + 1;
		spans->tracks[spans->track_count++] = track->twin = track;
	}
	track->thread = thread;
	track->last_time = track->last_span_time = prof_num_of(INT64_MIN);
	spans->by_thread[key_of(thread)] = track->index + 1;
	return track;
}

static inline struct prof_track *known_track(const struct prof_spans *spans,
					     const struct prof_thread *thread)
{
	uint32_t key = key_of(thread);
	uint32_t number = key < spans->by_thread_capacity ? spans->by_thread[key] : 0;
	return number ? spans->tracks[number - 1] : NULL;
}

struct prof_track *prof_spans_track(struct prof_spans *spans, const struct prof_thread *thread)
{
	struct prof_track *track = known_track(spans, thread);
	return track ? track : add_track(spans, thread);
}

/* Makes the thread's track that of the record's input. NULL if memory ran out. */
PROF_OUT_OF_LINE static struct prof_track *
change_input(struct prof_spans *spans, struct prof_track *first, const struct prof_record *rec)
{
	struct prof_track *track = first, *unused = NULL;
	do {
		if (!unused && !track->depth && track->last_span_time.whole == INT64_MIN)
			unused = track;
		track = track->twin;
	} while (track != first && track->input != rec->input);
	if (track == first && !(track = unused) && (track = add_track(spans, rec->thread))) {
		track->twin = first->twin;
		first->twin = track;
	}
	if (track) {
		spans->by_thread[key_of(rec->thread)] = track->index + 1;
		track->input = rec->input;
	}
	return track;
}

struct prof_record prof_track_enter(const struct prof_track *track, uint32_t level)
{
	const struct prof_span *span = &track->spans[level];
	struct prof_record enter = {
		.kind = PROF_ENTER,
		.has_time = true,
		.time = span->start,
		.thread = track->thread,
		.input = track->input,
		.depth = 1,
		.stack = &track->stack[level],
		.value_count = span->value_count,
		.attrs = prof_track_attrs(track, level),
	};
	if (span->value_count)
		enter.values = track->values + span->first_value;
	return enter;
}

struct prof_record prof_track_leave(const struct prof_track *track, uint32_t level,
				    struct prof_num time)
{
	struct prof_record leave = prof_track_enter(track, level);
	leave.kind = PROF_LEAVE;
	leave.value_count = 0;
	leave.duration = time;
	leave.has_duration = prof_num_subtract(&leave.duration, leave.time);
	leave.time = time;
	return leave;
}

static inline uint32_t *bucket_of(struct prof_track *track, const struct prof_name *name)
{
	return &track->buckets[name->bare.id & track->bucket_mask];
}

/* The depth of the innermost open span of this name, or 0. Open spans are chained by a hash of
 * their names, so that this does not walk a deep stack. */
static inline uint32_t find_open(struct prof_track *track, const struct prof_name *name)
{
	uint32_t depth = track->depth ? *bucket_of(track, name) : 0;
	while (depth && track->stack[depth - 1]->name != name)
		depth = track->spans[depth - 1].below_in_bucket;
	return depth;
}

/* The track's arrays are one block, since there may be a million tracks with a span or two. */
PROF_OUT_OF_LINE static int deepen(struct prof_track *track, struct prof_error *err)
{
	if (track->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "spans nest deeper than the limit of %d", PROF_MAX_DEPTH);
	size_t least = track->index < FEW_TRACKS ? SHALLOW : 1;
	size_t need = PROF_MIN(PROF_MAX(2 * track->capacity, least), PROF_MAX_DEPTH);
	size_t buckets = need < SHALLOW ? 1 : BUCKETS;
	struct prof_span *block =
		prof_alloc(1, need * (sizeof *block + sizeof(void *) + sizeof *track->memo) +
				      buckets * sizeof *track->buckets);
	if (!block)
		return prof_fail_memory(err);
	const struct prof_frame **stack = (void *)(block + need);
	uint32_t *memo = (void *)(stack + need);
	track->buckets = memo + need;
	track->bucket_mask = (uint32_t)buckets - 1;
	for (uint32_t i = 0; i < track->depth; i++) {
		block[i] = track->spans[i];
		stack[i] = track->stack[i];
		memo[i] = track->memo[i];
		block[i].below_in_bucket = *bucket_of(track, stack[i]->name);
		*bucket_of(track, stack[i]->name) = i + 1;
	}
	free(track->spans);
	track->spans = block;
	track->stack = stack;
	track->memo = memo;
	track->capacity = need;
	return 0;
}

static inline int open_span(struct prof_spans *spans, struct prof_track *track,
			    const struct prof_record *enter, struct prof_error *err)
{
	if (track->depth == track->capacity && deepen(track, err) < 0)
		return -1;
	const struct prof_name *name = enter->stack[0]->name;
	struct prof_span *span = &track->spans[track->depth];
	*span = (struct prof_span){
		.start = enter->time,
		.outermost = !find_open(track, name),
		.below_in_bucket = *bucket_of(track, name),
		.value_count = enter->value_count,
		.first_value = track->value_count,
		.attrs_start = track->attrs.len,
	};
	if (enter->value_count) {
		track->value_count += enter->value_count;
		if (!PROF_GROW(track->values, track->value_capacity, track->value_count))
			return prof_fail_memory(err);
		memcpy(track->values + span->first_value, enter->values,
		       enter->value_count * sizeof *enter->values);
	}
	if (spans->handler.keep_attrs) {
		prof_buf_put_text(&track->attrs, enter->attrs);
		span->attrs_len = track->attrs.len - span->attrs_start;
	}
	track->stack[track->depth] = enter->stack[0];
	track->memo[track->depth] = 0;
	*bucket_of(track, name) = ++track->depth;
	return spans->handler.open ? spans->handler.open(spans->handler.context, track, enter, err)
				   : 0;
}

static inline int close_span(struct prof_spans *spans, struct prof_track *track,
			     const struct prof_record *leave, bool repaired, struct prof_error *err)
{
	if (spans->handler.close(spans->handler.context, track, leave, repaired, err) < 0)
		return -1;
	const struct prof_span *span = &track->spans[--track->depth];
	*bucket_of(track, track->stack[track->depth]->name) = span->below_in_bucket;
	track->value_count = span->first_value;
	track->attrs.len = span->attrs_start;
	return 0;
}

static int close_down_to(struct prof_spans *spans, struct prof_track *track, uint32_t depth,
			 struct prof_num time, uint64_t *repairs, struct prof_error *err)
{
	for (; track->depth > depth; ++*repairs) {
		struct prof_record leave = prof_track_leave(track, track->depth - 1, time);
		if (close_span(spans, track, &leave, true, err) < 0)
			return -1;
	}
	return 0;
}

/* For a leave that does not match the innermost span. */
PROF_OUT_OF_LINE static int leave_out_of_turn(struct prof_spans *spans, struct prof_track *track,
					      const struct prof_record *leave,
					      struct prof_error *err)
{
	const struct prof_name *name = leave->stack[0]->name;
	/* A leave that has lost its site does not say which namesake it ends. */
	bool is_twin =
		track->depth && track->stack[track->depth - 1]->name->text.data == name->text.data;
	uint32_t depth = is_twin ? track->depth : find_open(track, name);
	if (!depth) {
		spans->dropped++;
		spans->declared += prof_text_is(leave->stack[0]->name->text, PROF_UNMATCHED_END);
		return 0;
	}
	if (close_down_to(spans, track, depth, leave->time, &spans->closed_by_parent, err) < 0)
		return -1;
	return close_span(spans, track, leave, false, err);
}

static inline void pass_time(struct prof_track *track, struct prof_num time)
{
	if (prof_num_less(track->last_time, time))
		track->last_time = time;
}

static inline bool is_unknown_mark(const struct prof_record *rec)
{
	return rec->kind == PROF_MARK && rec->depth &&
	       prof_text_is(rec->stack[0]->name->text, PROF_UNKNOWN_MARK);
}

/* Makes the track, or turns its clock back. */
PROF_OUT_OF_LINE static struct prof_track *
restart_track(struct prof_spans *spans, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_track *track = prof_spans_track(spans, rec->thread);
	if (!track) {
		(void)prof_fail_memory(err);
		return NULL;
	}
	if (close_down_to(spans, track, 0, track->last_time, &spans->closed_by_time, err) < 0)
		return NULL;
	track->input = rec->input;
	track->last_time = rec->time;
	return track;
}

int prof_spans_put(struct prof_spans *spans, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_track *track = known_track(spans, rec->thread);
	if (track && track->input != rec->input && rec->kind != PROF_META &&
	    !(track = change_input(spans, track, rec)))
		return prof_fail_memory(err);
	if (!prof_is_span(rec)) {
		if (track && track->depth && rec->has_time && !is_unknown_mark(rec))
			pass_time(track, rec->time);
		return 0;
	}
	if (track && !prof_num_less(rec->time, track->last_span_time))
		pass_time(track, rec->time);
	else if (!(track = restart_track(spans, rec, err)))
		return -1;
	track->last_span_time = rec->time;
	track->thread = rec->thread;
	if (rec->kind == PROF_ENTER)
		return open_span(spans, track, rec, err);
	if (!track->depth || track->stack[track->depth - 1]->name != rec->stack[0]->name)
		return leave_out_of_turn(spans, track, rec, err);
	return close_span(spans, track, rec, false, err);
}

int prof_spans_end_input(struct prof_spans *spans, struct prof_error *err)
{
	uint64_t unclosed = 0;
	for (uint32_t i = 0; i < spans->track_count; i++) {
		struct prof_track *track = spans->tracks[i];
		if (close_down_to(spans, track, 0, track->last_time, &unclosed, err) < 0)
			return -1;
		track->last_time = track->last_span_time = prof_num_of(INT64_MIN);
	}
	prof_warn(spans->dropped - spans->declared,
		  "a leave that matches no open span was dropped");
	prof_warn(spans->closed_by_parent, "a span was closed because one around it ended");
	prof_warn(spans->closed_by_time,
		  "a span was closed because its thread's time ran backwards");
	prof_warn_cut(unclosed,
		      "a span still open at the end was closed at its thread's last time");
	spans->dropped = spans->declared = spans->closed_by_parent = spans->closed_by_time = 0;
	return 0;
}

void prof_spans_free(struct prof_spans *spans)
{
	for (uint32_t i = 0; i < spans->track_count; i++) {
		struct prof_track *track = spans->tracks[i];
		if (spans->handler.release)
			spans->handler.release(spans->handler.context, track);
		free(track->spans);
		free(track->values);
		prof_buf_free(&track->attrs);
		free(track);
	}
	free(spans->tracks);
	free(spans->by_thread);
	*spans = (struct prof_spans){ 0 };
}
