/* The events that Chromium has not moved to tracks, and all those of its older versions. */
#include "base/json.h"
#include "format/perfetto/events.h"

typedef struct prof_perfetto_trace trace_type;
typedef struct prof_perfetto_event event_type;

static const struct prof_wire_field *id_of(const struct prof_wire_field *fields)
{
	return &fields[fields[LEGACY_LOCAL_ID].number	 ? LEGACY_LOCAL_ID
		       : fields[LEGACY_GLOBAL_ID].number ? LEGACY_GLOBAL_ID
							 : LEGACY_UNSCOPED_ID];
}

/* What the events of one flow, or of one asynchronous operation, share. Never 0. */
static uint64_t key_of(const trace_type *trace, const event_type *event,
		       const struct prof_wire_field *fields, bool with_name)
{
	uint64_t key = prof_hash_mix(id_of(fields)->value, fields[LEGACY_ID_SCOPE].bytes);
	key = prof_hash_mix(key, prof_perfetto_text(trace->sequence, TABLE_CATEGORIES,
						    trace->packet->category_iid));
	if (fields[LEGACY_LOCAL_ID].number)
		key = prof_hash_mix(key + (uint64_t)trace->sequence->writer.pid +
					    fields[LEGACY_PID].value,
				    PROF_TEXT(""));
	return prof_hash_mix(key, prof_name_text(with_name ? event->name : NULL)) | 1;
}

/* Each number among the annotations is a series. */
static int add_counters(trace_type *trace, const event_type *event,
			const struct prof_wire_field *fields, struct prof_error *err)
{
	for (const struct prof_perfetto_field *field = trace->fields; field < trace->fields_end;
	     field++) {
		if (field->number != (IN_EVENT | EVENT_ANNOTATIONS))
			continue;
		struct prof_text series =
			prof_perfetto_annotation(trace, prof_perfetto_bytes(field));
		struct prof_interval reading = { .kind = PROF_INTERVAL_ASIDE,
						 .attrs = PROF_TEXT("") };
		if (prof_num_parse(prof_buf_text(&trace->json), 0, &reading.readings.start) >=
		    PROF_PARSE_RANGE)
			continue;
		struct prof_buf *name = &trace->scratch;
		name->len = 0;
		prof_buf_put_text(name, prof_name_text(event->name));
		if (id_of(fields)->number)
			prof_buf_printf(name, " 0x%jx", (uintmax_t)id_of(fields)->value);
		prof_buf_puts(name, ": ");
		prof_buf_put_text(name, series);
		reading.frame = prof_frame_named(prof_buf_text(name));
		if (prof_perfetto_place(trace, event->track, &reading, err) < 0)
			return -1;
	}
	return 0;
}

static void take_metadata(trace_type *trace, const event_type *event)
{
	const struct prof_thread *thread = event->track->thread;
	bool names_thread = prof_text_is(prof_name_text(event->name), "thread_name");
	if (!thread ||
	    (!names_thread && !prof_text_is(prof_name_text(event->name), "process_name")))
		return;
	for (const struct prof_perfetto_field *field = trace->fields; field < trace->fields_end;
	     field++) {
		if (field->number != (IN_EVENT | EVENT_ANNOTATIONS) ||
		    !prof_text_is(prof_perfetto_annotation(trace, prof_perfetto_bytes(field)),
				  "name") ||
		    !prof_text_starts(prof_buf_text(&trace->json), "\""))
			continue;
		struct prof_text name =
			prof_json_unquote(prof_buf_text(&trace->json), &trace->scratch);
		if (names_thread)
			prof_perfetto_name_thread(&trace->tracks, thread, name);
		else
			prof_perfetto_name_process(&trace->tracks, thread->pid->text, name);
	}
}

static void make_span(event_type *event, const struct prof_wire_field *fields)
{
	struct prof_interval *span = &event->interval;
	span->kind = PROF_INTERVAL_SPAN;
	span->times.end.whole = (int64_t)(fields[LEGACY_DURATION_US].value * NS_PER_US);
	if (!span->flags || !fields[LEGACY_THREAD_DURATION_US].number)
		return;
	span->flags |= PROF_INTERVAL_END_READING;
	span->readings.end =
		prof_num_of((int64_t)((uint64_t)span->readings.start.whole +
				      fields[LEGACY_THREAD_DURATION_US].value * NS_PER_US));
}

