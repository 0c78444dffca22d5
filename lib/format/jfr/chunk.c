#include "format/jfr/chunk.h"

#include <endian.h>
#include <stdlib.h>

#define MAX_NESTING 16

enum {
	METADATA_EVENT,
	POOLS_EVENT
};

static uint64_t big_endian(const char *p)
{
	uint64_t word;
	memcpy(&word, p, sizeof word);
	return be64toh(word);
}

struct prof_jfr_header prof_jfr_header(const char bytes[PROF_JFR_HEADER_SIZE])
{
	return (struct prof_jfr_header){
		.major = big_endian(bytes) >> 16 & UINT16_MAX,
		.size = big_endian(bytes + 8),
		.metadata = big_endian(bytes + 24),
		.start_nanoseconds = big_endian(bytes + 32),
		.start_ticks = big_endian(bytes + 48),
		.frequency = big_endian(bytes + 56),
		.is_unfinished = bytes[64],
	};
}

/* NOLINTBEGIN(misc-no-recursion) */
static void skip_field(struct prof_jfr_cursor *cursor, const struct prof_jfr_field *field,
		       unsigned depth);

static void skip_values(struct prof_jfr_cursor *cursor, const struct prof_jfr_type *type,
			enum prof_jfr_shape shape, size_t count, unsigned depth)
{
	static const size_t sizes[] = { [JFR_BYTE] = 1, [JFR_FLOAT] = 4, [JFR_DOUBLE] = 8 };
	if (depth == MAX_NESTING)
		prof_jfr_fail(cursor);
	else if (shape == JFR_NUMBER)
		prof_jfr_skip_numbers(cursor, count);
	else if (shape < JFR_STRING)
		prof_jfr_bytes(cursor, count * sizes[shape]);
	else if (type->has_only_numbers)
		prof_jfr_skip_numbers(cursor, count * type->field_count);
	else if (shape == JFR_STRING)
		while (count--)
			prof_jfr_string(cursor, NULL, &(uint64_t){ 0 });
	else
		while (count--)
			for (size_t i = 0; i < type->field_count && !cursor->failed; i++)
				skip_field(cursor, &type->fields[i], depth + 1);
}

static void skip_field(struct prof_jfr_cursor *cursor, const struct prof_jfr_field *field,
		       unsigned depth)
{
	skip_values(cursor, field->type, field->shape, field->is_array ? prof_jfr_count(cursor) : 1,
		    depth);
}
/* NOLINTEND(misc-no-recursion) */

void prof_jfr_read(const struct prof_jfr_chunk *chunk, struct prof_jfr_cursor *cursor,
		   const struct prof_jfr_type *type, struct prof_jfr_object *object)
{
	object->type = type;
	for (size_t i = 0; i < type->field_count; i++) {
		const struct prof_jfr_field *field = &type->fields[i];
		uint64_t *value = &object->values[field->role];
		if (field->shape == JFR_NUMBER && !field->is_array) {
			*value = prof_jfr_number(cursor);
			continue;
		}
		*value = field->shape == JFR_BYTE && !field->is_array
				 ? (unsigned char)*cursor->at
				 : (uint64_t)(cursor->at - chunk->bytes.data);
		skip_field(cursor, field, 0);
	}
}

bool prof_jfr_follow(const struct prof_jfr_chunk *chunk, const struct prof_jfr_object *object,
		     enum prof_jfr_role role, struct prof_jfr_object *target)
{
	const struct prof_jfr_constant *constant = prof_jfr_constant(chunk, object, role);
	if (!constant || object->type->by_role[role]->type->shape != JFR_STRUCT)
		return false;
	struct prof_jfr_cursor cursor = prof_jfr_at(chunk, constant->offset);
	prof_jfr_read(chunk, &cursor, object->type->by_role[role]->type, target);
	return true;
}

static const struct prof_name *string_at(struct prof_jfr_chunk *chunk,
					 const struct prof_jfr_type *strings, uint64_t offset)
{
	struct prof_jfr_cursor cursor = prof_jfr_at(chunk, offset);
	uint64_t key, number;
	if (!prof_jfr_string(&cursor, &chunk->text, &key) &&
	    (number = prof_map_get(&strings->pool, key))) {
		cursor = prof_jfr_at(chunk, chunk->constants[number - 1].offset);
		prof_jfr_string(&cursor, &chunk->text, &key);
	}
	return prof_name_or_null(prof_buf_text(&chunk->text));
}

