#include "format/perfetto/events.h"

typedef struct prof_perfetto_trace trace_type;
typedef struct prof_perfetto_field field_type;
typedef struct prof_perfetto_event event_type;

static bool amount_of(uint64_t bits, bool is_double, struct prof_num *amount)
{
	*amount = prof_num_of((int64_t)bits);
	return !is_double || prof_num_from_double(prof_wire_double(bits), amount);
}

static int add_reading(trace_type *trace, struct prof_perfetto_tally *tally, uint64_t bits,
		       bool is_double, struct prof_text attrs, struct prof_error *err)
{
	struct prof_interval reading = { .kind = PROF_INTERVAL_ASIDE, .attrs = attrs };
	if (!tally)
		return prof_fail_memory(err);
	if (!amount_of(bits, is_double, &reading.readings.start)) {
		trace->flaws[FLAW_NO_NUMBER]++;
		return 0;
	}
	prof_num_add(&tally->sum, reading.readings.start); /* most are not meant to be added */
	reading.readings.end = tally->sum;
	return prof_perfetto_place(trace, tally->track, &reading, err);
}

static inline void set_thread_time(event_type *event, uint64_t time)
{
	event->interval.flags = PROF_INTERVAL_START_READING;
	event->interval.readings.start = prof_num_of((int64_t)time);
}

/* A thread's time rides on its spans. Any other counter has marks of its own. */
static inline int take_extra_value(trace_type *trace, event_type *event,
				   const struct prof_perfetto_extras *extras, size_t place,
				   uint64_t bits, bool is_double, struct prof_error *err)
{
	if (place >= extras->count) {
		trace->flaws[FLAW_NO_NUMBER]++;
		return 0;
	}
	struct prof_perfetto_tally *tally = extras->tallies[place];
	const struct prof_perfetto_counter *counter = tally->track->counter;
	if (!counter || !counter->is_thread_time || is_double)
		return add_reading(trace, tally, bits, is_double, PROF_TEXT(""), err);
	bits += counter->is_incremental ? (uint64_t)tally->sum.whole : 0;
	tally->sum.whole = (int64_t)bits;
	set_thread_time(event, bits * (uint64_t)counter->multiplier);
	return 0;
}

static int take_extra_values(trace_type *trace, event_type *event, bool is_double,
			     struct prof_error *err)
{
	struct prof_perfetto_sequence *sequence = trace->sequence;
	uint32_t tracks = IN_EVENT | (is_double ? EVENT_EXTRA_DOUBLE_TRACKS : EVENT_EXTRA_TRACKS);
	uint32_t values = IN_EVENT | (is_double ? EVENT_EXTRA_DOUBLE_VALUES : EVENT_EXTRA_VALUES);
	struct prof_perfetto_extras own;
	own.count = 0;
	for (const field_type *field = trace->fields; field < trace->fields_end; field++)
		if (field->number == tracks)
			prof_perfetto_add_extras(sequence, &own, *field, &trace->tracks);
	const struct prof_perfetto_extras *extras = own.count	? &own
						    : is_double ? &sequence->double_extras
								: &sequence->extras;
	size_t place = 0;
	if (!is_double && trace->packet->has & HAS_EXTRA_VALUE &&
	    take_extra_value(trace, event, extras, place++, trace->packet->extra_value, false,
			     err) < 0)
		return -1;
	for (const field_type *field = trace->fields; field < trace->fields_end; field++) {
		field_type rest = *field;
		for (uint64_t bits;
		     field->number == values &&
		     prof_perfetto_next_number(
			     &rest, is_double ? PROF_WIRE_FIXED64 : PROF_WIRE_VARINT, &bits);)
			if (take_extra_value(trace, event, extras, place++, bits, is_double, err) <
			    0)
				return -1;
	}
	return 0;
}

