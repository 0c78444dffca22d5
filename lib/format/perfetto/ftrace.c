#include "format/perfetto/ftrace.h"

#include "base/wire.h"
#include "format/perfetto/fields.h"
#include "record/attrs.h"

/* Among an event's flags: a hard, soft or non-maskable interrupt. */
#define IN_INTERRUPT (0x08 | 0x10 | 0x40)

/* Drivers have atrace's marks as events of their own, each with its numbers for these fields. */
static const struct driver_mark {
	uint16_t event;
	uint8_t pid, name, phase, is_begin, value;
} driver_marks[] = {
	{ 80, .pid = 1, .name = 2, .is_begin = 3 },			     /* mdss */
	{ KERNEL_ZERO, .pid = 3, .name = 2, .value = 4 },		     /* systrace */
	{ 333, .pid = 1, .name = 2, .phase = 3, .value = 4, .is_begin = 5 }, /* sde */
	{ 348, .pid = 1, .name = 4, .phase = 5, .value = 6 },		     /* dpu */
	{ 349, .pid = 1, .name = 4, .phase = 5, .value = 6 },		     /* g2d */
	{ 350, .pid = 2, .name = 1, .phase = 3, .value = 4 },		     /* mali */
	{ 467, .pid = 3, .name = 4, .phase = 2, .value = 5 },		     /* lwis */
	{ 484, .pid = 1, .name = 2, .is_begin = 3, .phase = 4, .value = 5 }, /* samsung */
};

/* The last value of each of a message's low fields. Field 0 stays empty. */
#define LOW_FIELDS 13
struct fields {
	uint64_t numbers[LOW_FIELDS];
	struct prof_text texts[LOW_FIELDS];
};

struct bundle {
	struct prof_kernel_batch *batch;
	uint16_t cpu;
	int64_t first_time;
	const struct prof_name **names; /* of the compact events */
	size_t name_count, name_capacity;
	struct prof_buf mark;
};

static int check_end(enum prof_wire_status status, struct prof_error *err)
{
	return status == PROF_WIRE_END ? 0 : prof_fail(err, "an ftrace bundle is malformed");
}

static int read_fields(struct prof_text message, struct fields *fields, struct prof_error *err)
{
	memset(fields, 0, sizeof *fields);
	struct prof_wire_field field;
	enum prof_wire_status status;
	while ((status = prof_wire_take(&message, &field)) == PROF_WIRE_FIELD) {
		if (field.number < LOW_FIELDS && field.type == PROF_WIRE_BYTES)
			fields->texts[field.number] = field.bytes;
		else if (field.number < LOW_FIELDS)
			fields->numbers[field.number] = field.value;
	}
	return check_end(status, err);
}

static struct prof_kernel_event event_at(struct bundle *bundle, uint64_t time)
{
	struct prof_kernel_event event = { .time = (int64_t)time,
					   .cpu = bundle->cpu,
					   .tid = PROF_KERNEL_UNKNOWN };
	bundle->first_time = PROF_MIN(bundle->first_time, event.time);
	return event;
}

/* Spelled as a program would print it, so that all marks are read in one place. */
static struct prof_text spell_mark(struct bundle *bundle, const struct driver_mark *mark,
				   const struct fields *fields)
{
	const uint64_t *numbers = fields->numbers;
	uint64_t phase = numbers[mark->phase];
	if (mark->event == KERNEL_ZERO)
		phase = numbers[ZERO_FLAGS] & 1 ? 'B' : numbers[ZERO_FLAGS] & 2 ? 'E' : 'C';
	else if (!phase)
		phase = numbers[mark->is_begin] ? 'B' : 'E';
	struct prof_buf *text = &bundle->mark;
	text->len = 0;
	/* Some drivers claim another process than their thread's, which only a counter needs. */
	unsigned pid = phase == 'C' ? (unsigned)numbers[mark->pid] & INT32_MAX : 0;
	prof_buf_printf(text, "%c|%u|", (char)phase, pid);
	prof_buf_put_text(text, fields->texts[mark->name]);
	if (phase == 'C') {
		prof_buf_putc(text, '|');
		prof_buf_put_int(text, (int64_t)numbers[mark->value]);
	}
	return prof_buf_text(text);
}

