/* Turns the profiles of a speedscope document into records, one thread each. */
#include "format/speedscope/document.h"
#include "record/meta.h"

struct player {
	struct prof_speedscope_document *document;
	struct prof_sink *sink;
	uint64_t unclosed;

	/* Of the current profile. */
	const struct prof_thread *thread;
	const struct prof_metric *metric;
	bool is_time;
	int shift; /* from its unit to the metric's */

	const struct prof_frame **stack;
	uint32_t *indexes;	      /* of a sample's frames */
	struct prof_num *starts, now; /* of open frames */
	uint32_t depth;
	size_t stack_capacity, index_capacity, start_capacity;
};

static void choose_metric(struct player *p, struct prof_text unit)
{
	static const char *const times[] = { "nanoseconds", "microseconds", "milliseconds",
					     "seconds" };
	p->is_time = false;
	p->shift = 0;
	for (int i = 0; i < (int)PROF_COUNT_OF(times); i++) {
		if (prof_text_is(unit, times[i])) {
			p->is_time = true;
			p->shift = 3 * i;
		}
	}
	if (p->is_time)
		p->metric = prof_metric_time();
	else if (!unit.len || prof_text_is(unit, "none"))
		p->metric = prof_metric_samples();
	else
		p->metric =
			prof_metric(unit, prof_text_is(unit, "bytes") ? unit : PROF_TEXT("count"));
}

static int parse(const struct player *p, struct prof_text digits, struct prof_num *value,
		 struct prof_error *err)
{
	*value = prof_num_of(0);
	if (digits.len && prof_num_parse(digits, p->shift, value) >= PROF_PARSE_RANGE)
		return prof_fail(err, "%.*s is out of range", PROF_QUOTE(digits));
	return 0;
}

static int read_number(const struct player *p, struct prof_tape *tape, struct prof_num *value,
		       struct prof_error *err)
{
	struct prof_speedscope_digits digits;
	if (prof_tape_read(&p->document->store, tape, &digits.len, sizeof digits.len, err) < 0 ||
	    prof_tape_read(&p->document->store, tape, digits.bytes, digits.len, err) < 0)
		return -1;
	return parse(p, (struct prof_text){ digits.bytes, digits.len }, value, err);
}

/* What a larger unit has below a nanosecond is the noise of a double, and no clock's tick. */
static struct prof_num as_time(const struct player *p, struct prof_num value)
{
	return p->shift ? prof_num_of(prof_num_round(value)) : value;
}

static int put_sample(struct player *p, struct prof_num weight, struct prof_error *err)
{
	struct prof_value value = { p->metric, weight };
	struct prof_record rec = {
		.kind = PROF_SAMPLE,
		.has_time = p->is_time,
		.time = p->is_time ? as_time(p, p->now) : prof_num_of(0),
		.thread = p->thread,
		.depth = p->depth,
		.stack = p->stack,
		.values = &value,
		.value_count = 1,
	};
	return prof_sink_put(p->sink, &rec, err);
}

static int play_sample(struct player *p, struct prof_error *err)
{
	struct prof_speedscope_document *document = p->document;
	struct prof_num weight;
	if (prof_tape_read(&p->document->store, &document->stacks, &p->depth, sizeof p->depth,
			   err) < 0)
		return -1;
	if (!PROF_GROW(p->indexes, p->index_capacity, p->depth) ||
	    !PROF_GROW(p->stack, p->stack_capacity, p->depth))
		return prof_fail_memory(err);
	if (prof_tape_read(&p->document->store, &document->stacks, p->indexes,
			   p->depth * sizeof *p->indexes, err) < 0 ||
	    read_number(p, &document->weights, &weight, err) < 0)
		return -1;
	for (uint32_t i = 0; i < p->depth; i++)
		p->stack[i] = document->frames[p->indexes[i]];
	if (put_sample(p, weight, err) < 0)
		return -1;
	return !p->is_time || prof_num_add(&p->now, weight) ? 0 : prof_fail_overflow(err);
}

/* Spans are in time. In any other unit, the way between two events is a sample. */
static int move_to(struct player *p, struct prof_num at, struct prof_error *err)
{
	struct prof_num way = at = as_time(p, at);
	if (prof_num_less(at, p->now))
		return prof_fail(err, "an event is earlier than the one before it");
	if (!prof_num_subtract(&way, p->now))
		return prof_fail_overflow(err);
	p->now = at;
	return p->is_time || !p->depth || prof_num_is_zero(way) ? 0 : put_sample(p, way, err);
}

