/* A chunk's metadata, which says what fields its events and constants have. */
#ifndef PROF_FORMAT_JFR_TYPES_H
#define PROF_FORMAT_JFR_TYPES_H
#include "base/map.h"
#include "format/jfr/bytes.h"
#include "record/frame.h"

/* What a field means to us. No other is ever read, so nothing else can reach the output. */
enum prof_jfr_role {
	JFR_UNUSED,
	JFR_START,
	JFR_DURATION,
	JFR_THREAD,
	JFR_STACK,
	JFR_STATE,
	JFR_CLASS,
	JFR_WEIGHT,
	JFR_SIZE,
	JFR_PID,
	JFR_NAME,
	JFR_VALUE,
	JFR_OS_NAME,
	JFR_OS_ID,
	JFR_JAVA_ID,
	JFR_VIRTUAL,
	JFR_TRUNCATED,
	JFR_FRAMES,
	JFR_METHOD,
	JFR_LINE,
	JFR_TYPE,
	JFR_ROLES,
};

enum prof_jfr_shape {
	JFR_NUMBER,
	JFR_BYTE,
	JFR_FLOAT,
	JFR_DOUBLE,
	JFR_STRING,
	JFR_STRUCT
};

struct prof_jfr_field {
	struct prof_jfr_type *type;
	uint64_t type_id;
	enum prof_jfr_role role;
	enum prof_jfr_shape shape; /* a key into a pool is a number */
	bool is_key, is_array;
	int64_t nanoseconds; /* in one of it; 0 for ticks */
};

struct prof_jfr_type {
	const struct prof_name *name;
	enum prof_jfr_shape shape;
	bool has_only_numbers;
	size_t first_field, field_count;
	const struct prof_jfr_field *fields, *by_role[JFR_ROLES];
	struct prof_map pool; /* from a key to the number of its constant, from 1 */
	uint64_t event_count;
};

/* Zeroed is empty. */
struct prof_jfr_types {
	struct prof_jfr_type *types;
	struct prof_jfr_field *fields;
	size_t count, capacity, field_count, field_capacity;
	struct prof_map by_id; /* from 1 */
};

/* Reads the body of the metadata event, or fails the cursor. */
void prof_jfr_types_read(struct prof_jfr_types *types, struct prof_jfr_cursor *cursor);
void prof_jfr_types_free(struct prof_jfr_types *types);

/* Or NULL. */
static inline struct prof_jfr_type *prof_jfr_type(const struct prof_jfr_types *types, uint64_t id)
{
	uint64_t number = prof_map_get(&types->by_id, id);
	return number ? &types->types[number - 1] : NULL;
}
#endif