static const struct driver_mark *driver_mark_of(uint32_t event)
{
	for (size_t i = 0; i < PROF_COUNT_OF(driver_marks); i++)
		if (driver_marks[i].event == event)
			return &driver_marks[i];
	return NULL;
}

static void add_print(struct prof_kernel_batch *batch, struct prof_kernel_event *event,
		      struct prof_text text)
{
	while (text.len && (text.data[text.len - 1] == '\n' || text.data[text.len - 1] == '\0'))
		text.len--;
	struct prof_kernel_event mark = *event;
	if (prof_kernel_batch_mark(batch, &mark, text))
		return;
	batch->attrs.len = 0;
	prof_attrs_add_text(&batch->attrs, PROF_TEXT("text"), text);
	event->kind = PROF_KERNEL_POINT;
	event->name = prof_name(PROF_TEXT("tracing_mark_write"));
	event->attrs = prof_buf_text(&batch->attrs);
	prof_kernel_batch_add(batch, event);
}

static int add_event(struct bundle *bundle, struct prof_kernel_event *event,
		     const struct prof_wire_field *body, struct prof_error *err)
{
	bool is_wake = body->number == KERNEL_WAKING || body->number == KERNEL_WAKEUP ||
		       body->number == KERNEL_WAKEUP_NEW;
	bool is_common = is_wake || body->number == KERNEL_PRINT || body->number == KERNEL_SWITCH;
	const struct driver_mark *mark = is_common ? NULL : driver_mark_of(body->number);
	if (!is_common && !mark) {
		bundle->batch->unread++;
		return 0;
	}
	struct fields fields;
	if (read_fields(body->bytes, &fields, err) < 0)
		return -1;
	if (is_wake) {
		event->kind = PROF_KERNEL_WAKE;
		event->subject = (uint32_t)fields.numbers[WAKE_TID];
		event->name = prof_name_or_null(fields.texts[WAKE_NAME]);
	} else if (body->number == KERNEL_SWITCH) {
		event->kind = PROF_KERNEL_SWITCH;
		event->tid = (uint32_t)fields.numbers[SWITCH_PREV_TID];
		event->comm = prof_name_or_null(fields.texts[SWITCH_PREV_NAME]);
		event->state = prof_kernel_state(fields.numbers[SWITCH_PREV_STATE]);
		event->subject = (uint32_t)fields.numbers[SWITCH_NEXT_TID];
		event->name = prof_name_or_null(fields.texts[SWITCH_NEXT_NAME]);
	} else {
		add_print(bundle->batch, event,
			  mark ? spell_mark(bundle, mark, &fields) : fields.texts[PRINT_TEXT]);
		return 0;
	}
	prof_kernel_batch_add(bundle->batch, event);
	return 0;
}

static int read_event(struct bundle *bundle, struct prof_text message, struct prof_error *err)
{
	uint64_t numbers[KERNEL_FLAGS + 1] = { 0 };
	struct prof_wire_field field, body = { 0 };
	enum prof_wire_status status;
	while ((status = prof_wire_take(&message, &field)) == PROF_WIRE_FIELD) {
		if (field.type == PROF_WIRE_BYTES)
			body = field;
		else if (field.number <= KERNEL_FLAGS)
			numbers[field.number] = field.value;
	}
	struct prof_kernel_event event = event_at(bundle, numbers[KERNEL_TIME]);
	event.tid = (uint32_t)numbers[KERNEL_TID];
	event.in_interrupt = numbers[KERNEL_FLAGS] & IN_INTERRUPT;
	return check_end(status, err) < 0 ? -1 : add_event(bundle, &event, &body, err);
}

static bool take_number(struct prof_text *array, uint64_t *number)
{
	const char *end = array->len ? array->data + array->len : NULL;
	const char *after = end ? prof_wire_varint(array->data, end, number) : NULL;
	if (after)
		*array = prof_text_between(after, end);
	return after;
}

