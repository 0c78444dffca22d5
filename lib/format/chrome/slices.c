#include "format/chrome/slices.h"

#include "base/find.h"
#include "base/note.h"
#include "trace/lanes.h"

#define NO_PLACE (-1)

/* The state of a track of X events: those that started with their parent and have ended, as a stack
 * of their texts, each followed by a `struct follower`. They are written right after the parent,
 * which must come first even if it has had to give up its place. */
struct followers {
	struct prof_buf stack;
};

struct follower {
	struct prof_num start;
	size_t len;
};

static const struct prof_num *cpu_time_of(const struct prof_chrome_slices *slices,
					  const struct prof_record *rec)
{
	for (uint32_t i = 0; i < rec->value_count; i++)
		if (rec->values[i].metric == slices->cpu_time)
			return &rec->values[i].amount;
	return NULL;
}

/* The record's time; for a leave that was clipped, and not moved since, that in its source. */
static struct prof_num unclipped_time(const struct prof_record *span)
{
	struct prof_attr attr;
	struct prof_num given;
	if (span->kind != PROF_LEAVE || !prof_find_word(span->attrs, PROF_CLIPPED_FROM ":=") ||
	    !prof_attrs_find(span->attrs, PROF_CLIPPED_FROM, &attr) ||
	    prof_num_parse(attr.value, 0, &given) != PROF_PARSE_PLAIN)
		return span->time;
	struct prof_num end;
	if (prof_attrs_find(span->attrs, PROF_CLIPPED_TO, &attr) &&
	    prof_num_parse(attr.value, 0, &end) == PROF_PARSE_PLAIN)
		return prof_num_compare(end, span->time) == 0 ? given : span->time;
	/* Its parent and the next span may each have taken some. */
	prof_wide most =
		2 * prof_num_to_wide(prof_num_of(prof_clip_limit(PROF_CHROME_TICK, given)));
	prof_wide clipped = prof_num_to_wide(given) - prof_num_to_wide(span->time);
	return clipped > 0 && clipped <= most ? given : span->time;
}

/* The place of the track's innermost span. If it has none, or that was given up, it gets one after
 * those of the spans around it that may prove to have the same times. */
static uint64_t place_of(struct prof_chrome_queue *queue, struct prof_track *track)
{
	struct prof_span *spans = track->spans, *innermost = &spans[track->depth - 1];
	uint32_t level = track->depth;
	while (level && !prof_chrome_queue_has(queue, (uint64_t)spans[level - 1].note.whole) &&
	       !prof_num_less(spans[level - 1].start, innermost->start))
		level--;
	for (; level < track->depth; level++)
		spans[level].note.whole = (int64_t)prof_chrome_queue_reserve(queue);
	return (uint64_t)innermost->note.whole;
}

static int open_complete(void *context, struct prof_track *track, const struct prof_record *enter,
			 struct prof_error *err)
{
	(void)enter;
	(void)err;
	struct prof_chrome_slices *slices = context;
	track->spans[track->depth - 1].note.whole = NO_PLACE;
	place_of(&slices->writer->queue, track);
	return 0;
}

static void write_followers(struct prof_buf *stack, struct prof_num start, struct prof_buf *to)
{
	for (struct follower last; stack->len >= sizeof last;) {
		memcpy(&last, stack->data + stack->len - sizeof last, sizeof last);
		if (prof_num_compare(last.start, start) != 0 || last.len > stack->len - sizeof last)
			return;
		stack->len -= sizeof last + last.len;
		prof_buf_put(to, stack->data + stack->len, last.len);
	}
}

