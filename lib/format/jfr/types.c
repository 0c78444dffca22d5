/* The metadata is a table of strings, and a tree like XML's whose names and attributes index it. */
#include "format/jfr/types.h"

#include <stdlib.h>

#define MAX_NESTING 32

struct reader {
	struct prof_jfr_types *types;
	struct prof_jfr_cursor *cursor;
	const struct prof_name **strings;
	size_t string_count;
};

struct element {
	const struct prof_name *tag, *name, *value;
	uint64_t id, class_id;
	bool is_key, is_array;
};

static const struct {
	const char *field;
	enum prof_jfr_role role;
} roles[] = {
	{ "startTime", JFR_START },
	{ "duration", JFR_DURATION },
	{ "samplingPeriod", JFR_DURATION },
	{ "eventThread", JFR_THREAD },
	{ "sampledThread", JFR_THREAD },
	{ "stackTrace", JFR_STACK },
	{ "state", JFR_STATE },
	{ "objectClass", JFR_CLASS },
	{ "monitorClass", JFR_CLASS },
	{ "parkedClass", JFR_CLASS },
	{ "tlabSize", JFR_WEIGHT },
	{ "weight", JFR_WEIGHT },
	{ "samples", JFR_WEIGHT },
	{ "lostSamples", JFR_WEIGHT },
	{ "allocationSize", JFR_SIZE },
	{ "size", JFR_SIZE },
	{ "amount", JFR_SIZE },
	{ "pid", JFR_PID },
	{ "name", JFR_NAME },
	{ "string", JFR_NAME },
	{ "description", JFR_NAME },
	{ "javaName", JFR_NAME },
	{ "value", JFR_VALUE },
	{ "osName", JFR_OS_NAME },
	{ "osThreadId", JFR_OS_ID },
	{ "javaThreadId", JFR_JAVA_ID },
	{ "virtual", JFR_VIRTUAL },
	{ "truncated", JFR_TRUNCATED },
	{ "frames", JFR_FRAMES },
	{ "method", JFR_METHOD },
	{ "lineNumber", JFR_LINE },
	{ "type", JFR_TYPE },
};

static const struct {
	const char *type;
	enum prof_jfr_shape shape;
} shapes[] = {
	{ "long", JFR_NUMBER }, { "int", JFR_NUMBER },	  { "short", JFR_NUMBER },
	{ "char", JFR_NUMBER }, { "byte", JFR_BYTE },	  { "boolean", JFR_BYTE },
	{ "float", JFR_FLOAT }, { "double", JFR_DOUBLE }, { "java.lang.String", JFR_STRING },
};

static const struct prof_name *take_string(struct reader *r)
{
	uint64_t index = prof_jfr_number(r->cursor);
	if (index < r->string_count)
		return r->strings[index];
	prof_jfr_fail(r->cursor);
	return prof_name(PROF_TEXT(""));
}

static struct element take_element(struct reader *r)
{
	struct element element = { .tag = take_string(r) };
	for (size_t count = prof_jfr_count(r->cursor); count--;) {
		struct prof_text key = take_string(r)->text;
		const struct prof_name *value = take_string(r);
		if (prof_text_is(key, "name"))
			element.name = value;
		else if (prof_text_is(key, "value"))
			element.value = value;
		else if (prof_text_is(key, "id"))
			prof_parse_uint(value->text, &element.id);
		else if (prof_text_is(key, "class"))
			prof_parse_uint(value->text, &element.class_id);
		element.is_key |=
			prof_text_is(key, "constantPool") && prof_text_is(value->text, "true");
		element.is_array |=
			prof_text_is(key, "dimension") && prof_text_is(value->text, "1");
	}
	return element;
}

static bool add_type(struct prof_jfr_types *types, const struct element *element)
{
	if (!element->name || !PROF_GROW(types->types, types->capacity, types->count + 1))
		return false;
	struct prof_jfr_type *type = &types->types[types->count++];
	type->name = element->name;
	type->first_field = types->field_count;
	type->shape = JFR_STRUCT;
	for (size_t i = 0; i < PROF_COUNT_OF(shapes); i++)
		if (prof_text_is(type->name->text, shapes[i].type))
			type->shape = shapes[i].shape;
	return prof_map_put(&types->by_id, element->id, types->count);
}