const struct prof_name *prof_jfr_name(struct prof_jfr_chunk *chunk,
				      const struct prof_jfr_object *object, enum prof_jfr_role role)
{
	struct prof_jfr_object targets[2] = { 0 };
	for (unsigned depth = 0; depth < MAX_NESTING; depth++, role = JFR_NAME) {
		const struct prof_jfr_field *field = object->type->by_role[role];
		if (field && field->shape == JFR_STRING && !field->is_array)
			return string_at(chunk, field->type, object->values[role]);
		const struct prof_jfr_constant *constant = prof_jfr_constant(chunk, object, role);
		if (field && constant && field->type->shape == JFR_STRING)
			return string_at(chunk, field->type, constant->offset);
		if (!prof_jfr_follow(chunk, object, role, &targets[depth % 2]))
			break;
		object = &targets[depth % 2];
	}
	return NULL;
}

static uint32_t offset_of(const struct prof_jfr_chunk *chunk, const struct prof_jfr_cursor *cursor)
{
	return (uint32_t)(cursor->at - chunk->bytes.data);
}

static void index_pool(struct prof_jfr_chunk *chunk, struct prof_jfr_cursor *cursor)
{
	struct prof_jfr_type *type = prof_jfr_type(&chunk->types, prof_jfr_number(cursor));
	for (size_t count = prof_jfr_count(cursor); count-- && !cursor->failed;) {
		if (!type ||
		    !PROF_GROW(chunk->constants, chunk->constant_capacity,
			       chunk->constant_count + 1) ||
		    !prof_map_put(&type->pool, prof_jfr_number(cursor),
				  chunk->constant_count + 1)) {
			prof_jfr_fail(cursor);
			return;
		}
		chunk->constants[chunk->constant_count++].offset = offset_of(chunk, cursor);
		skip_values(cursor, type, type->shape, 1, 0);
	}
}

/* Takes an event off *rest, and returns what follows its size and type. */
static struct prof_jfr_cursor take_event(struct prof_jfr_cursor *rest, uint64_t *type)
{
	struct prof_jfr_cursor body = *rest;
	uint64_t size = prof_jfr_number(&body);
	if (size <= (size_t)(body.at - rest->at) || !prof_jfr_bytes(rest, size).len)
		prof_jfr_fail(&body);
	else
		body.end = rest->at;
	*type = prof_jfr_number(&body);
	return body;
}

static void index_event(struct prof_jfr_chunk *chunk, struct prof_jfr_cursor *body, uint64_t id)
{
	if (id == POOLS_EVENT) {
		prof_jfr_skip_numbers(body, 3); /* start, duration, distance to the one before */
		prof_jfr_bytes(body, 1);
		for (size_t count = prof_jfr_count(body); count--;)
			index_pool(chunk, body);
		return;
	}
	struct prof_jfr_type *type = id == METADATA_EVENT ? NULL : prof_jfr_type(&chunk->types, id);
	if (!type || !PROF_GROW(chunk->events, chunk->event_capacity, chunk->event_count + 1))
		return;
	type->event_count++;
	chunk->events[chunk->event_count++] =
		(struct prof_jfr_event){ (uint32_t)(type - chunk->types.types),
					 offset_of(chunk, body) };
}

int prof_jfr_chunk_index(struct prof_jfr_chunk *chunk, struct prof_error *err)
{
	if (chunk->header.metadata >= chunk->bytes.len || !chunk->header.frequency ||
	    chunk->header.frequency > INT64_MAX)
		return prof_fail_byte(err, 0, "a chunk's header is malformed");
	uint64_t id;
	struct prof_jfr_cursor rest = prof_jfr_at(chunk, chunk->header.metadata);
	struct prof_jfr_cursor body = take_event(&rest, &id);
	prof_jfr_types_read(&chunk->types, &body);
	if (body.failed || id != METADATA_EVENT)
		return prof_fail_byte(err, offset_of(chunk, &body),
				      "a chunk's metadata is malformed");
	for (size_t i = 0; i < chunk->types.count; i++)
		chunk->is_async_profiler |=
			prof_text_is(chunk->types.types[i].name->text, "profiler.Log");
	for (rest = prof_jfr_at(chunk, PROF_JFR_HEADER_SIZE); rest.at < rest.end;) {
		body = take_event(&rest, &id);
		index_event(chunk, &body, id);
		if (body.failed)
			return prof_fail_byte(err, offset_of(chunk, &body), "%s is malformed",
					      id == POOLS_EVENT ? "a pool of constants"
								: "an event");
	}
	return prof_memory_check(err);
}

void prof_jfr_chunk_free(struct prof_jfr_chunk *chunk)
{
	prof_jfr_types_free(&chunk->types);
	free(chunk->constants);
	free(chunk->events);
	prof_buf_free(&chunk->text);
}
