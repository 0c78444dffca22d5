#include "format/xspace/events.h"

#include "format/xspace/lines.h"

enum {
	KIND_ID = 1,
	OFFSET,
	DURATION,
	STAT,
	OCCURRENCES
};

#define BIT PROF_XSTAT_BIT
#define PICOSECONDS 1000 /* in a nanosecond */

/* Of the contexts in which one event produces what another consumes. */
#define TPU_LAUNCH 12
#define THREAD_POOL 15
/* The spaces of flows. Those of contexts follow. */
enum {
	CORRELATION_SPACE,
	FLOW_STAT_SPACE,
	CONTEXT_SPACE
};
#define CONTEXT_TYPE_BITS 16
/* The two lowest bits of the stat `flow`, above which is the id. */
enum {
	FLOW_IN = 1,
	FLOW_OUT,
	FLOW_THROUGH
};
#define FLOW_ID_MASK (((uint64_t)1 << 56) - 1)

#define HOME_SLOTS 256

struct reader {
	struct prof_xevents *events;
	struct prof_ride_batch *batch;
	const struct prof_xplane *plane;
	const struct prof_xline *line;
	unsigned wants;
	bool wants_attrs, wants_stats, async, is_on_device;
	const struct prof_frame *launch, *task, *handoff;
	const struct prof_frame
		*homes[HOME_SLOTS]; /* the latest frame with a module, by its name */

	/* Of the event at hand. */
	unsigned present; /* a bit for each role */
	struct prof_xstat known[PROF_XSTAT_ROLE_COUNT];
};

static uint64_t number_of(const struct reader *reader, enum prof_xstat_role role)
{
	return reader->present & 1u << role ? reader->known[role].bits : 0;
}

static void add_reading(struct reader *reader, struct prof_text counter,
			const struct prof_xstat *stat, struct prof_text unit)
{
	struct prof_buf *name = &reader->events->metric;
	struct prof_value reading;
	if (!prof_xstat_number(stat, &reading.amount))
		return;
	name->len = 0;
	prof_buf_put_text(name, counter);
	prof_buf_puts(name, ": ");
	prof_buf_put_text(name, stat->kind->name);
	reading.metric = prof_metric(prof_buf_text(name), unit);
	prof_ride_reading(reader->batch, reading);
}

static bool read_stat(struct reader *reader, struct prof_text message,
		      const struct prof_frame *frame)
{
	struct prof_xstat stat;
	if (!prof_xstat_read(&reader->plane->stat_kinds, message, &stat))
		return false;
	if (stat.type == PROF_XSTAT_UNREAD)
		return true;
	reader->present |= 1u << stat.kind->role;
	reader->known[stat.kind->role] = stat;
	if (!reader->wants_attrs)
		return true;
	prof_attrs_add_xstat(&reader->events->stats, &stat);
	if (reader->line->role == PROF_XLINE_COUNTERS)
		add_reading(reader, frame->name->text, &stat, PROF_TEXT("count"));
	return true;
}

/* XLA calls the code that it makes for an instruction after it, with `_` in place of `.` and `-`.
 */
static bool is_generated(const struct reader *reader, struct prof_text name)
{
	if (~reader->present & (BIT(HLO_OP) | BIT(HLO_MODULE)))
		return false;
	struct prof_text op = reader->known[PROF_XSTAT_HLO_OP].text;
	name.len -= prof_text_ends(name, ".kd") ? strlen(".kd") : 0;
	if (name.len != op.len)
		return false;
	for (size_t i = 0; i < op.len; i++)
		if (name.data[i] != op.data[i] && name.data[i] != '_')
			return false;
	return true;
}

static bool is_launch(const struct reader *reader)
{
	return !reader->is_on_device && reader->present & BIT(CORRELATION);
}

