/* An event's categories become `cat`, and its annotations `args`, as in Chrome's JSON. */
#include <math.h>

#include "base/json.h"
#include "base/quote.h"
#include "base/scan.h"
#include "format/perfetto/events.h"

#define MOST_NESTING 100 /* what lies deeper is null */

enum { /* DebugAnnotation.NestedValue */
	NESTED_TYPE = 1,
	NESTED_KEYS,
	NESTED_DICT_VALUES,
	NESTED_ARRAY_VALUES,
	NESTED_INT,
	NESTED_DOUBLE,
	NESTED_BOOL,
	NESTED_STRING,
};
enum {
	NESTED_DICT = 1,
	NESTED_ARRAY
};
enum {
	TASK_POSTED_FROM_IID = 1
};
enum {
	LOG_LOCATION_IID = 1,
	LOG_BODY_IID
};

typedef struct prof_perfetto_trace trace_type;

static void put_double(struct prof_buf *json, double value)
{
	if (isfinite(value))
		prof_buf_put_double(json, value);
	else
		prof_buf_puts(json, isnan(value) ? "\"NaN\""
				    : value < 0	 ? "\"-Infinity\""
						 : "\"Infinity\"");
}

/* Closes a container whose every member is followed by a comma. */
static void close_with(struct prof_buf *json, char bracket)
{
	json->len -= json->len && json->data[json->len - 1] == ',';
	prof_buf_putc(json, bracket);
}

static void put_key(struct prof_buf *json, struct prof_text key)
{
	prof_quote_json(json, key);
	prof_buf_putc(json, ':');
}

static bool next_of(struct prof_text *rest, uint32_t number, struct prof_text *bytes)
{
	struct prof_wire_field field;
	while (prof_wire_take(rest, &field) == PROF_WIRE_FIELD) {
		*bytes = field.bytes;
		if (field.number == number)
			return true;
	}
	return false;
}

static void put_nested(struct prof_buf *json, struct prof_text message, unsigned depth)
{
	struct prof_wire_field fields[NESTED_STRING + 1];
	prof_wire_index(depth < MOST_NESTING ? message : PROF_TEXT(""), fields,
			PROF_COUNT_OF(fields));
	uint64_t type = fields[NESTED_TYPE].value;
	if (type == NESTED_DICT || type == NESTED_ARRAY) {
		bool is_dict = type == NESTED_DICT;
		prof_buf_putc(json, is_dict ? '{' : '[');
		for (struct prof_text keys = message, key, value;
		     next_of(&message, is_dict ? NESTED_DICT_VALUES : NESTED_ARRAY_VALUES,
			     &value);) {
			if (is_dict)
				put_key(json,
					next_of(&keys, NESTED_KEYS, &key) ? key : PROF_TEXT(""));
			put_nested(json, value, depth + 1);
			prof_buf_putc(json, ',');
		}
		close_with(json, is_dict ? '}' : ']');
	} else if (fields[NESTED_STRING].number) {
		prof_quote_json(json, fields[NESTED_STRING].bytes);
	} else if (fields[NESTED_INT].number) {
		prof_buf_put_int(json, (int64_t)fields[NESTED_INT].value);
	} else if (fields[NESTED_DOUBLE].number) {
		put_double(json, prof_wire_double(fields[NESTED_DOUBLE].value));
	} else {
		prof_buf_puts(json, !fields[NESTED_BOOL].number ? "null"
				    : fields[NESTED_BOOL].value ? "true"
								: "false");
	}
}

struct annotation {
	struct prof_text name;
	struct prof_wire_field value; /* the first member, of a container */
	struct prof_text from_value;
};

static inline struct annotation split(const trace_type *trace, struct prof_text rest)
{
	struct annotation annotation = { .name = PROF_TEXT("") };
	struct prof_wire_field field;
	for (struct prof_text before = rest; prof_wire_take(&rest, &field) == PROF_WIRE_FIELD;
	     before = rest) {
		if (field.number == ANNOTATION_NAME_IID) {
			annotation.name = prof_perfetto_text(trace->sequence,
							     TABLE_ANNOTATION_NAMES, field.value);
		} else if (field.number == ANNOTATION_NAME) {
			annotation.name = field.bytes;
		} else if (!annotation.value.number) {
			annotation.value = field;
			annotation.from_value = before;
		}
		if (annotation.name.len && annotation.value.number)
			break;
	}
	return annotation;
}

static void put_value(trace_type *trace, const struct annotation *annotation, unsigned depth);

