/* An event is packed as its kind, its fields and its attributes.
 * Numbers take seven bits a byte, and arrays are aligned from the start of the event. */
#include "format/otf2/sorter.h"

#include "base/wire.h"

#define HAS_ATTRIBUTES 0x80
#define ALIGNMENT 8

static inline void put_number(struct prof_buf *to, uint64_t number)
{
	char *at = prof_buf_reserve(to, PROF_WIRE_MAX_VARINT);
	if (at)
		to->len = (size_t)(prof_wire_format_varint(at, number) - to->data);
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

int prof_otf2_sorter_add(struct prof_otf2_sorter *sorter, const struct prof_otf2_def *location,
			 const struct prof_otf2_event *event, struct prof_error *err)
{
	const struct prof_otf2_kind_info *kind = &prof_otf2_kinds[event->kind];
	struct prof_buf *to = &sorter->packed;
	to->len = 0;
	put_number(to, event->kind | (event->attribute_count ? HAS_ATTRIBUTES : 0));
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
	sorter->events.budget_shift = 1;
	const struct prof_sort_key key = prof_sort_key_of(event->tick);
	return prof_sorter_add(&sorter->events, location, &key, prof_buf_text(to), err);
}

static inline uint64_t take_number(const char *bytes, size_t *at)
{
	uint64_t number = 0;
	const char *start = bytes + *at;
	*at = (size_t)(prof_wire_varint(start, start + PROF_WIRE_MAX_VARINT, &number) - bytes);
	return number;
}

static const void *take_array(const char *bytes, size_t *at, size_t size)
{
	*at += -*at % ALIGNMENT + size;
	return bytes + *at - size;
}

static int unpack(struct prof_text packed, struct prof_buf *aligned, struct prof_otf2_event *event,
		  struct prof_error *err)
{
	const char *bytes = packed.data;
	/* What is shorter holds no array. */
	if (packed.len >= ALIGNMENT) {
		if (!prof_buf_reserve(aligned, packed.len))
			return prof_fail_memory(err);
		bytes = memcpy(aligned->data, bytes, packed.len);
	}
	size_t at = 0;
	uint64_t head = take_number(bytes, &at);
	event->kind = head % HAS_ATTRIBUTES;
	const struct prof_otf2_kind_info *kind = &prof_otf2_kinds[event->kind];
	for (unsigned i = 0; i < kind->field_count; i++) {
		if (is_array(&kind->fields[i]))
			event->fields[i].array = take_array(
				bytes, &at, prof_otf2_array_size(event->kind, event->fields, i));
		else
			event->fields[i].number = take_number(bytes, &at);
	}
	event->attribute_count = head & HAS_ATTRIBUTES ? (uint32_t)take_number(bytes, &at) : 0;
	if (event->attribute_count)
		event->attributes =
			take_array(bytes, &at, event->attribute_count * sizeof *event->attributes);
	return 0;
}

int prof_otf2_sorter_read(const struct prof_otf2_sorter *sorter,
			  const struct prof_otf2_def *location, uint64_t shift,
			  prof_otf2_visit *visit, void *context, struct prof_error *err)
{
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	struct prof_otf2_event event = { 0 };
	struct prof_buf aligned = { 0 };
	int result = prof_sort_open(&reader, &sorter->events, location, err);
	while (result >= 0 && (result = prof_sort_next(&reader, &entry, err)) > 0) {
		event.tick = prof_sort_key_number(&entry->key) - shift;
		result = unpack(entry->bytes, &aligned, &event, err) < 0
				 ? -1
				 : visit(context, &event, err);
	}
	prof_sort_close(&reader);
	prof_buf_free(&aligned);
	return result;
}

void prof_otf2_sorter_free(struct prof_otf2_sorter *sorter)
{
	prof_sorter_free(&sorter->events);
	prof_buf_free(&sorter->packed);
}