/* A launch may have the name of its kernel, and kernels of two programs one name. */
static const struct prof_frame *with_home(struct reader *reader, const struct prof_frame *frame)
{
	struct prof_text module;
	if (is_launch(reader))
		module = PROF_TEXT("host");
	else if (is_generated(reader, frame->name->text))
		module = reader->known[PROF_XSTAT_HLO_MODULE].text;
	else if (reader->line->role == PROF_XLINE_STREAM)
		module = PROF_TEXT("GPU");
	else
		return frame;
	const struct prof_frame **recent = &reader->homes[frame->name->id % HOME_SLOTS];
	if (!*recent || (*recent)->name != frame->name ||
	    !prof_text_equal(prof_name_text((*recent)->module), module))
		*recent = prof_xspace_frame(frame->name, module, reader->wants);
	return *recent;
}

/* As PyTorch's traces have them, where those have one. */
static const char *category_of(const struct reader *reader, struct prof_text name)
{
	switch (reader->line->role) {
	case PROF_XLINE_STREAM:
		if (reader->present & BIT(MEMCPY) || prof_text_starts(name, "Memcpy"))
			return "cat=gpu_memcpy";
		return reader->present & BIT(MEMSET) || prof_text_starts(name, "Memset")
			       ? "cat=gpu_memset"
			       : "cat=kernel";
	case PROF_XLINE_OPS:
		return "cat=kernel";
	case PROF_XLINE_MODULES:
		return "cat=module";
	case PROF_XLINE_THREAD:
		if (is_launch(reader))
			return "cat=cuda_runtime";
		return is_generated(reader, name) ? "cat=cpu_op" : "";
	default:
		return "";
	}
}

static void add_context(struct reader *reader, const struct prof_xevent_kind *kind,
			enum prof_flow_role role)
{
	bool produces = role == PROF_FLOW_START;
	enum prof_xstat_role id = produces ? PROF_XSTAT_PRODUCER : PROF_XSTAT_CONSUMER;
	if (!(reader->present & 1u << id))
		return;
	uint64_t type =
		number_of(reader, produces ? PROF_XSTAT_PRODUCER_TYPE : PROF_XSTAT_CONSUMER_TYPE);
	/* Each process has its own ids, but a device does not know for which it works. */
	uint64_t pid = !produces && reader->present & BIT(CONSUMER_PID)
			       ? number_of(reader, PROF_XSTAT_CONSUMER_PID)
			       : reader->plane->pid;
	prof_ride_flow(reader->batch,
		       &(struct prof_flow_rider){
			       .name = type == TPU_LAUNCH    ? reader->launch
				       : type == THREAD_POOL ? reader->task
							     : reader->handoff,
			       .space = CONTEXT_SPACE + type +
					(type == TPU_LAUNCH ? 0 : pid << CONTEXT_TYPE_BITS),
			       .id = number_of(reader, id),
			       .role = role,
			       .opens_region = !produces && kind->starts_region,
		       });
}

static void add_flows(struct reader *reader, const struct prof_xevent_kind *kind)
{
	add_context(reader, kind, PROF_FLOW_END);
	add_context(reader, kind, PROF_FLOW_START);
	uint64_t correlation = number_of(reader, PROF_XSTAT_CORRELATION);
	if (correlation)
		prof_ride_flow(reader->batch,
			       &(struct prof_flow_rider){
				       reader->launch, CORRELATION_SPACE, correlation,
				       reader->is_on_device ? PROF_FLOW_END : PROF_FLOW_START,
				       false });
	uint64_t flow = number_of(reader, PROF_XSTAT_FLOW), way = flow & FLOW_THROUGH;
	if (way)
		prof_ride_flow(reader->batch,
			       &(struct prof_flow_rider){ reader->handoff, FLOW_STAT_SPACE,
							  flow >> 2 & FLOW_ID_MASK,
							  way == FLOW_OUT  ? PROF_FLOW_START
							  : way == FLOW_IN ? PROF_FLOW_END
									   : PROF_FLOW_STEP,
							  false });
	if (kind->ends_region)
		prof_ride_region_end(reader->batch);
}

