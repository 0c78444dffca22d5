#include "format/otf2/values.h"

#include <inttypes.h>
#include <math.h>

#include "format/otf2/words.h"
#include "trace/flow.h"

#define NAN_PREFIX "nan:" /* and the bits, in hexadecimal */

static uint64_t parse_real(const char *digits, char **end, enum prof_otf2_type type)
{
	if (type == PROF_OTF2_FLOAT)
		return (OTF2_AttributeValue){ .float32 = strtof(digits, end) }.uint32;
	return prof_otf2_double_bits(strtod(digits, end));
}

static bool put_real(struct prof_buf *to, enum prof_otf2_type type, uint64_t bits)
{
	bool is_float = type == PROF_OTF2_FLOAT;
	double value =
		is_float ? prof_otf2_number_value(type, bits).float32 : prof_otf2_double(bits);
	if (isnan(value)) {
		prof_buf_printf(to, NAN_PREFIX "%" PRIx64, bits);
		return false;
	}
	char digits[PROF_NUMBER_ROOM];
	snprintf(digits, sizeof digits, "%.*g", is_float ? 6 : 15, value);
	if (parse_real(digits, NULL, type) != bits)
		snprintf(digits, sizeof digits, "%.*g", is_float ? 9 : 17, value);
	prof_buf_puts(to, digits);
	return isfinite(value);
}

bool prof_otf2_put_number(struct prof_buf *to, enum prof_otf2_type type, uint64_t number)
{
	if (prof_otf2_types[type].form == PROF_OTF2_IS_REAL)
		return put_real(to, type, number);
	if (prof_otf2_types[type].form == PROF_OTF2_IS_SIGNED)
		prof_buf_put_int(to, (int64_t)number);
	else
		prof_buf_put_uint(to, number);
	return true;
}

bool prof_otf2_parse_number(struct prof_text text, enum prof_otf2_type type, uint64_t *number)
{
	enum prof_otf2_form form = prof_otf2_types[type].form;
	uint64_t most = prof_otf2_undefined(type);
	if (form == PROF_OTF2_IS_SIGNED) {
		int64_t value = 0;
		bool parsed = prof_parse_int(text, &value);
		*number = (uint64_t)value;
		return parsed && (value < 0 ? ~*number : *number) <= most / 2;
	}
	if (form != PROF_OTF2_IS_REAL)
		return prof_parse_uint(text, number) && *number <= most;
	if (prof_text_skip(&text, NAN_PREFIX))
		return prof_parse_hex(text, number) && *number <= most;
	char digits[64], *end;
	if (!text.len || text.len >= sizeof digits)
		return false;
	memcpy(digits, text.data, text.len);
	digits[text.len] = '\0';
	*number = parse_real(digits, &end, type);
	return end == digits + text.len;
}

/* What `null` stands for, in the types that have it. */
static bool null_of(enum prof_otf2_type type, uint64_t *number)
{
	*number = type == PROF_OTF2_STATUS ? (uint64_t)OTF2_UNDEFINED_INT64
					   : prof_otf2_undefined(type);
	return prof_otf2_is_reference(type) || type == PROF_OTF2_RANK || type == PROF_OTF2_STATUS;
}

/* Takes what follows the last # off *text. Its data is NULL if there is none. */
static struct prof_text cut_suffix(struct prof_text *text)
{
	const char *end = text->data + text->len;
	const char *mark = text->len ? memrchr(text->data, '#', text->len) : NULL;
	if (!mark)
		return (struct prof_text){ 0 };
	*text = prof_text_between(text->data, mark);
	return prof_text_between(mark + 1, end);
}

static bool cut_id(struct prof_text *label, uint64_t *id)
{
	struct prof_text digits = cut_suffix(label);
	return digits.data && prof_parse_uint(digits, id);
}

static bool label_has_id(const struct prof_otf2_def *def)
{
	struct prof_text name = def->name;
	uint64_t id;
	return def->needs_id || cut_id(&name, &id);
}

static void put_id(struct prof_buf *to, const struct prof_otf2_def *def)
{
	if (label_has_id(def)) {
		prof_buf_putc(to, '#');
		prof_buf_put_uint(to, prof_otf2_id(def));
	}
}