static void put_container(trace_type *trace, const struct annotation *container, unsigned depth)
{
	bool is_dict = container->value.number == ANNOTATION_DICT_ENTRIES;
	prof_buf_putc(&trace->json, is_dict ? '{' : '[');
	for (struct prof_text rest = container->from_value, bytes;
	     next_of(&rest, container->value.number, &bytes);) {
		struct annotation member = split(trace, bytes);
		if (is_dict)
			put_key(&trace->json, member.name);
		put_value(trace, &member, depth + 1);
		prof_buf_putc(&trace->json, ',');
	}
	close_with(&trace->json, is_dict ? '}' : ']');
}

static void put_value(trace_type *trace, const struct annotation *annotation, unsigned depth)
{
	struct prof_buf *json = &trace->json;
	const struct prof_wire_field *value = &annotation->value;
	switch (depth < MOST_NESTING ? value->number : 0) {
	case ANNOTATION_BOOL:
		prof_buf_put_text(json, value->value ? PROF_TEXT("true") : PROF_TEXT("false"));
		break;
	case ANNOTATION_UINT:
		prof_buf_put_uint(json, value->value);
		break;
	case ANNOTATION_INT:
		prof_buf_put_int(json, (int64_t)value->value);
		break;
	case ANNOTATION_DOUBLE:
		put_double(json, prof_wire_double(value->value));
		break;
	case ANNOTATION_POINTER:
		prof_buf_puts(json, "\"0x");
		prof_buf_put_hex(json, value->value);
		prof_buf_putc(json, '"');
		break;
	case ANNOTATION_STRING:
		prof_quote_json(json, value->bytes);
		break;
	case ANNOTATION_STRING_IID:
		prof_quote_json(json, prof_perfetto_text(trace->sequence, TABLE_ANNOTATION_STRINGS,
							 value->value));
		break;
	case ANNOTATION_JSON:
		(prof_json_is_valid(value->bytes) ? prof_json_compact
						  : prof_quote_json)(json, value->bytes);
		break;
	case ANNOTATION_NESTED:
		put_nested(json, value->bytes, depth);
		break;
	case ANNOTATION_DICT_ENTRIES:
	case ANNOTATION_ARRAY_VALUES:
		put_container(trace, annotation, depth);
		break;
	default:
		prof_buf_puts(json, "null");
	}
}

struct prof_text prof_perfetto_annotation(trace_type *trace, struct prof_text message)
{
	struct annotation annotation = split(trace, message);
	trace->json.len = 0;
	put_value(trace, &annotation, 0);
	return annotation.name;
}

static void put_text_member(struct prof_buf *json, const char *spelled_key, struct prof_text text)
{
	if (!text.len)
		return;
	prof_buf_puts(json, spelled_key);
	prof_quote_json(json, text);
	prof_buf_putc(json, ',');
}

/* Where a task was posted, or a message logged. */
static void put_location(trace_type *trace, uint64_t iid)
{
	struct prof_perfetto_entry *entry =
		prof_perfetto_entry(trace->sequence, TABLE_SOURCE_LOCATIONS, iid);
	struct prof_buf *json = &trace->json;
	if (!entry || entry->made) {
		prof_buf_puts(json, entry ? entry->made : "");
		return;
	}
	struct prof_wire_field fields[LOCATION_LINE + 1];
	size_t start = json->len;
	prof_wire_index(entry->bytes, fields, PROF_COUNT_OF(fields));
	put_text_member(json, "\"src_file\":", fields[LOCATION_FILE].bytes);
	put_text_member(json, "\"src_func\":", fields[LOCATION_FUNCTION].bytes);
	if (fields[LOCATION_LINE].value)
		prof_buf_printf(json, "\"src_line\":%ju,", (uintmax_t)fields[LOCATION_LINE].value);
	entry->made = prof_arena_copy(&trace->sequence->arena,
				      (struct prof_text){ prof_buf_text(json).data + start,
							  json->len - start })
			      .data;
}

