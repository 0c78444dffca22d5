#include "format/otf2/kinds.h"

#define FIRST_EVENT_NUMBER 10

#define TYPE(name, c_type, member, stored, form) \
	{ #name, PROF_OTF2_IS_##form, sizeof(c_type), stored },
const struct prof_otf2_type_info prof_otf2_types[] = { PROF_OTF2_TYPES(TYPE) };

#define STORED_FORM(name, c_type, member, stored, form) STORED_##name = (stored),
enum {
	PROF_OTF2_TYPES(STORED_FORM)
};

#define LETTER(kind, index, type, key) STORED_##type,
#define FIELD(kind, index, type, key) { PROF_OTF2_##type, { #key, sizeof #key - 1 } },
#define ONE(kind, index, type, key) 1,
#define FIELDS(kind, ...)                                                                \
	.field_count = sizeof((char[]){ PROF_OTF2_EACH(ONE, kind, __VA_ARGS__) 0 }) - 1, \
	__VA_OPT__(.fields = { PROF_OTF2_EACH(FIELD, kind, __VA_ARGS__) })
/* An event is stored field by field. */
#define EVENT(kind, ...)                                             \
	{ .name = #kind,                                             \
	  .number = FIRST_EVENT_NUMBER + PROF_OTF2_##kind,           \
	  .layout = { PROF_OTF2_EACH(LETTER, kind, __VA_ARGS__) 0 }, \
	  FIELDS(kind, __VA_ARGS__) },
#define DEFINITION(kind, stored_number, stored_layout, ...) \
	{ .name = #kind,                                    \
	  .number = (stored_number),                        \
	  .layout = { stored_layout },                      \
	  FIELDS(kind, __VA_ARGS__) },
const struct prof_otf2_kind_info prof_otf2_kinds[] = { PROF_OTF2_EVENTS(EVENT)
							       PROF_OTF2_DEFINITIONS(DEFINITION) };

_Static_assert(PROF_OTF2_LAST_VALUE_TYPE == (int)OTF2_TYPE_LOCATION_GROUP, "types are OTF2's");

enum prof_otf2_type prof_otf2_element_type(enum prof_otf2_type array)
{
	switch (array) {
	case PROF_OTF2_UINT8S:
		return PROF_OTF2_UINT8;
	case PROF_OTF2_UINT32S:
		return PROF_OTF2_UINT32;
	case PROF_OTF2_STRINGS:
		return PROF_OTF2_STRING;
	case PROF_OTF2_MEMBERS:
		return PROF_OTF2_METRIC_MEMBER;
	default:
		return PROF_OTF2_UINT64;
	}
}

size_t prof_otf2_array_size(enum prof_otf2_kind kind, const union prof_otf2_cell *fields,
			    unsigned index)
{
	const struct prof_otf2_field *described = prof_otf2_kinds[kind].fields;
	enum prof_otf2_type type = described[index].type;
	if (type == PROF_OTF2_TEXT)
		return strlen(fields[index].array) + 1;
	if (prof_otf2_types[type].form != PROF_OTF2_IS_ARRAY)
		return 0;
	while (prof_otf2_types[described[index].type].form != PROF_OTF2_IS_COUNT)
		index--;
	return fields[index].number * prof_otf2_types[prof_otf2_element_type(type)].size;
}

uint64_t prof_otf2_value_number(enum prof_otf2_type type, OTF2_AttributeValue value)
{
	bool is_signed = prof_otf2_types[type].form == PROF_OTF2_IS_SIGNED;
	switch (prof_otf2_types[type].size) {
	case 1:
		return is_signed ? (uint64_t)(int64_t)value.int8 : value.uint8;
	case 2:
		return is_signed ? (uint64_t)(int64_t)value.int16 : value.uint16;
	case 4:
		return is_signed ? (uint64_t)(int64_t)value.int32 : value.uint32;
	default:
		return value.uint64;
	}
}

OTF2_AttributeValue prof_otf2_number_value(enum prof_otf2_type type, uint64_t number)
{
	switch (prof_otf2_types[type].size) {
	case 1:
		return (OTF2_AttributeValue){ .uint8 = (uint8_t)number };
	case 2:
		return (OTF2_AttributeValue){ .uint16 = (uint16_t)number };
	case 4:
		return (OTF2_AttributeValue){ .uint32 = (uint32_t)number };
	default:
		return (OTF2_AttributeValue){ .uint64 = number };
	}
}
