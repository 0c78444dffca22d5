/* The tables of table.h as data, and the one form in which events and definitions are held. */
#ifndef PROF_FORMAT_OTF2_KINDS_H
#define PROF_FORMAT_OTF2_KINDS_H
#include <otf2/otf2.h>

#include "base/text.h"
#include "format/otf2/table.h"

#define PROF_OTF2_MAX_EVENT_FIELDS 6
#define PROF_OTF2_MAX_FIELDS 10
/* On one event. The library's time grows with the square of their number. */
#define PROF_OTF2_MAX_ATTRIBUTES 1024

/* clang-format off */
#define PROF_OTF2_ENUMERATE(name, ...) PROF_OTF2_##name,
enum prof_otf2_type {
	PROF_OTF2_TYPES(PROF_OTF2_ENUMERATE)
	PROF_OTF2_TYPE_COUNT,
	PROF_OTF2_LAST_VALUE_TYPE = PROF_OTF2_LOCATION_GROUP,
	PROF_OTF2_LAST_REFERENCE = PROF_OTF2_CART_TOPOLOGY,
};

enum prof_otf2_kind {
	PROF_OTF2_EVENTS(PROF_OTF2_ENUMERATE)
	PROF_OTF2_DEFINITIONS(PROF_OTF2_ENUMERATE)
	PROF_OTF2_KIND_COUNT,
	PROF_OTF2_EVENT_COUNT = PROF_OTF2_ClockProperties,
};

/* The index of each field: PROF_OTF2_Region_file. */
#define PROF_OTF2_INDEX(kind, index, type, key) PROF_OTF2_##kind##_##key = (index),
#define PROF_OTF2_EVENT_INDEXES(kind, ...) PROF_OTF2_EACH(PROF_OTF2_INDEX, kind, __VA_ARGS__)
#define PROF_OTF2_DEFINITION_INDEXES(kind, number, layout, ...) \
	PROF_OTF2_EACH(PROF_OTF2_INDEX, kind, __VA_ARGS__)
enum {
	PROF_OTF2_EVENTS(PROF_OTF2_EVENT_INDEXES)
	PROF_OTF2_DEFINITIONS(PROF_OTF2_DEFINITION_INDEXES)
};
/* clang-format on */

/* A field of an event or a definition. */
#define PROF_OTF2_FIELD(record, kind, key) ((record)->fields[PROF_OTF2_##kind##_##key].number)
#define PROF_OTF2_ARRAY(record, kind, key) ((record)->fields[PROF_OTF2_##kind##_##key].array)

enum prof_otf2_form {
	PROF_OTF2_IS_UNSIGNED,
	PROF_OTF2_IS_SIGNED,
	PROF_OTF2_IS_REAL, /* held as its bits */
	PROF_OTF2_IS_REFERENCE,
	PROF_OTF2_IS_TICK,
	PROF_OTF2_IS_CHOICE,
	PROF_OTF2_IS_FLAGS,
	PROF_OTF2_IS_TEXT,
	PROF_OTF2_IS_VALUE, /* of the type that the field before it gives */
	PROF_OTF2_IS_COUNT, /* the length of the arrays that follow */
	PROF_OTF2_IS_ARRAY,
};

struct prof_otf2_type_info {
	const char *name;
	enum prof_otf2_form form;
	uint8_t size;
	char stored;
};

struct prof_otf2_kind_info {
	const char *name;
	uint8_t number; /* in a file */
	uint8_t field_count;
	char layout[16];
	struct prof_otf2_field {
		enum prof_otf2_type type;
		struct prof_text key;
	} fields[PROF_OTF2_MAX_FIELDS];
};

extern const struct prof_otf2_type_info prof_otf2_types[PROF_OTF2_TYPE_COUNT];
extern const struct prof_otf2_kind_info prof_otf2_kinds[PROF_OTF2_KIND_COUNT];

union prof_otf2_cell {
	uint64_t number; /* signed types are sign-extended */
	const void *array;
	OTF2_AttributeValue value;
};

struct prof_otf2_attribute {
	uint32_t id;
	enum prof_otf2_type type;
	uint64_t number;
};

struct prof_otf2_event {
	enum prof_otf2_kind kind;
	uint32_t attribute_count;
	const struct prof_otf2_attribute *attributes;
	uint64_t tick;
	union prof_otf2_cell fields[PROF_OTF2_MAX_EVENT_FIELDS];
};

/* All ones in the type's size: the reference to nothing. */
static inline uint64_t prof_otf2_undefined(enum prof_otf2_type type)
{
	return UINT64_MAX >> (64 - 8 * prof_otf2_types[type].size);
}

static inline bool prof_otf2_is_reference(enum prof_otf2_type type)
{
	return type >= PROF_OTF2_STRING && type <= PROF_OTF2_LAST_REFERENCE;
}

static inline bool prof_otf2_is_span(enum prof_otf2_kind kind)
{
	return kind == PROF_OTF2_Enter || kind == PROF_OTF2_Leave;
}

/* These start with the rank of the other side and a communicator. */
static inline bool prof_otf2_is_message(enum prof_otf2_kind kind)
{
	return kind == PROF_OTF2_MpiSend || kind == PROF_OTF2_MpiIsend ||
	       kind == PROF_OTF2_MpiRecv || kind == PROF_OTF2_MpiIrecv;
}

/* The type of an array's elements. */
enum prof_otf2_type prof_otf2_element_type(enum prof_otf2_type array);
/* The bytes that the array or text in field `index` takes; 0 for any other field. */
size_t prof_otf2_array_size(enum prof_otf2_kind kind, const union prof_otf2_cell *fields,
			    unsigned index);
/* Between the library's union and a number. */
uint64_t prof_otf2_value_number(enum prof_otf2_type type, OTF2_AttributeValue value);
OTF2_AttributeValue prof_otf2_number_value(enum prof_otf2_type type, uint64_t number);
#endif