static void add_memory_reading(struct reader *reader)
{
	char device[2 * PROF_NUMBER_ROOM];
	char *end = prof_format_uint(stpcpy(device, "device "),
				     number_of(reader, PROF_XSTAT_DEVICE_INDEX));
	add_reading(reader,
		    reader->present & BIT(ALLOCATOR) ? reader->known[PROF_XSTAT_ALLOCATOR].text
						     : prof_text_between(device, end),
		    &reader->known[PROF_XSTAT_BYTES_ALLOCATED], PROF_TEXT("bytes"));
}

static struct prof_num in_nanoseconds(int64_t picoseconds)
{
	int64_t rest = picoseconds % PICOSECONDS;
	return (struct prof_num){ picoseconds / PICOSECONDS - (rest < 0),
				  (rest < 0 ? rest + PICOSECONDS : rest) *
					  (PROF_BILLION / PICOSECONDS) };
}

/* A core or a host's thread does one thing at a time, so nothing there may take an extra lane and
 * count again. An annotation starts within Python's `__init__`, whose name has a `$` before it, and
 * clips that. */
static unsigned flags_of(const struct reader *reader, const struct prof_frame *frame)
{
	switch (reader->line->role) {
	case PROF_XLINE_STREAM:
		return PROF_INTERVAL_LEAF;
	case PROF_XLINE_MODULES:
	case PROF_XLINE_OPS:
		return PROF_INTERVAL_FIRM;
	case PROF_XLINE_THREAD:
		return reader->is_on_device || *frame->name->text.data == '$' ? 0
									      : PROF_INTERVAL_FIRM;
	default:
		return 0;
	}
}

static void add_interval(struct reader *reader, const struct prof_xevent_kind *kind,
			 struct prof_interval *span)
{
	enum prof_xline_role role = reader->line->role;
	bool is_async = kind->is_async || number_of(reader, PROF_XSTAT_ASYNC);
	bool repeats = is_async || role == PROF_XLINE_VIEW;
	if (reader->wants_attrs) {
		struct prof_buf *attrs = &reader->batch->attrs;
		prof_buf_puts(attrs, repeats ? "" : category_of(reader, span->frame->name->text));
		prof_attrs_append(attrs, kind->attrs);
		prof_attrs_append(attrs, prof_buf_text(&reader->events->stats));
		if (!repeats)
			add_flows(reader, kind);
		if (reader->present & BIT(BYTES_ALLOCATED) && role != PROF_XLINE_COUNTERS)
			add_memory_reading(reader);
	}
	if (!prof_num_less(span->times.start, span->times.end) || role == PROF_XLINE_COUNTERS ||
	    (repeats && !reader->async)) {
		prof_ride_add_as_mark(reader->batch, span, reader->wants_attrs);
	} else if (is_async) {
		prof_ride_add_async(reader->batch, span, (uint64_t)reader->line->id);
	} else {
		span->flags = flags_of(reader, span->frame);
		prof_ride_add(reader->batch, span);
	}
}

static int add_sum(struct reader *reader, const struct prof_frame *frame, uint64_t count,
		   uint64_t duration, struct prof_error *err)
{
	struct prof_xevents *events = reader->events;
	reader->batch->riders.len = 0;
	if (reader->line->role > PROF_XLINE_OPS || reader->line->role == PROF_XLINE_MODULES)
		return 0;
	if (!PROF_GROW(events->sums, events->sum_capacity, events->sum_count + 1))
		return prof_fail_memory(err);
	if (reader->present & BIT(SELF_DURATION))
		duration = number_of(reader, PROF_XSTAT_SELF_DURATION);
	events->sums[events->sum_count++] =
		(struct prof_xevent_sum){ frame, reader->line->thread,
					  in_nanoseconds((int64_t)duration), count };
	return 0;
}

static int fail_malformed(struct prof_error *err)
{
	return prof_fail(err, "corrupt: this is not an event");
}