static void write_complete(struct prof_chrome_writer *writer, struct prof_track *track,
			   const struct prof_record *enter, const struct prof_chrome_stamp *stamp)
{
	struct prof_chrome_queue *queue = &writer->queue;
	struct prof_buf *stack = &((struct followers *)track->state)->stack;
	const struct prof_chrome_rendering *rendering = prof_chrome_render(&writer->members, enter);
	size_t start = queue->fillings.len;
	if (track->depth > 1 && !prof_num_less(track->spans[track->depth - 2].start, enter->time) &&
	    !prof_num_is_zero(*stamp->dur)) {
		size_t before = stack->len;
		prof_chrome_write(writer, stack, rendering, stamp);
		struct follower follower = { enter->time, stack->len - before };
		prof_buf_put(stack, &follower, sizeof follower);
		prof_chrome_queue_fill(queue, (uint64_t)track->spans[track->depth - 1].note.whole,
				       start);
		return;
	}
	prof_chrome_write(writer, &queue->fillings, rendering, stamp);
	write_followers(stack, enter->time, &queue->fillings);
	prof_chrome_queue_fill(queue, place_of(queue, track), start);
}

static void release_followers(void *context, struct prof_track *track)
{
	(void)context;
	prof_buf_free(&((struct followers *)track->state)->stack);
}

static int close_complete(void *context, struct prof_track *track, const struct prof_record *leave,
			  bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct prof_chrome_slices *slices = context;
	struct prof_chrome_writer *writer = slices->writer;
	struct prof_record enter = prof_track_enter(track, track->depth - 1);
	struct prof_num tdur,
		dur = leave->attrs.len == enter.attrs.len ? leave->time : unclipped_time(leave);
	struct prof_chrome_stamp stamp = {
		.thread = prof_chrome_use_thread(writer, track->thread,
						 prof_chrome_track_of(&enter, PROF_CHROME_COMPLETE),
						 &leave->time),
		.phase = 'X',
		.ts = &enter.time,
		.dur = &dur,
		.tts = cpu_time_of(slices, &enter),
	};
	const struct prof_num *end_reading = cpu_time_of(slices, leave);
	if (stamp.tts && end_reading) {
		tdur = *end_reading;
		stamp.tdur = &tdur;
	}
	if (!stamp.thread)
		return prof_fail_memory(err);
	if (!prof_num_subtract(&dur, enter.time) ||
	    (stamp.tdur && !prof_num_subtract(&tdur, *stamp.tts)))
		return prof_fail_overflow(err);
	write_complete(writer, track, &enter, &stamp);
	return 0;
}

/* A leave closes the spans within its own, but an E closes only the innermost. */
static int close_begun(void *context, struct prof_track *track, const struct prof_record *leave,
		       bool repaired, struct prof_error *err)
{
	(void)track;
	(void)err;
	struct prof_chrome_slices *slices = context;
	if (repaired)
		prof_chrome_write_record(slices->writer, leave, &slices->stamp);
	return 0;
}

static void begin_input(struct prof_chrome_slices *slices)
{
	slices->begun.handler =
		(struct prof_span_handler){ .context = slices, .close = close_begun };
	slices->dropped = 0;
}

void prof_chrome_slices_init(struct prof_chrome_slices *slices, struct prof_chrome_writer *writer)
{
	slices->writer = writer;
	slices->edge = (struct prof_record){ .has_time = true, .depth = 1 };
	slices->cpu_time = prof_chrome_cpu_time();
	slices->complete.handler = (struct prof_span_handler){
		.context = slices,
		.state_size = sizeof(struct followers),
		.keep_attrs = true,
		.open = open_complete,
		.close = close_complete,
		.release = release_followers,
	};
	begin_input(slices);
}

/* 1 if the B or E is to be written, 0 if it would close a span that is not its own, or -1. Time
 * that runs backwards is passed on as it is, so the pairing does not get to see it. */
static int pair(struct prof_chrome_slices *slices, const struct prof_record *span,
		struct prof_error *err)
{
	struct prof_record *edge = &slices->edge;
	edge->kind = span->kind;
	edge->thread = span->thread;
	edge->stack = span->stack;
	uint64_t unmatched = slices->begun.dropped;
	if (prof_spans_put(&slices->begun, edge, err) < 0)
		return -1;
	if (slices->begun.dropped == unmatched)
		return 1;
	const struct prof_track *track = prof_spans_track(&slices->begun, span->thread);
	slices->dropped += track && track->depth;
	return track && !track->depth;
}