static bool add_field(struct prof_jfr_types *types, const struct element *element)
{
	if (!types->count ||
	    !PROF_GROW(types->fields, types->field_capacity, types->field_count + 1))
		return false;
	struct prof_jfr_field *field = &types->fields[types->field_count++];
	types->types[types->count - 1].field_count++;
	field->type_id = element->class_id;
	field->is_key = element->is_key;
	field->is_array = element->is_array;
	for (size_t i = 0; i < PROF_COUNT_OF(roles); i++)
		if (prof_text_is(prof_name_text(element->name), roles[i].field))
			field->role = roles[i].role;
	return true;
}

static void note_unit(struct prof_jfr_field *field, struct prof_text annotation)
{
	static const char *const units[] = { "NANOSECONDS", "MICROSECONDS", "MILLISECONDS",
					     "SECONDS" };
	int64_t nanoseconds = 1;
	for (size_t i = 0; i < PROF_COUNT_OF(units); i++, nanoseconds *= 1000)
		if (prof_text_is(annotation, units[i]))
			field->nanoseconds = nanoseconds;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void read_element(struct reader *r, bool is_in_field, unsigned depth)
{
	struct element element = take_element(r);
	bool is_field = prof_text_is(element.tag->text, "field");
	if (depth == MAX_NESTING || (is_field && !add_field(r->types, &element)) ||
	    (prof_text_is(element.tag->text, "class") && !add_type(r->types, &element)))
		prof_jfr_fail(r->cursor);
	else if (is_in_field)
		note_unit(&r->types->fields[r->types->field_count - 1],
			  prof_name_text(element.value));
	for (size_t count = prof_jfr_count(r->cursor); count-- && !r->cursor->failed;)
		read_element(r, is_field, depth + 1);
}

static bool link_fields(struct prof_jfr_types *types, struct prof_jfr_type *type)
{
	type->has_only_numbers = type->shape == JFR_STRUCT;
	for (size_t i = 0; i < type->field_count; i++) {
		struct prof_jfr_field *field = &types->fields[type->first_field + i];
		if (!(field->type = prof_jfr_type(types, field->type_id)))
			return false;
		field->shape = field->is_key ? JFR_NUMBER : field->type->shape;
		/* Every value must take a byte, or a short file could take for ever. */
		if (field->shape == JFR_STRUCT && !field->type->field_count)
			return false;
		type->has_only_numbers &= field->shape == JFR_NUMBER && !field->is_array;
		type->fields = field - i;
		type->by_role[field->role] = field;
	}
	return true;
}

void prof_jfr_types_read(struct prof_jfr_types *types, struct prof_jfr_cursor *cursor)
{
	struct reader r = { .types = types, .cursor = cursor };
	struct prof_buf text = { 0 };
	prof_jfr_skip_numbers(cursor, 3); /* start, duration, id */
	size_t count = prof_jfr_count(cursor), capacity = 0;
	while (r.string_count < count && !cursor->failed &&
	       PROF_GROW(r.strings, capacity, r.string_count + 1)) {
		prof_jfr_string(cursor, &text, &(uint64_t){ 0 });
		r.strings[r.string_count++] = prof_name(prof_buf_text(&text));
	}
	read_element(&r, false, 0);
	for (size_t i = 0; i < types->count; i++)
		if (!link_fields(types, &types->types[i]))
			prof_jfr_fail(cursor);
	prof_buf_free(&text);
	free(r.strings);
}

void prof_jfr_types_free(struct prof_jfr_types *types)
{
	for (size_t i = 0; i < types->count; i++)
		prof_map_free(&types->types[i].pool);
	free(types->types);
	free(types->fields);
	prof_map_free(&types->by_id);
}