static int read_event(struct reader *reader, struct prof_text message, struct prof_error *err)
{
	/* The stats need the kind, which need not come before them. */
	uint64_t numbers[OCCURRENCES + 1] = { 0 };
	struct prof_text stats = { 0 };
	struct prof_wire_field field;
	enum prof_wire_status status;
	while ((status = prof_wire_take(&message, &field)) == PROF_WIRE_FIELD)
		if (field.number == STAT)
			stats = prof_text_between(stats.data ? stats.data : field.whole.data,
						  message.data);
		else if (field.number <= OCCURRENCES)
			numbers[field.number] = field.value;
	if (status != PROF_WIRE_END)
		return fail_malformed(err);

	const struct prof_xevent_kind *kind =
		prof_map_get_pointer(&reader->plane->event_kinds, numbers[KIND_ID]);
	struct prof_xevent_kind unnamed;
	if (!kind) {
		unnamed = (struct prof_xevent_kind){ .frame = prof_frame_named(
							     PROF_TEXT("(unnamed)")) };
		kind = &unnamed;
		reader->events->nameless++;
	}
	reader->present = 0;
	reader->events->stats.len = 0;
	while (reader->wants_stats && prof_wire_take(&stats, &field) == PROF_WIRE_FIELD)
		if (field.number == STAT && !read_stat(reader, field.bytes, kind->frame))
			return fail_malformed(err);

	struct prof_interval span = { .thread = reader->line->thread,
				      .frame = with_home(reader, kind->frame) };
	if (numbers[OCCURRENCES])
		return add_sum(reader, span.frame, numbers[OCCURRENCES], numbers[DURATION], err);
	span.times.start = in_nanoseconds((int64_t)numbers[OFFSET]);
	span.times.end = in_nanoseconds((int64_t)numbers[DURATION]);
	if (!prof_num_add(&span.times.start, prof_num_of(reader->line->start)) ||
	    !prof_num_add(&span.times.end, span.times.start))
		return prof_fail(err,
				 "the event's time is beyond what 64 bits of nanoseconds hold");
	reader->events->backward += (int64_t)numbers[DURATION] < 0;
	add_interval(reader, kind, &span);
	return 0;
}

int prof_xevents_read(struct prof_xevents *events, const struct prof_xevents_request *request,
		      const struct prof_xrun *run, struct prof_text bytes, struct prof_error *err)
{
	const struct prof_xplane *plane = request->plane;
	unsigned needed = BIT(ASYNC) | BIT(SELF_DURATION);
	if (request->wants & (PROF_WANT_SITES | PROF_WANT_HOMES))
		needed |= BIT(CORRELATION) | BIT(HLO_MODULE);
	struct reader reader = {
		.events = events,
		.batch = &events->batch,
		.plane = plane,
		.line = &plane->lines[run->line],
		.wants = request->wants,
		.wants_attrs = request->wants & PROF_WANT_EVENT_ATTRS,
		.wants_stats =
			request->wants & PROF_WANT_EVENT_ATTRS || plane->stat_kinds.roles & needed,
		.async = request->async,
		.is_on_device = prof_xplane_is_device(plane),
		.launch = prof_frame_named(PROF_TEXT("launch")),
		.task = prof_frame_named(PROF_TEXT("task")),
		.handoff = prof_frame_named(PROF_TEXT("handoff")),
	};
	struct prof_wire_field field;
	for (struct prof_text rest = bytes; prof_wire_take(&rest, &field) == PROF_WIRE_FIELD;)
		if (field.number == PROF_XLINE_EVENT && read_event(&reader, field.bytes, err) < 0)
			return prof_error_at(err, PROF_PLACE_BYTE,
					     run->stretch.start +
						     (uint64_t)(field.whole.data - bytes.data));
	prof_timeline_batch_sort(&events->batch.intervals);
	return 0;
}

void prof_xevents_free(struct prof_xevents *events)
{
	prof_ride_batch_free(&events->batch);
	free(events->sums);
	prof_buf_free(&events->stats);
	prof_buf_free(&events->metric);
}
