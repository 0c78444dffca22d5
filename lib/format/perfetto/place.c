/* An event may come before the descriptor of its track, or the snapshot of its clock. */
#include "format/perfetto/trace.h"

typedef struct prof_perfetto_trace trace_type;
typedef struct prof_perfetto_track track_type;

struct waiting {
	track_type *track;
	struct prof_perfetto_time time;
	struct prof_interval interval;
};

static void add_attr(trace_type *trace, struct prof_interval *interval, const char *spelled)
{
	struct prof_buf *attrs = &trace->attrs;
	attrs->len = interval->attrs.len;
	prof_attrs_append(attrs, prof_text_of(spelled));
	interval->attrs = prof_buf_text(attrs);
}

/* Such tracks share threads, so the attr tells which end belongs to which begin. */
static void make_mark(trace_type *trace, const track_type *track, struct prof_interval *interval)
{
	if (trace->wants_attrs && interval->kind != PROF_INTERVAL_POINT) {
		add_attr(trace, interval,
			 interval->kind == PROF_INTERVAL_END ? "slice=end" : "slice=begin");
		prof_attrs_add_uint(&trace->attrs, PROF_TEXT("track"), track->uuid);
		if (interval->kind == PROF_INTERVAL_SPAN)
			prof_attrs_add_num(&trace->attrs, PROF_TEXT("stop"), interval->times.end);
		interval->attrs = prof_buf_text(&trace->attrs);
	}
	interval->kind = PROF_INTERVAL_POINT;
	interval->times.end = interval->times.start;
	if (!interval->frame)
		interval->frame = prof_frame_named(PROF_TEXT("(end)"));
}

/* False if it is no number that we can hold, or the track no counter. */
static bool make_reading(const track_type *track, struct prof_interval *interval)
{
	const struct prof_perfetto_counter *counter = track->counter;
	interval->flags = PROF_INTERVAL_START_READING;
	if (interval->frame) {
		interval->group =
			(uintptr_t)prof_metric(interval->frame->name->text, PROF_TEXT("count"));
		return true;
	}
	if (!counter || !counter->metric)
		return false;
	if (counter->is_incremental)
		interval->readings.start = interval->readings.end;
	interval->frame = &counter->metric->name->bare;
	interval->group = (uintptr_t)counter->metric;
	return counter->multiplier == 1 ||
	       prof_num_scale(&interval->readings.start, counter->multiplier, 1);
}

/* For what is not on a thread's own track, or is a counter's value. False to drop it. */
static PROF_OUT_OF_LINE bool adapt(trace_type *trace, const track_type *track,
				   struct prof_interval *interval)
{
	if (interval->kind == PROF_INTERVAL_ASIDE) {
		bool is_sound = make_reading(track, interval);
		trace->flaws[FLAW_NO_NUMBER] += !is_sound;
		return is_sound;
	}
	interval->flags = 0; /* a thread's time says nothing of another track */
	if (track->gives_marks)
		make_mark(trace, track, interval);
	return true;
}

/* The attrs, if there are any, are the start of trace->attrs. */
static inline int add(trace_type *trace, const track_type *track, struct prof_interval *interval,
		      int64_t time, struct prof_error *err)
{
	int64_t end;
	if (__builtin_add_overflow(time, interval->times.end.whole, &end))
		return prof_fail(err, "an event ends beyond what 64 bits of nanoseconds hold");
	interval->times = (struct prof_times){ prof_num_of(time), prof_num_of(end) };
	interval->thread = track->thread;
	if (track->is_thread && interval->kind != PROF_INTERVAL_ASIDE)
		trace->has_thread_slices |= interval->kind != PROF_INTERVAL_POINT;
	else if (!adapt(trace, track, interval))
		return 0;
	if (prof_perfetto_has_flows(interval->attrs) &&
	    prof_perfetto_time_flows(&trace->flows, interval->attrs, time, err) < 0)
		return -1;
	return prof_timeline_add(&trace->timeline, interval, err);
}

static bool is_linked(const struct prof_perfetto_time *time)
{
	return !time->clock || time->clock->is_linked;
}