/* For the innermost open frame. */
static int put_span(struct player *p, enum prof_kind kind, struct prof_error *err)
{
	if (!p->is_time)
		return 0;
	struct prof_record rec = {
		.kind = kind,
		.has_time = true,
		.time = p->now,
		.thread = p->thread,
		.depth = 1,
		.stack = &p->stack[p->depth - 1],
	};
	if (kind == PROF_LEAVE) {
		rec.has_duration = true;
		rec.duration = p->now;
		if (!prof_num_subtract(&rec.duration, p->starts[p->depth - 1]))
			return prof_fail_overflow(err);
	}
	return prof_sink_put(p->sink, &rec, err);
}

static int open_frame(struct player *p, const struct prof_frame *frame, struct prof_error *err)
{
	if (p->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "more than %d frames are open", PROF_MAX_DEPTH);
	if (!PROF_GROW(p->stack, p->stack_capacity, p->depth + 1) ||
	    !PROF_GROW(p->starts, p->start_capacity, p->depth + 1))
		return prof_fail_memory(err);
	p->stack[p->depth] = frame;
	p->starts[p->depth++] = p->now;
	return put_span(p, PROF_ENTER, err);
}

static int close_frame(struct player *p, const struct prof_frame *frame, struct prof_error *err)
{
	if (!p->depth || p->stack[p->depth - 1]->name != frame->name)
		return prof_fail(err, "'%.*s' is closed, but it is not the innermost open frame",
				 PROF_QUOTE(frame->name->text));
	int result = put_span(p, PROF_LEAVE, err);
	p->depth--;
	return result;
}

static int play_event(struct player *p, bool is_first, struct prof_error *err)
{
	struct prof_speedscope_event event;
	struct prof_num at;
	if (prof_tape_read(&p->document->store, &p->document->events, &event, sizeof event, err) <
	    0)
		return -1;
	const struct prof_frame *frame = p->document->frames[event.frame];
	if (read_number(p, &p->document->events, &at, err) < 0)
		return prof_error_at(err, PROF_PLACE_BYTE, event.offset);
	if (is_first)
		p->now = as_time(p, at);
	if (move_to(p, at, err) < 0 ||
	    (event.is_close ? close_frame(p, frame, err) : open_frame(p, frame, err)) < 0)
		return prof_error_at(err, PROF_PLACE_BYTE, event.offset);
	return 0;
}

static int play_events(struct player *p, const struct prof_speedscope_profile *profile,
		       struct prof_error *err)
{
	struct prof_num end;
	p->depth = 0;
	for (uint64_t i = 0; i < profile->event_count; i++)
		if (play_event(p, i == 0, err) < 0)
			return -1;
	if (!p->depth)
		return 0;
	p->unclosed += p->depth;
	if (parse(p, profile->end, &end, err) < 0 ||
	    (profile->end.len && prof_num_less(p->now, end) && move_to(p, end, err) < 0))
		return -1;
	while (p->depth)
		if (close_frame(p, p->stack[p->depth - 1], err) < 0)
			return -1;
	return 0;
}

static int play_profile(struct player *p, size_t index, struct prof_error *err)
{
	const struct prof_speedscope_profile *profile = &p->document->profiles[index];
	const struct prof_metric *last_metric = p->metric;
	if (!profile->stack_count && !profile->event_count)
		return 0;
	p->thread = prof_thread_numbered(1, (int64_t)index + 1, prof_name_text(profile->name));
	choose_metric(p, prof_name_text(profile->unit));
	if ((p->metric != last_metric && prof_put_meta_metric(p->sink, p->metric, err) < 0) ||
	    parse(p, profile->start, &p->now, err) < 0)
		return -1;
	for (uint64_t i = 0; i < profile->stack_count; i++)
		if (play_sample(p, err) < 0)
			return -1;
	return play_events(p, profile, err);
}

int prof_speedscope_replay(struct prof_speedscope_document *document, const char *file,
			   struct prof_sink *sink, struct prof_error *err)
{
	struct player p = { .document = document, .sink = sink };
	int result = 0;
	for (size_t i = 0; i < document->profile_count && result == 0; i++)
		if (play_profile(&p, i, err) < 0)
			result = prof_error_at(err, PROF_PLACE_BYTE, document->profiles[i].offset);
	free(p.stack);
	free(p.indexes);
	free(p.starts);
	return result < 0 ? -1
			  : prof_put_warning(sink, file, "repaired", p.unclosed, err,
					     "a frame was never closed; it ends with its profile");
}
