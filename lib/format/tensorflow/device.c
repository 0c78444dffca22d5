#include "format/tensorflow/device.h"

#include "base/wire.h"

enum {
	DEVICE_NAME = 1,
	DEVICE_RUN = 2,
	DEVICE_THREAD_NAME = 3
};

/* NULL if memory ran out. */
static const struct prof_thread *add_thread(struct prof_tf_device *device, uint32_t id,
					    struct prof_text name)
{
	if (!PROF_GROW(device->threads, device->thread_capacity, device->thread_count + 1) ||
	    !prof_map_put(&device->thread_by_id, id, device->thread_count + 1))
		return NULL;
	char digits[PROF_NUMBER_ROOM];
	struct prof_text tid = prof_text_between(digits, prof_format_uint(digits, id));
	return device->threads[device->thread_count++] =
		       prof_thread(device->name, id || name.len ? tid : PROF_TEXT(""), name);
}

int prof_tf_device_open(struct prof_tf_device *device, struct prof_text message, const char *origin,
			struct prof_error *err)
{
	*device =
		(struct prof_tf_device){ .name = PROF_TEXT(""), .origin = origin, .rest = message };
	struct prof_text rest = message, entry;
	if (prof_wire_next_of(&rest, DEVICE_NAME, origin, &device->name, err) < 0)
		return -1;
	if (!device->name.len)
		device->name = PROF_TEXT("unnamed");
	device->process = prof_thread(device->name, PROF_TEXT(""), PROF_TEXT(""));
	int got;
	while ((got = prof_wire_next_of(&message, DEVICE_THREAD_NAME, origin, &entry, err)) > 0) {
		Prof__Tf__NumberedText *name =
			prof_wire_unpack(&prof__tf__numbered_text__descriptor, entry, origin, err);
		if (!name)
			return -1;
		add_thread(device, (uint32_t)name->number, prof_wire_text(name->text));
		prof_wire_free(name);
	}
	return got;
}

/* Old files have no nanoseconds. */
static bool nanoseconds(int64_t nanos, int64_t micros, int64_t *result)
{
	*result = nanos;
	return nanos || !__builtin_mul_overflow(micros, 1000, result);
}

static bool read_times(const Prof__Tf__NodeExecStats *stats, struct prof_tf_run *run)
{
	int64_t op_start, op_end, end;
	return nanoseconds(stats->all_start_nanos, stats->all_start_micros, &run->start) &&
	       nanoseconds(stats->all_end_rel_nanos, stats->all_end_rel_micros, &run->all_time) &&
	       nanoseconds(stats->op_start_rel_nanos, stats->op_start_rel_micros, &op_start) &&
	       nanoseconds(stats->op_end_rel_nanos, stats->op_end_rel_micros, &op_end) &&
	       !__builtin_sub_overflow(op_end, op_start, &run->op_time) &&
	       !__builtin_add_overflow(run->start, run->all_time, &end);
}

static struct prof_text leading_type(struct prof_text text)
{
	size_t len = 0;
	while (len < text.len && !strchr(" (:#@", text.data[len]))
		len++;
	return (struct prof_text){ text.data, len };
}

/* The executor's label is "NAME = Type(inputs)", perhaps after figures on memory. The GPU tracer
 * puts "NAME:Type" in the label, or in place of the name. */
static void read_type(struct prof_text label, struct prof_tf_run *run)
{
	struct prof_text after_name = run->node;
	run->op = prof_text_cut(&after_name, ':');
	const char *sign = memmem(label.data, label.len, " = ", 3);
	if (after_name.data)
		run->type = leading_type(after_name);
	else if (sign)
		run->type = leading_type(prof_text_between(sign + 3, label.data + label.len));
	else if (prof_text_equal(prof_text_cut(&label, ':'), run->node) && label.data)
		run->type = leading_type(label);
}

int prof_tf_device_next(struct prof_tf_device *device, struct prof_tf_run *run,
			struct prof_error *err)
{
	do {
		struct prof_text message;
		int got =
			prof_wire_next_of(&device->rest, DEVICE_RUN, device->origin, &message, err);
		if (got <= 0)
			return got;
		prof_wire_free(device->stats);
		device->stats = prof_wire_unpack(&prof__tf__node_exec_stats__descriptor, message,
						 device->origin, err);
		if (!device->stats)
			return -1;
		*run = (struct prof_tf_run){ .node = prof_wire_text(device->stats->node_name),
					     .offset = (uint64_t)(message.data - device->origin) };
	} while (prof_text_is(run->node, "_SOURCE") || prof_text_is(run->node, "_SINK"));

	const Prof__Tf__NodeExecStats *stats = device->stats;
	if (!read_times(stats, run))
		return prof_fail_byte(err, run->offset, "corrupt: a time does not fit in 64 bits");
	read_type(prof_wire_text(stats->timeline_label), run);
	uint64_t row = prof_map_get(&device->thread_by_id, stats->thread_id);
	run->thread = row ? device->threads[row - 1]
			  : add_thread(device, stats->thread_id, PROF_TEXT(""));
	return run->thread ? 1 : prof_fail_memory(err);
}

void prof_tf_device_close(struct prof_tf_device *device)
{
	prof_wire_free(device->stats);
	prof_map_free(&device->thread_by_id);
	free(device->threads);
}