static void note_flows(trace_type *trace, const event_type *event,
		       const struct prof_wire_field *fields, char phase)
{
	static const char phases[] = "stf"; /* by role */
	static const enum prof_flow_role roles[] = { [LEGACY_FLOW_IN] = PROF_FLOW_END,
						     [LEGACY_FLOW_OUT] = PROF_FLOW_START,
						     [LEGACY_FLOW_IN | LEGACY_FLOW_OUT] =
							     PROF_FLOW_STEP };
	const char *found = memchr(phases, phase, sizeof phases - 1);
	bool binds_next = phase == 'f' && !fields[LEGACY_BIND_TO_ENCLOSING].value;
	if (found && id_of(fields)->number)
		prof_perfetto_note_flow(
			&trace->flows, &trace->attrs, key_of(trace, event, fields, true),
			(unsigned)(found - phases) | (binds_next ? FLOW_BINDS_NEXT : 0));
	uint64_t direction = fields[LEGACY_FLOW_DIRECTION].value;
	if (fields[LEGACY_BIND_ID].number && direction && direction < PROF_COUNT_OF(roles))
		prof_perfetto_note_flow(&trace->flows, &trace->attrs, fields[LEGACY_BIND_ID].value,
					roles[direction]);
}

/* Gives the interval its kind. Returns the attr that says what a mark stands for. */
static const char *take_phase(const trace_type *trace, event_type *event,
			      const struct prof_wire_field *fields, char phase)
{
	struct prof_interval *interval = &event->interval;
	bool is_begin = phase == 'B' || phase == 'b' || phase == 'S';
	bool is_async = phase == 'b' || phase == 'e' || phase == 'S' || phase == 'F';
	if (is_async && !trace->pairs_async) {
		interval->kind = PROF_INTERVAL_POINT;
		return is_begin ? "slice=begin;" : "slice=end;";
	}
	if (is_async) {
		interval->group = key_of(trace, event, fields, phase == 'S' || phase == 'F');
		interval->flags = 0;
	}
	if (is_async || phase == 'B' || phase == 'E')
		interval->kind = is_begin ? PROF_INTERVAL_BEGIN : PROF_INTERVAL_END;
	else if (phase == 'X' && fields[LEGACY_DURATION_US].value <= INT64_MAX / NS_PER_US)
		make_span(event, fields);
	else if (phase)
		interval->kind = PROF_INTERVAL_POINT;
	return "";
}

int prof_perfetto_add_legacy(trace_type *trace, event_type *event, struct prof_error *err)
{
	struct prof_wire_field fields[LEGACY_TID + 1];
	if (!prof_wire_index(prof_perfetto_bytes(event->legacy), fields, PROF_COUNT_OF(fields)))
		return 1;
	if (!event->name && fields[LEGACY_NAME_IID].value)
		event->name = prof_perfetto_name(trace->sequence, TABLE_EVENT_NAMES,
						 fields[LEGACY_NAME_IID].value);
	if ((fields[LEGACY_PID].number || fields[LEGACY_TID].number) &&
	    !trace->packet->track_uuid) {
		int64_t pid = fields[LEGACY_PID].number ? (int32_t)fields[LEGACY_PID].value
							: trace->sequence->writer.pid;
		int64_t tid = fields[LEGACY_TID].number ? (int32_t)fields[LEGACY_TID].value : -1;
		if (!(event->track = prof_perfetto_thread_track(&trace->tracks, pid, tid)))
			return prof_fail_memory(err);
	}
	char phase = (char)fields[LEGACY_PHASE].value;
	if (phase == 'C')
		return add_counters(trace, event, fields, err);
	if (phase == 'M') {
		take_metadata(trace, event);
		return 0;
	}
	const char *sense = take_phase(trace, event, fields, phase);
	trace->scratch.len = 0;
	if (trace->wants_attrs) {
		note_flows(trace, event, fields, phase);
		if (*sense || (id_of(fields)->number && event->interval.kind != PROF_INTERVAL_END))
			prof_buf_printf(&trace->scratch, "%sid=0x%jx", sense,
					(uintmax_t)id_of(fields)->value);
	}
	return prof_perfetto_add_event(trace, event, prof_buf_text(&trace->scratch), err);
}