/* Returns true if some are of extra counters. */
static bool read_fields(trace_type *trace, event_type *event)
{
	struct prof_perfetto_writer *writer = &trace->sequence->writer;
	bool has_extras = false;
	for (const field_type *field = trace->fields; field < trace->fields_end; field++) {
		switch (field->number ^ IN_EVENT) {
		case EVENT_NAME:
			event->name = prof_name_or_null(prof_perfetto_bytes(field));
			break;
		case EVENT_TIME_DELTA_US:
			trace->time = prof_perfetto_monotonic(trace, writer->time +=
								     field->value * NS_PER_US);
			trace->time.is_known = writer->track && trace->sequence->has_state;
			break;
		case EVENT_TIME_US:
			trace->time = prof_perfetto_monotonic(trace, field->value * NS_PER_US);
			break;
		case EVENT_THREAD_TIME_DELTA_US:
			set_thread_time(event, writer->thread_time += field->value * NS_PER_US);
			break;
		case EVENT_THREAD_TIME_US:
			set_thread_time(event, field->value * NS_PER_US);
			break;
		case EVENT_SOURCE_LOCATION:
			event->location = prof_perfetto_bytes(field);
			break;
		case EVENT_SOURCE_LOCATION_IID:
			event->location = prof_perfetto_text(trace->sequence,
							     TABLE_SOURCE_LOCATIONS, field->value);
			break;
		case EVENT_COUNTER_VALUE:
		case EVENT_DOUBLE_COUNTER_VALUE:
			event->value = field;
			break;
		case EVENT_LEGACY:
			event->legacy = field;
			break;
		case EVENT_EXTRA_VALUES:
		case EVENT_EXTRA_TRACKS:
		case EVENT_EXTRA_DOUBLE_VALUES:
			has_extras = true;
			break;
		default:
			break;
		}
	}
	return has_extras;
}

/* It is often where the traced code was called from, so it is no home. */
static PROF_OUT_OF_LINE const struct prof_frame *locate(const struct prof_name *name,
							struct prof_text location)
{
	struct prof_wire_field fields[LOCATION_LINE + 1];
	if (!prof_wire_index(location, fields, PROF_COUNT_OF(fields)) ||
	    !fields[LOCATION_FILE].bytes.len)
		return &name->bare;
	uint64_t line = fields[LOCATION_LINE].value;
	return prof_frame(&(struct prof_frame){ .name = name,
						.file = prof_name(fields[LOCATION_FILE].bytes),
						.line = line <= INT32_MAX ? (int32_t)line : 0,
						.flags = PROF_FRAME_BORROWED });
}

static void note_flows(trace_type *trace)
{
	for (const field_type *field = trace->fields; field < trace->fields_end; field++) {
		uint32_t number = field->number ^ IN_EVENT;
		bool is_old =
			number == EVENT_OLD_FLOW_IDS || number == EVENT_OLD_TERMINATING_FLOW_IDS;
		bool ends = number == EVENT_TERMINATING_FLOW_IDS ||
			    number == EVENT_OLD_TERMINATING_FLOW_IDS;
		if (!is_old && !ends && number != EVENT_FLOW_IDS)
			continue;
		field_type rest = *field;
		for (uint64_t id; prof_perfetto_next_number(
			     &rest, is_old ? PROF_WIRE_VARINT : PROF_WIRE_FIXED64, &id);)
			prof_perfetto_note_flow(&trace->flows, &trace->attrs, id,
						ends ? FLOW_ONLY_END : FLOW_START_OR_STEP);
	}
}

/* An end's flows need a point of their own, since its attrs are for a leave. */
static int add_flows_of_end(trace_type *trace, struct prof_perfetto_track *track,
			    struct prof_error *err)
{
	struct prof_interval point = { .kind = PROF_INTERVAL_POINT,
				       .frame = prof_frame_named(PROF_TEXT("(end)")),
				       .attrs = prof_buf_text(&trace->attrs) };
	int result = prof_perfetto_place(trace, track, &point, err);
	trace->attrs.len = 0;
	return result;
}