void prof_otf2_attrs_free(struct prof_otf2_attrs *attrs)
{
	prof_buf_free(&attrs->text);
	prof_buf_free(&attrs->key);
	prof_buf_free(&attrs->value);
}

static struct prof_buf *start_key(struct prof_otf2_attrs *attrs)
{
	attrs->key.len = 0;
	if (attrs->prefix)
		prof_buf_puts(&attrs->key, attrs->prefix);
	return &attrs->key;
}

static void end_attr(struct prof_otf2_attrs *attrs, bool is_json)
{
	(is_json ? prof_attrs_add_json : prof_attrs_add_text)(
		&attrs->text, prof_buf_text(&attrs->key), prof_buf_text(&attrs->value));
	attrs->value.len = 0;
}

/* True if what it puts is JSON. */
static bool spell(const struct prof_otf2_defs *defs, struct prof_buf *to, enum prof_otf2_type type,
		  uint64_t number)
{
	enum prof_otf2_form form = prof_otf2_types[type].form;
	uint64_t null;
	struct prof_num time;
	if (null_of(type, &null) && number == null) {
		prof_buf_puts(to, "null");
		return true;
	}
	if (form == PROF_OTF2_IS_CHOICE || form == PROF_OTF2_IS_FLAGS) {
		prof_otf2_put_words(to, type, number);
		return false;
	}
	if (form == PROF_OTF2_IS_TICK) {
		bool fits = prof_otf2_time_of(&defs->clock, number, &time);
		if (fits)
			prof_buf_put_num(to, time);
		else
			prof_buf_printf(to, "#%" PRIu64, number);
		return fits;
	}
	const struct prof_otf2_def *def =
		form == PROF_OTF2_IS_REFERENCE ? prof_otf2_find(defs, type, number) : NULL;
	if (!def || (!def->name.len && type != PROF_OTF2_STRING))
		return prof_otf2_put_number(to, type, number);
	prof_buf_put_text(to, def->name);
	put_id(to, def);
	return false;
}

void prof_otf2_put_value(struct prof_otf2_attrs *attrs, struct prof_text key,
			 enum prof_otf2_type type, uint64_t number)
{
	prof_buf_put_text(start_key(attrs), key);
	end_attr(attrs, spell(attrs->defs, &attrs->value, type, number));
}

void prof_otf2_put_text(struct prof_otf2_attrs *attrs, struct prof_text key)
{
	prof_buf_put_text(start_key(attrs), key);
	end_attr(attrs, false);
}

static bool has_reserved_start(struct prof_text name)
{
	return prof_text_starts(name, "end.");
}

void prof_otf2_put_attributes(struct prof_otf2_attrs *attrs, const struct prof_otf2_event *event)
{
	for (uint32_t i = 0; i < event->attribute_count; i++) {
		const struct prof_otf2_attribute *attribute = &event->attributes[i];
		const struct prof_otf2_def *def =
			prof_otf2_find(attrs->defs, PROF_OTF2_ATTRIBUTE, attribute->id);
		struct prof_buf *key = start_key(attrs);
		if (!has_reserved_start(def->name))
			prof_buf_put_text(key, def->name);
		put_id(key, def);
		if (attribute->type != PROF_OTF2_FIELD(def, Attribute, type))
			prof_buf_printf(key, "#%s", prof_otf2_types[attribute->type].name);
		end_attr(attrs,
			 spell(attrs->defs, &attrs->value, attribute->type, attribute->number));
	}
}

static bool is_reserved(struct prof_text name)
{
	static const char *const ours[] = { "", "peer", "scope", "raw", "graph", "calls" };
	for (size_t i = 0; i < PROF_COUNT_OF(ours); i++)
		if (prof_text_is(name, ours[i]))
			return true;
	for (unsigned kind = 0; kind < PROF_OTF2_EVENT_COUNT; kind++)
		for (unsigned i = 0; i < prof_otf2_kinds[kind].field_count; i++)
			if (prof_text_equal(name, prof_otf2_kinds[kind].fields[i].key))
				return true;
	return prof_is_flow_key(name) || has_reserved_start(name) ||
	       memchr(name.data, '#', name.len);
}