static void put_members(trace_type *trace, const struct prof_perfetto_field *field)
{
	struct prof_buf *json = &trace->json;
	struct prof_text bytes = prof_perfetto_bytes(field);
	struct prof_wire_field fields[LOG_BODY_IID + 1];
	struct annotation annotation;
	switch (field->number ^ IN_EVENT) {
	case EVENT_ANNOTATIONS:
		annotation = split(trace, bytes);
		put_key(json, annotation.name);
		put_value(trace, &annotation, 0);
		prof_buf_putc(json, ',');
		break;
	case EVENT_TASK_EXECUTION:
		prof_wire_index(bytes, fields, PROF_COUNT_OF(fields));
		put_location(trace, fields[TASK_POSTED_FROM_IID].value);
		break;
	case EVENT_LOG_MESSAGE:
		prof_wire_index(bytes, fields, PROF_COUNT_OF(fields));
		put_text_member(json, "\"message\":",
				prof_perfetto_text(trace->sequence, TABLE_LOG_BODIES,
						   fields[LOG_BODY_IID].value));
		put_location(trace, fields[LOG_LOCATION_IID].value);
		break;
	case EVENT_CORRELATION_ID:
		prof_buf_printf(json, "\"correlation_id\":%ju,", (uintmax_t)field->value);
		break;
	case EVENT_CORRELATION_TEXT_IID:
		bytes = prof_perfetto_text(trace->sequence, TABLE_CORRELATION_TEXTS, field->value);
		/* fall through */
	case EVENT_CORRELATION_TEXT:
		put_text_member(json, "\"correlation_id\":", bytes);
		break;
	default:
		break;
	}
}

static inline void add_category(struct prof_buf *attrs, size_t start, const struct prof_name *name)
{
	if (!name)
		return;
	char *to = prof_buf_reserve(attrs, sizeof ";cat=" + name->escaped.len);
	if (!to)
		return;
	to = attrs->len > start ? stpcpy(to, ",")
	     : start		? stpcpy(to, ";cat=")
				: stpcpy(to, "cat=");
	attrs->len = (size_t)(prof_padded_copy(to, name->escaped) - attrs->data);
}

static void add_further_categories(trace_type *trace, size_t start,
				   struct prof_perfetto_field field)
{
	if (field.number == (IN_EVENT | EVENT_CATEGORIES))
		add_category(&trace->attrs, start, prof_name_or_null(prof_perfetto_bytes(&field)));
	else if (field.number == (IN_EVENT | EVENT_CATEGORY_IIDS))
		for (uint64_t iid; prof_perfetto_next_number(&field, PROF_WIRE_VARINT, &iid);)
			add_category(&trace->attrs, start,
				     prof_perfetto_name(trace->sequence, TABLE_CATEGORIES, iid));
}

void prof_perfetto_add_attrs(trace_type *trace, bool with_categories)
{
	size_t start = trace->attrs.len;
	if (with_categories && trace->packet->category_iid)
		add_category(&trace->attrs, start,
			     prof_perfetto_name(trace->sequence, TABLE_CATEGORIES,
						trace->packet->category_iid));
	if (trace->fields == trace->fields_end)
		return;
	struct prof_buf *json = &trace->json;
	json->len = 0;
	prof_buf_putc(json, '{');
	for (const struct prof_perfetto_field *field = trace->fields; field < trace->fields_end;
	     field++) {
		if (with_categories)
			add_further_categories(trace, start, *field);
		put_members(trace, field);
	}
	if (json->len <= 1)
		return;
	close_with(json, '}');
	prof_buf_put_text(&trace->attrs,
			  trace->attrs.len ? PROF_TEXT(";args:=") : PROF_TEXT("args:="));
	prof_escape(&trace->attrs, prof_buf_text(json), PROF_ESCAPE_SEMICOLON);
	if (with_categories)
		prof_attrs_restore_collective(&trace->attrs, prof_buf_text(json));
}

/* Of the fields that give attrs, and of what their ids mean. */
static uint64_t hash_fields(const trace_type *trace)
{
	uint64_t hash = 0;
	for (const struct prof_perfetto_field *field = trace->fields; field < trace->fields_end;
	     field++)
		if (prof_perfetto_gives_attrs(field->number ^ IN_EVENT))
			hash = prof_hash_int(hash + field->number) +
			       (field->type == PROF_WIRE_BYTES
					? prof_hash(field->data, field->value)
					: prof_hash_int(field->value));
	const struct prof_perfetto_sequence *sequence = trace->sequence;
	hash = prof_hash_int(hash) + prof_map_pair(sequence->id, sequence->generation);
	return prof_hash_int(prof_hash_int(hash) + trace->packet->category_iid);
}

void prof_perfetto_add_repeatable_attrs(trace_type *trace)
{
	if (!trace->packet->category_iid && trace->fields == trace->fields_end)
		return;
	uint64_t hash = hash_fields(trace);
	if (prof_perfetto_recall_attrs(&trace->repeats, hash, &trace->attrs))
		return;
	size_t start = trace->attrs.len;
	prof_perfetto_add_attrs(trace, true);
	struct prof_text all = prof_buf_text(&trace->attrs);
	struct prof_text own = prof_text_between(all.data + start, all.data + all.len);
	prof_text_skip(&own, ";");
	prof_perfetto_offer_attrs(&trace->repeats, hash, own);
}