/* Whether other tracks give spans is open until some thread is seen to have slices. */
static PROF_OUT_OF_LINE int settle_or_wait(trace_type *trace, track_type *track,
					   struct prof_interval *interval, struct prof_error *err)
{
	if (!track->thread && !track->waits && prof_perfetto_track_is_known(track) &&
	    (track->counter || trace->pairs_async || trace->has_thread_slices))
		prof_perfetto_track_settle(&trace->tracks, track, trace->pairs_async);
	track->waits |= !track->thread || !is_linked(&trace->time);
	if (!track->waits)
		return add(trace, track, interval,
			   prof_perfetto_trace_time(trace->time.clock, trace->time.value), err);
	track->has_slices |= interval->kind <= PROF_INTERVAL_END;
	const struct waiting waiting = { track, trace->time, *interval };
	trace->waiting_count++;
	if (prof_tape_write(&trace->store, &trace->waiting, &waiting, sizeof waiting, err) < 0)
		return -1;
	return prof_tape_write(&trace->store, &trace->waiting, interval->attrs.data,
			       interval->attrs.len, err);
}

int prof_perfetto_place(trace_type *trace, track_type *track, struct prof_interval *interval,
			struct prof_error *err)
{
	bool is_timed = is_linked(&trace->time);
	trace->has_times |= is_timed;
	if (!track->thread || track->waits || !is_timed)
		return settle_or_wait(trace, track, interval, err);
	return add(trace, track, interval,
		   prof_perfetto_trace_time(trace->time.clock, trace->time.value), err);
}

bool prof_perfetto_final_time(trace_type *trace, struct prof_perfetto_time time,
			      struct prof_num *final)
{
	if (!time.is_known || (time.is_raw && time.clock->is_incremental))
		return false;
	if (!is_linked(&time))
		prof_perfetto_clocks_adopt(&trace->clocks, time.clock);
	else
		trace->has_times |= !trace->clocks.adopted_count;
	*final = prof_num_of(prof_perfetto_trace_time(
		time.clock, time.is_raw ? time.value * time.clock->unit : time.value));
	return true;
}

static int place_next(trace_type *trace, bool gives_spans, struct prof_error *err)
{
	struct waiting waiting;
	if (prof_tape_read(&trace->store, &trace->waiting, &waiting, sizeof waiting, err) < 0)
		return -1;
	struct prof_text *attrs = &waiting.interval.attrs;
	trace->attrs.len = 0;
	char *room = prof_buf_reserve(&trace->attrs, attrs->len);
	if (!room)
		return prof_fail_memory(err);
	if (prof_tape_read(&trace->store, &trace->waiting, room, attrs->len, err) < 0)
		return -1;
	attrs->data = room;
	struct prof_num time;
	if (!prof_perfetto_final_time(trace, waiting.time, &time)) {
		trace->flaws[FLAW_NO_TIME]++;
		return 0;
	}
	if (!waiting.track->thread)
		prof_perfetto_track_settle(&trace->tracks, waiting.track, gives_spans);
	return add(trace, waiting.track, &waiting.interval, time.whole, err);
}

int prof_perfetto_place_waiting(trace_type *trace, struct prof_error *err)
{
	/* This shows what the kernel's events have added. */
	struct prof_timeline_batch none = { 0 };
	if (prof_timeline_take(&trace->timeline, &none, err) < 0)
		return -1;
	bool gives_spans = trace->pairs_async ||
			   !(trace->has_thread_slices || trace->timeline.has_lasting_spans ||
			     prof_perfetto_threads_have_slices(&trace->tracks));
	for (; trace->waiting_count; trace->waiting_count--)
		if (place_next(trace, gives_spans, err) < 0)
			return -1;
	return 0;
}

static int put_counter(void *context, const struct prof_interval *interval, struct prof_error *err)
{
	trace_type *trace = context;
	struct prof_value value = { .amount = interval->readings.start };
	memcpy(&value.metric, &interval->group, sizeof(const struct prof_metric *));
	const struct prof_record mark = {
		.kind = PROF_MARK,
		.has_time = true,
		.time = interval->times.start,
		.thread = prof_perfetto_named(&trace->tracks, interval->thread),
		.depth = 1,
		.stack = &interval->frame,
		.value_count = 1,
		.values = &value,
		.attrs = interval->attrs,
	};
	return prof_sink_put(trace->sink, &mark, err);
}

int prof_perfetto_put_counters(trace_type *trace, struct prof_error *err)
{
	return prof_timeline_read_asides(&trace->timeline, put_counter, trace, err);
}