/* Times are steps from the last. The thread that was running is left to the switch before. */
static int read_arrays(struct bundle *bundle, struct fields *fields, bool is_switch,
		       struct prof_error *err)
{
	struct prof_text *times = &fields->texts[is_switch ? SWITCH_TIMES : WAKING_TIMES];
	struct prof_text *tids = &fields->texts[is_switch ? SWITCH_TIDS : WAKING_TIDS];
	struct prof_text *names = &fields->texts[is_switch ? SWITCH_NAMES : WAKING_NAMES];
	struct prof_text *extras = &fields->texts[is_switch ? SWITCH_STATES : WAKING_FLAGS];
	for (uint64_t time = 0; times->len;) {
		uint64_t step, tid, name, extra = 0;
		if (!take_number(times, &step) || !take_number(tids, &tid) ||
		    !take_number(names, &name) || (!take_number(extras, &extra) && is_switch))
			return prof_fail(err, "the arrays of compact_sched differ in length");
		if (name >= bundle->name_count)
			return prof_fail(err, "compact_sched refers to a name that it lacks");
		struct prof_kernel_event event = event_at(bundle, time += step);
		event.kind = is_switch ? PROF_KERNEL_SWITCH : PROF_KERNEL_WAKE;
		event.subject = (uint32_t)tid;
		event.name = bundle->names[name];
		event.state = is_switch ? prof_kernel_state(extra) : NULL;
		event.in_interrupt = !is_switch && extra & IN_INTERRUPT;
		prof_kernel_batch_add(bundle->batch, &event);
	}
	return 0;
}

static int read_compact(struct bundle *bundle, struct prof_text message, struct prof_error *err)
{
	struct fields fields;
	if (read_fields(message, &fields, err) < 0)
		return -1;
	bundle->name_count = 0;
	for (struct prof_wire_field field; prof_wire_take(&message, &field) == PROF_WIRE_FIELD;) {
		if (field.number != COMPACT_NAME)
			continue;
		if (!PROF_GROW(bundle->names, bundle->name_capacity, bundle->name_count + 1))
			return prof_fail_memory(err);
		bundle->names[bundle->name_count++] = prof_name_or_null(field.bytes);
	}
	return read_arrays(bundle, &fields, false, err) < 0
		       ? -1
		       : read_arrays(bundle, &fields, true, err);
}

static int read_events(struct bundle *bundle, struct prof_text message, struct prof_error *err)
{
	int result = 0;
	struct prof_wire_field field;
	while (result == 0 && prof_wire_take(&message, &field) == PROF_WIRE_FIELD) {
		if (field.type == PROF_WIRE_BYTES && field.number == BUNDLE_EVENT)
			result = read_event(bundle, field.bytes, err);
		else if (field.type == PROF_WIRE_BYTES && field.number == BUNDLE_COMPACT_SCHED)
			result = read_compact(bundle, field.bytes, err);
	}
	return result;
}

int prof_perfetto_read_ftrace(struct prof_kernel_batch *batch, struct prof_text message,
			      struct prof_error *err)
{
	struct fields fields;
	if (read_fields(message, &fields, err) < 0)
		return -1;
	if (fields.numbers[BUNDLE_CPU] >= PROF_KERNEL_MAX_CPUS)
		return prof_fail(err, "an ftrace bundle's CPU is beyond the limit of %d",
				 PROF_KERNEL_MAX_CPUS - 1);
	struct bundle bundle = {
		.batch = batch,
		.cpu = (uint16_t)fields.numbers[BUNDLE_CPU],
		.first_time = INT64_MAX,
	};
	/* Where the kernel has no boot clock, the bundle has a reading of both. */
	if (!batch->clock_offset && fields.numbers[BUNDLE_FTRACE_TIME] &&
	    fields.numbers[BUNDLE_BOOT_TIME])
		batch->clock_offset = (int64_t)(fields.numbers[BUNDLE_BOOT_TIME] -
						fields.numbers[BUNDLE_FTRACE_TIME]);
	int result = read_events(&bundle, message, err);
	free(bundle.names);
	prof_buf_free(&bundle.mark);
	bool has_time = bundle.first_time > INT64_MIN && bundle.first_time < INT64_MAX;
	if (result == 0 && fields.numbers[BUNDLE_LOST_EVENTS] && has_time)
		prof_kernel_batch_add(batch,
				      &(struct prof_kernel_event){ .kind = PROF_KERNEL_LOSS,
								   .time = bundle.first_time - 1,
								   .cpu = bundle.cpu,
								   .tid = PROF_KERNEL_UNKNOWN });
	return result;
}