void prof_otf2_reserve_keys(struct prof_otf2_defs *defs)
{
	const struct prof_otf2_space *attributes = &defs->spaces[PROF_OTF2_ATTRIBUTE];
	for (uint32_t i = 0; i < attributes->count; i++)
		attributes->defs[i]->needs_id |= is_reserved(attributes->defs[i]->name);
}

enum prof_otf2_type prof_otf2_type_named(struct prof_text name)
{
	enum prof_otf2_type type = PROF_OTF2_LAST_VALUE_TYPE;
	while (type && !prof_text_is(name, prof_otf2_types[type].name))
		type--;
	return type;
}

bool prof_otf2_parse_key(const struct prof_otf2_defs *defs, struct prof_text key,
			 struct prof_otf2_attribute *attribute)
{
	struct prof_text rest = key, suffix = cut_suffix(&rest);
	uint64_t id, type = suffix.data ? prof_otf2_type_named(suffix) : PROF_OTF2_NONE;
	if (type)
		key = rest;
	rest = key;
	bool has_id = cut_id(&rest, &id);
	const struct prof_otf2_def *def =
		has_id ? prof_otf2_find(defs, PROF_OTF2_ATTRIBUTE, id)
		       : prof_otf2_find_named(defs, PROF_OTF2_ATTRIBUTE, key);
	if (!def || def->needs_id != has_id)
		return false;
	if (!type)
		type = PROF_OTF2_FIELD(def, Attribute, type);
	*attribute = (struct prof_otf2_attribute){ (uint32_t)prof_otf2_id(def), type, 0 };
	return type && type <= PROF_OTF2_LAST_VALUE_TYPE;
}

static bool parse_label(struct prof_otf2_defs *defs, struct prof_text label,
			enum prof_otf2_type type, uint64_t *id)
{
	struct prof_text name = label;
	const struct prof_otf2_def *def =
		cut_id(&name, id) ? prof_otf2_find(defs, type, *id) : NULL;
	if (def && label_has_id(def) && prof_text_equal(def->name, name))
		return true;
	if (type == PROF_OTF2_STRING) {
		*id = prof_otf2_define_string(defs, label);
		return true;
	}
	def = prof_otf2_find_named(defs, type, label);
	*id = def ? prof_otf2_id(def) : 0;
	return def && !def->needs_id;
}

static bool parse(struct prof_otf2_defs *defs, struct prof_text text, bool is_json,
		  enum prof_otf2_type type, uint64_t *number)
{
	struct prof_num time;
	if (is_json && prof_text_is(text, "null"))
		return null_of(type, number);
	switch (prof_otf2_types[type].form) {
	case PROF_OTF2_IS_CHOICE:
	case PROF_OTF2_IS_FLAGS:
		return prof_otf2_parse_words(text, type, number) &&
		       *number <= prof_otf2_undefined(type);
	case PROF_OTF2_IS_TICK:
		if (prof_text_skip(&text, "#"))
			return prof_parse_uint(text, number);
		return prof_num_parse(text, 0, &time) == PROF_PARSE_PLAIN &&
		       prof_otf2_tick_of(&defs->clock, time, number);
	case PROF_OTF2_IS_REFERENCE:
		if (!is_json || type == PROF_OTF2_STRING)
			return parse_label(defs, text, type, number);
		return prof_parse_uint(text, number) && prof_otf2_find(defs, type, *number);
	default:
		return prof_otf2_parse_number(text, type, number);
	}
}

int prof_otf2_parse_value(struct prof_otf2_defs *defs, const struct prof_attr *attr,
			  enum prof_otf2_type type, uint64_t *number, struct prof_buf *scratch,
			  struct prof_error *err)
{
	if (parse(defs, prof_unescape(attr->value, scratch), attr->is_json, type, number))
		return 0;
	return prof_fail(err, "%.*s: %s %s", PROF_QUOTE(attr->whole),
			 prof_otf2_is_reference(type) ? "does not name one defined" : "not a valid",
			 prof_otf2_types[type].name);
}
