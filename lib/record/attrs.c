#include "record/attrs.h"

/* A plus sign first would make a metric of it, and a colon last would make the value JSON. Nor
 * may a profile's own key pass for ours. */
static void put_key(struct prof_buf *attrs, struct prof_text key, const char *sign)
{
	prof_buf_put(attrs, ";", attrs->len > 0);
	if (prof_text_starts(key, "+") || prof_text_is(key, PROF_INPUT_KEY)) {
		prof_escape_byte(attrs, (unsigned char)*key.data++);
		key.len--;
	}
	bool ends_in_colon = prof_text_ends(key, ":");
	key.len -= ends_in_colon;
	prof_escape(attrs, key, PROF_ESCAPE_SEMICOLON | PROF_ESCAPE_EQUALS);
	if (ends_in_colon)
		prof_escape_byte(attrs, ':');
	prof_buf_puts(attrs, sign);
}

void prof_attrs_add_text(struct prof_buf *attrs, struct prof_text key, struct prof_text text)
{
	put_key(attrs, key, "=");
	prof_escape(attrs, text, PROF_ESCAPE_SEMICOLON);
}

void prof_attrs_add_json(struct prof_buf *attrs, struct prof_text key, struct prof_text json)
{
	put_key(attrs, key, ":=");
	prof_escape(attrs, json, PROF_ESCAPE_SEMICOLON);
}

void prof_attrs_add_int(struct prof_buf *attrs, struct prof_text key, int64_t value)
{
	prof_attrs_add_num(attrs, key, prof_num_of(value));
}

void prof_attrs_add_uint(struct prof_buf *attrs, struct prof_text key, uint64_t value)
{
	put_key(attrs, key, ":=");
	prof_buf_put_uint(attrs, value);
}

void prof_attrs_add_num(struct prof_buf *attrs, struct prof_text key, struct prof_num value)
{
	put_key(attrs, key, ":=");
	prof_buf_put_num(attrs, value);
}

void prof_attrs_append(struct prof_buf *attrs, struct prof_text more)
{
	prof_buf_put(attrs, ";", attrs->len && more.len);
	prof_buf_put_text(attrs, more);
}

bool prof_attrs_next(struct prof_text *rest, struct prof_attr *attr)
{
	do {
		if (!rest->len)
			return false;
		attr->whole = prof_text_cut(rest, ';');
	} while (!attr->whole.len);
	attr->value = attr->whole;
	attr->key = prof_text_cut(&attr->value, '=');
	attr->is_json = attr->value.data && prof_text_ends(attr->key, ":");
	attr->key.len -= attr->is_json;
	if (!attr->value.data)
		attr->value = PROF_TEXT("");
	return true;
}

bool prof_attrs_find(struct prof_text attrs, const char *key, struct prof_attr *attr)
{
	struct prof_buf scratch = { 0 };
	struct prof_text wanted = prof_text_of(key);
	bool found = false;
	while (!found && prof_attrs_next(&attrs, attr))
		found = attr->key.len >= wanted.len &&
			prof_text_equal(prof_unescape(attr->key, &scratch), wanted);
	prof_buf_free(&scratch);
	return found;
}

struct prof_text prof_attrs_text(struct prof_text attrs, const char *key, struct prof_buf *scratch)
{
	struct prof_attr attr;
	if (!prof_attrs_find(attrs, key, &attr))
		return (struct prof_text){ NULL, 0 };
	return prof_unescape(attr.value, scratch);
}

bool prof_attrs_uint(struct prof_text attrs, const char *key, uint64_t *value)
{
	struct prof_attr attr;
	if (!prof_attrs_find(attrs, key, &attr))
		return false;
	return (prof_text_starts(attr.value, "0x") ? prof_parse_hex : prof_parse_uint)(attr.value,
										       value);
}

bool prof_attrs_int(struct prof_text attrs, const char *key, int64_t *value)
{
	struct prof_attr attr;
	return prof_attrs_find(attrs, key, &attr) && prof_parse_int(attr.value, value);
}
