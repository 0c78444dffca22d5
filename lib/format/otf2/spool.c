/* An event is its kind, the ticks since the last, its fields and its attributes. Numbers take seven
 * bits a byte, and arrays are aligned, so that they can be used in place. */
#include "format/otf2/spool.h"

#include <unistd.h>

#include "base/temporary.h"

#define MEMORY_BUDGET ((size_t)32 << 20)
#define SEGMENT_SIZE ((size_t)256 << 10)
#define HAS_ATTRIBUTES 0x80
#define MOST_NUMBER_BYTES 10
#define ALIGNMENT 8

struct prof_otf2_queue {
	struct prof_buf recent;
	uint64_t last_tick;
	struct segment {
		uint64_t offset, len;
	} * segments;
	size_t segment_count, segment_capacity;
};

static void put_number(struct prof_buf *to, uint64_t number)
{
	char *at = prof_buf_reserve(to, MOST_NUMBER_BYTES);
	if (!at)
		return;
	for (; number > 0x7f; number >>= 7)
		*at++ = (char)(number | 0x80);
	*at++ = (char)number;
	to->len = (size_t)(at - to->data);
}

static void put_array(struct prof_buf *to, const void *array, size_t size)
{
	prof_buf_put(to, (char[ALIGNMENT]){ 0 }, -to->len % ALIGNMENT);
	prof_buf_put(to, array, size);
}

static bool is_array(const struct prof_otf2_field *field)
{
	return prof_otf2_types[field->type].form == PROF_OTF2_IS_ARRAY;
}

static void put_event(struct prof_otf2_queue *queue, const struct prof_otf2_event *event)
{
	const struct prof_otf2_kind_info *kind = &prof_otf2_kinds[event->kind];
	struct prof_buf *to = &queue->recent;
	put_number(to, event->kind | (event->attribute_count ? HAS_ATTRIBUTES : 0));
	put_number(to, event->tick - queue->last_tick);
	queue->last_tick = event->tick;
	for (unsigned i = 0; i < kind->field_count; i++) {
		if (is_array(&kind->fields[i]))
			put_array(to, event->fields[i].array,
				  prof_otf2_array_size(event->kind, event->fields, i));
		else
			put_number(to, event->fields[i].number);
	}
	if (event->attribute_count) {
		put_number(to, event->attribute_count);
		put_array(to, event->attributes,
			  event->attribute_count * sizeof *event->attributes);
	}
}

static int spill(struct prof_otf2_spool *spool, struct prof_otf2_queue *queue,
		 struct prof_error *err)
{
	if (!spool->has_file && (spool->fd = prof_spill_open(err)) < 0)
		return -1;
	spool->has_file = true;
	if (!PROF_GROW(queue->segments, queue->segment_capacity, queue->segment_count + 1))
		return prof_fail_memory(err);
	struct prof_text events = prof_buf_text(&queue->recent);
	queue->segments[queue->segment_count++] = (struct segment){ spool->file_size, events.len };
	queue->recent.len = 0;
	spool->file_size += events.len;
	return prof_spill_write(spool->fd, spool->file_size - events.len, events, err);
}

static int spill_all(struct prof_otf2_spool *spool, struct prof_error *err)
{
	for (size_t i = 0; i < spool->capacity; i++) {
		struct prof_otf2_queue *queue = &spool->queues[i];
		if (queue->recent.len && spill(spool, queue, err) < 0)
			return -1;
		prof_buf_free(&queue->recent);
	}
	spool->memory = 0;
	return 0;
}

int prof_otf2_spool_add(struct prof_otf2_spool *spool, uint32_t location,
			const struct prof_otf2_event *event, struct prof_error *err)
{
	if (!PROF_GROW(spool->queues, spool->capacity, (size_t)location + 1))
		return prof_fail_memory(err);
	struct prof_otf2_queue *queue = &spool->queues[location];
	if (event->tick < queue->last_tick)
		return prof_fail(err, "time runs backwards on its thread");
	size_t capacity = queue->recent.capacity;
	put_event(queue, event);
	spool->memory += queue->recent.capacity - capacity;
	if (spool->memory > MEMORY_BUDGET)
		return spill_all(spool, err);
	return queue->recent.len < SEGMENT_SIZE ? 0 : spill(spool, queue, err);
}

static uint64_t take_number(const char *bytes, size_t *at)
{
	uint64_t number = 0;
	for (unsigned shift = 0;; shift += 7) {
		uint8_t byte = (uint8_t)bytes[(*at)++];
		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte <= 0x7f)
			return number;
	}
}

static const void *take_array(const char *bytes, size_t *at, size_t size)
{
	*at += -*at % ALIGNMENT + size;
	return bytes + *at - size;
}

/* `event` has the tick of the one before. */
static int replay(struct prof_text events, struct prof_otf2_event *event, prof_otf2_visit *visit,
		  void *context, struct prof_error *err)
{
	const char *bytes = events.data;
	for (size_t at = 0; at < events.len;) {
		uint64_t head = take_number(bytes, &at);
		event->kind = head % HAS_ATTRIBUTES;
		event->tick += take_number(bytes, &at);
		const struct prof_otf2_kind_info *kind = &prof_otf2_kinds[event->kind];
		for (unsigned i = 0; i < kind->field_count; i++) {
			if (is_array(&kind->fields[i]))
				event->fields[i].array = take_array(
					bytes, &at,
					prof_otf2_array_size(event->kind, event->fields, i));
			else
				event->fields[i].number = take_number(bytes, &at);
		}
		event->attribute_count =
			head & HAS_ATTRIBUTES ? (uint32_t)take_number(bytes, &at) : 0;
		if (event->attribute_count)
			event->attributes = take_array(
				bytes, &at, event->attribute_count * sizeof *event->attributes);
		if (visit(context, event, err) < 0)
			return -1;
	}
	return 0;
}

int prof_otf2_spool_replay(const struct prof_otf2_spool *spool, uint32_t location, uint64_t shift,
			   prof_otf2_visit *visit, void *context, struct prof_error *err)
{
	if (location >= spool->capacity)
		return 0;
	const struct prof_otf2_queue *queue = &spool->queues[location];
	struct prof_otf2_event event = { .tick = -shift };
	struct prof_buf block = { 0 };
	int result = 0;
	for (size_t i = 0; i < queue->segment_count && result == 0; i++) {
		struct segment segment = queue->segments[i];
		char *bytes = prof_buf_reserve(&block, segment.len);
		result = bytes ? prof_spill_read(spool->fd, segment.offset, bytes, segment.len, err)
			       : prof_fail_memory(err);
		if (result == 0)
			result = replay((struct prof_text){ bytes, segment.len }, &event, visit,
					context, err);
	}
	prof_buf_free(&block);
	return result < 0 ? -1 : replay(prof_buf_text(&queue->recent), &event, visit, context, err);
}

void prof_otf2_spool_free(struct prof_otf2_spool *spool)
{
	for (size_t i = 0; i < spool->capacity; i++) {
		prof_buf_free(&spool->queues[i].recent);
		free(spool->queues[i].segments);
	}
	free(spool->queues);
	if (spool->has_file)
		close(spool->fd);
}