int prof_perfetto_add_event(trace_type *trace, event_type *event, struct prof_text more_attrs,
			    struct prof_error *err)
{
	struct prof_interval *interval = &event->interval;
	bool is_end = interval->kind == PROF_INTERVAL_END;
	interval->frame = event->name ? &event->name->bare : NULL;
	if (event->location.len && event->name && !is_end && trace->sink->wants & PROF_WANT_SITES)
		interval->frame = locate(event->name, event->location);
	if (!interval->frame && (!is_end || interval->group))
		interval->frame = trace->unnamed;
	if (interval->kind == PROF_INTERVAL_POINT || !trace->wants_readings)
		interval->flags = 0;
	if (trace->wants_attrs) {
		note_flows(trace);
		if (is_end && trace->attrs.len && add_flows_of_end(trace, event->track, err) < 0)
			return -1;
		if (!is_end)
			prof_perfetto_add_repeatable_attrs(trace);
		else if (trace->fields != trace->fields_end)
			prof_perfetto_add_attrs(trace, false);
		if (more_attrs.len)
			prof_attrs_append(&trace->attrs, more_attrs);
		interval->attrs = prof_buf_text(&trace->attrs);
	}
	return prof_perfetto_place(trace, event->track, interval, err);
}

static int add_counter(trace_type *trace, const event_type *event, struct prof_error *err)
{
	if (trace->wants_attrs)
		prof_perfetto_add_attrs(trace, true);
	/* A writer that leaves out default values has none for 0. */
	return add_reading(trace, prof_perfetto_tally(trace->sequence, event->track),
			   event->value ? event->value->value : 0,
			   event->value &&
				   event->value->number == (IN_EVENT | EVENT_DOUBLE_COUNTER_VALUE),
			   prof_buf_text(&trace->attrs), err);
}

static inline bool find_track(trace_type *trace, event_type *event)
{
	const struct prof_perfetto_packet *packet = trace->packet;
	const struct prof_perfetto_sequence *sequence = trace->sequence;
	if (!(packet->has & HAS_TRACK))
		event->track = sequence->track ? sequence->track : sequence->writer.track;
	else
		event->track = packet->track_uuid || packet->type ? NULL : sequence->writer.track;
	if (!event->track)
		event->track = prof_perfetto_track(&trace->tracks, packet->track_uuid);
	return event->track;
}

int prof_perfetto_take_event(trace_type *trace, struct prof_error *err)
{
	const struct prof_perfetto_packet *packet = trace->packet;
	event_type event;
	event.name = NULL;
	event.value = event.legacy = NULL;
	event.location.len = 0;
	event.interval.flags = 0;
	event.interval.times.end.whole = 0;
	event.interval.group = event.interval.end_attrs_len = 0;
	event.interval.attrs = PROF_TEXT("");
	trace->attrs.len = 0;
	trace->unread_arguments += !!(packet->has & HAS_UNREAD_ARGUMENTS);
	if (packet->name_iid) {
		event.name =
			prof_perfetto_name(trace->sequence, TABLE_EVENT_NAMES, packet->name_iid);
		trace->flaws[FLAW_NO_NAME] += !event.name;
	}
	bool has_extras = packet->has & HAS_EVENT_FIELDS && read_fields(trace, &event);
	if (!trace->time.is_known) {
		trace->flaws[FLAW_NO_TIME]++;
		return 0;
	}
	if (!find_track(trace, &event))
		return prof_fail_memory(err);
	if (event.track->chart)
		return prof_perfetto_take_chart_event(trace, &event, err);
	if (has_extras ? take_extra_values(trace, &event, false, err) < 0 ||
				 take_extra_values(trace, &event, true, err) < 0
		       : packet->has & HAS_EXTRA_VALUE &&
				 take_extra_value(trace, &event, &trace->sequence->extras, 0,
						  packet->extra_value, false, err) < 0)
		return -1;
	if (packet->type == TYPE_COUNTER)
		return add_counter(trace, &event, err);
	event.interval.kind = packet->type == TYPE_SLICE_BEGIN ? PROF_INTERVAL_BEGIN
			      : packet->type == TYPE_SLICE_END ? PROF_INTERVAL_END
							       : PROF_INTERVAL_POINT;
	return event.legacy ? prof_perfetto_add_legacy(trace, &event, err)
			    : prof_perfetto_add_event(trace, &event, PROF_TEXT(""), err);
}
