/* A chunk: a header, metadata, events, and pools of the constants that events refer to. A constant
 * is read only when it is asked for. */
#ifndef PROF_FORMAT_JFR_CHUNK_H
#define PROF_FORMAT_JFR_CHUNK_H
#include "format/jfr/types.h"

#define PROF_JFR_MAGIC PROF_TEXT("FLR\0")
#define PROF_JFR_HEADER_SIZE 68

struct prof_jfr_header {
	uint64_t major, size, metadata, start_nanoseconds, start_ticks, frequency;
	bool is_unfinished;
};

/* An event or a constant. The value of a string, struct or array is its offset in the chunk. */
struct prof_jfr_object {
	const struct prof_jfr_type *type;
	uint64_t values[JFR_ROLES]; /* set only where the type has the role */
};

struct prof_jfr_constant {
	uint32_t offset;
	/* For whoever makes something of it. */
	uint32_t role : 8, depth : 24;
	const void *meaning;
};

/* Set the first two, and zero the rest. */
struct prof_jfr_chunk {
	struct prof_jfr_header header;
	struct prof_text bytes; /* padded */

	bool is_async_profiler;
	struct prof_jfr_types types;
	struct prof_jfr_constant *constants;
	struct prof_jfr_event {
		uint32_t type, offset; /* its place among the types; that of its fields */
	} * events;
	size_t constant_count, constant_capacity, event_count, event_capacity;
	struct prof_buf text;
};

struct prof_jfr_header prof_jfr_header(const char bytes[PROF_JFR_HEADER_SIZE]);
/* Finds the types, events and constants. An error's position counts from the chunk's start. */
int prof_jfr_chunk_index(struct prof_jfr_chunk *chunk, struct prof_error *err);
void prof_jfr_chunk_free(struct prof_jfr_chunk *chunk);

static inline struct prof_jfr_cursor prof_jfr_at(const struct prof_jfr_chunk *chunk,
						 uint64_t offset)
{
	return (struct prof_jfr_cursor){ chunk->bytes.data + offset,
					 chunk->bytes.data + chunk->bytes.len, false };
}

void prof_jfr_read(const struct prof_jfr_chunk *chunk, struct prof_jfr_cursor *cursor,
		   const struct prof_jfr_type *type, struct prof_jfr_object *object);

/* 0 if the object has no such number. */
static inline uint64_t prof_jfr_value(const struct prof_jfr_object *object, enum prof_jfr_role role)
{
	const struct prof_jfr_field *field = object->type->by_role[role];
	return field && !field->is_array && field->shape <= JFR_BYTE ? object->values[role] : 0;
}

/* The constant that a field refers to, or NULL. */
static inline struct prof_jfr_constant *prof_jfr_constant(const struct prof_jfr_chunk *chunk,
							  const struct prof_jfr_object *object,
							  enum prof_jfr_role role)
{
	const struct prof_jfr_field *field = object->type->by_role[role];
	uint64_t number = field && field->is_key && !field->is_array
				  ? prof_map_get(&field->type->pool, object->values[role])
				  : 0;
	return number ? &chunk->constants[number - 1] : NULL;
}

/* Reads that constant. False if there is none. */
bool prof_jfr_follow(const struct prof_jfr_chunk *chunk, const struct prof_jfr_object *object,
		     enum prof_jfr_role role, struct prof_jfr_object *target);
/* A field that is a string, or refers to something that has a name. NULL if it is empty. */
const struct prof_name *prof_jfr_name(struct prof_jfr_chunk *chunk,
				      const struct prof_jfr_object *object,
				      enum prof_jfr_role role);
#endif