static bool is_innermost(const struct prof_track *track, const struct prof_record *leave)
{
	return track->depth && track->stack[track->depth - 1]->name == leave->stack[0]->name;
}

enum prof_chrome_form prof_chrome_slices_form(struct prof_chrome_slices *slices,
					      const struct prof_record *span)
{
	char phase = prof_chrome_phase_of(span->attrs);
	if (phase != 'X')
		return phase == 'b' || phase == 'S' ? PROF_CHROME_AS_GIVEN : PROF_CHROME_PAIR;
	if (!slices->has_changed_form)
		return PROF_CHROME_COMPLETE;
	const struct prof_track *begun = prof_spans_track(&slices->begun, span->thread);
	const struct prof_track *complete = prof_spans_track(&slices->complete, span->thread);
	if (!begun || !complete || !begun->depth)
		return PROF_CHROME_COMPLETE;
	bool is_pair =
		!is_innermost(complete, span) ||
		(is_innermost(begun, span) && begun->memo[begun->depth - 1] == complete->depth + 1);
	return is_pair ? PROF_CHROME_PAIR : PROF_CHROME_COMPLETE;
}

static int note_changed_form(struct prof_chrome_slices *slices, const struct prof_thread *thread,
			     struct prof_error *err)
{
	struct prof_track *begun = prof_spans_track(&slices->begun, thread);
	const struct prof_track *complete = prof_spans_track(&slices->complete, thread);
	if (!begun || !complete)
		return prof_fail_memory(err);
	begun->memo[begun->depth - 1] = complete->depth + 1;
	slices->has_changed_form = true;
	return 0;
}

int prof_chrome_slices_put(struct prof_chrome_slices *slices, const struct prof_record *span,
			   enum prof_chrome_form form, const struct prof_thread *thread,
			   struct prof_error *err)
{
	if (form == PROF_CHROME_COMPLETE)
		return prof_spans_put(&slices->complete, span, err);
	bool was_complete = prof_chrome_phase_of(span->attrs) == 'X';
	/* B and E cannot overlap, so what was clipped stays so if it was not given as such. */
	slices->time = was_complete ? span->time : unclipped_time(span);
	slices->stamp = (struct prof_chrome_stamp){ .thread = thread,
						    .ts = &slices->time,
						    .tts = cpu_time_of(slices, span) };
	if (was_complete)
		slices->stamp.phase = span->kind == PROF_ENTER ? 'B' : 'E';
	int is_wanted = form == PROF_CHROME_PAIR ? pair(slices, span, err) : 1;
	if (is_wanted > 0 && was_complete && span->kind == PROF_ENTER &&
	    note_changed_form(slices, span->thread, err) < 0)
		return -1;
	if (is_wanted > 0)
		prof_chrome_write_record(slices->writer, span, &slices->stamp);
	return PROF_MIN(is_wanted, 0);
}

int prof_chrome_slices_end_input(struct prof_chrome_slices *slices, struct prof_error *err)
{
	prof_warn(slices->dropped, "a leave that matches no open span was dropped");
	prof_warn(slices->begun.closed_by_parent, "a span was closed because one around it ended");
	/* A B that stays open takes up its track for good. */
	const struct prof_num never = prof_num_of(INT64_MAX);
	for (uint32_t i = 0; i < slices->begun.track_count; i++) {
		const struct prof_track *track = slices->begun.tracks[i];
		if (track->depth && !prof_chrome_use_thread(slices->writer, track->thread,
							    PROF_CHROME_OWN_LANE, &never))
			return prof_fail_memory(err);
	}
	prof_spans_free(&slices->begun);
	begin_input(slices);
	return prof_spans_end_input(&slices->complete, err);
}

void prof_chrome_slices_free(struct prof_chrome_slices *slices)
{
	prof_spans_free(&slices->complete);
	prof_spans_free(&slices->begun);
}
