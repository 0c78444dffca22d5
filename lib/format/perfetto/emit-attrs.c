#include "format/perfetto/emit-attrs.h"

#include "base/find.h"
#include "base/json-scan.h"
#include "base/json.h"
#include "trace/flow.h"

#define END_PREFIX "end."

static void put_text(struct prof_pftrace_attrs *attrs, struct prof_text text)
{
	put_uint(&attrs->fields, ANNOTATION_STRING_IID,
		 prof_pftrace_intern(attrs->packets, PROF_PFTRACE_VALUES, text));
}

static void put_number(struct prof_pftrace_attrs *attrs, struct prof_text json)
{
	int64_t whole;
	uint64_t large;
	if (prof_parse_int(json, &whole)) {
		put_uint(&attrs->fields, ANNOTATION_INT, (uint64_t)whole);
	} else if (prof_parse_uint(json, &large)) {
		put_uint(&attrs->fields, ANNOTATION_UINT, large);
	} else {
		attrs->inner_value.len = 0;
		prof_buf_put_text(&attrs->inner_value, json);
		put_double(&attrs->fields, ANNOTATION_DOUBLE,
			   strtod(prof_buf_string(&attrs->inner_value), NULL));
	}
}

/* For one valid value. Perfetto takes arrays and objects apart by itself. */
static void put_json(struct prof_pftrace_attrs *attrs, struct prof_text json)
{
	switch (*json.data) {
	case '"':
		put_text(attrs, prof_json_unquote(json, &attrs->inner_value));
		break;
	case 't':
	case 'f':
		put_uint(&attrs->fields, ANNOTATION_BOOL, *json.data == 't');
		break;
	case 'n':
	case '[':
	case '{':
		prof_wire_put_bytes(&attrs->fields, ANNOTATION_JSON, json);
		break;
	default:
		put_number(attrs, json);
	}
}

static void annotate(struct prof_pftrace_attrs *attrs, struct prof_text key, struct prof_text value,
		     bool is_json)
{
	size_t annotation = open_message(&attrs->fields, EVENT_ANNOTATIONS);
	put_uint(&attrs->fields, ANNOTATION_NAME_IID,
		 prof_pftrace_intern(attrs->packets, PROF_PFTRACE_KEYS, key));
	(is_json ? put_json : put_text)(attrs, value);
	close_message(&attrs->fields, annotation);
}

/* For a valid object without white space around it. */
static void annotate_members(struct prof_pftrace_attrs *attrs, struct prof_text object)
{
	const char *end = object.data + object.len, *p = object.data;
	for (unsigned traits; *(p = prof_json_scan_space(p + 1, end)) == '"';) {
		traits = 0;
		struct prof_text key = prof_text_between(p, prof_json_scan_string(p, end, &traits));
		p = prof_json_scan_space(prof_json_scan_space(key.data + key.len, end) + 1, end);
		struct prof_text value =
			prof_text_between(p, prof_json_scan_value(p, end, 1, &traits));
		annotate(attrs, prof_json_unquote(key, &attrs->inner_key), value, true);
		if (*(p = prof_json_scan_space(value.data + value.len, end)) != ',')
			break;
	}
}

/* True if the event says it in another way, or if it says that the source had no such member. */
static bool is_left_out(const struct prof_attr *attr, struct prof_text all, unsigned manner)
{
	struct prof_text key = attr->key;
	return prof_text_is(key, "ph") || (attr->is_json && prof_text_is(attr->value, "null")) ||
	       (prof_is_flow_key(key) &&
		((manner & PROF_PFTRACE_WITHOUT_FLOW && prof_text_starts(key, "flow")) ||
		 prof_args_have_collective(all)));
}

static void put_attr(struct prof_pftrace_attrs *attrs, const struct prof_attr *attr,
		     unsigned manner)
{
	struct prof_text value = prof_unescape(attr->value, &attrs->value);
	bool is_json = attr->is_json && prof_json_is_valid(value);
	if (is_json)
		value = prof_text_trim(value);
	if (is_json && *value.data == '{' && prof_text_is(attr->key, "args"))
		annotate_members(attrs, value);
	else if (!is_json && !(manner & PROF_PFTRACE_UNCATEGORISED) &&
		 prof_text_is(attr->key, "cat"))
		put_uint(&attrs->fields, EVENT_CATEGORY_IIDS,
			 prof_pftrace_intern(attrs->packets, PROF_PFTRACE_CATEGORIES, value));
	else
		annotate(attrs, prof_unescape(attr->key, &attrs->key), value, is_json);
}

void prof_pftrace_render(struct prof_pftrace_attrs *attrs, const struct prof_record *rec,
			 unsigned manner)
{
	attrs->fields.len = 0;
	bool is_leave = rec->kind == PROF_LEAVE;
	if (is_leave && !prof_find_word(rec->attrs, END_PREFIX))
		return;
	/* An end with a category closes only a slice that has the same. */
	if (is_leave)
		manner |= PROF_PFTRACE_UNCATEGORISED;
	else if (rec->depth)
		put_uint(&attrs->fields, EVENT_NAME_IID,
			 prof_pftrace_intern(attrs->packets, PROF_PFTRACE_NAMES,
					     rec->stack[rec->depth - 1]->name->text));
	struct prof_text rest = rec->attrs;
	for (struct prof_attr attr; prof_attrs_next(&rest, &attr);)
		if ((!is_leave || prof_text_skip(&attr.key, END_PREFIX)) &&
		    !is_left_out(&attr, rec->attrs, manner))
			put_attr(attrs, &attr, manner);
}

void prof_pftrace_render_enter(struct prof_pftrace_attrs *attrs, const struct prof_record *enter)
{
	const struct prof_name *name = enter->stack[0]->name;
	struct prof_pftrace_kept *kept = &attrs->kept[name->id % PROF_COUNT_OF(attrs->kept)];
	struct prof_buf *fields = &attrs->fields;
	if (kept->name == name && kept->sequence == attrs->packets->sequence &&
	    prof_text_equal((struct prof_text){ kept->attrs, kept->attrs_len }, enter->attrs)) {
		fields->len = 0;
		prof_buf_put(fields, kept->fields, kept->fields_len);
		return;
	}
	prof_pftrace_render(attrs, enter, 0);
	if (enter->attrs.len > sizeof kept->attrs || fields->len > sizeof kept->fields ||
	    !fields->len)
		return;
	kept->name = name;
	kept->sequence = attrs->packets->sequence;
	kept->attrs_len = (uint8_t)enter->attrs.len;
	kept->fields_len = (uint8_t)fields->len;
	if (enter->attrs.len)
		memcpy(kept->attrs, enter->attrs.data, enter->attrs.len);
	memcpy(kept->fields, fields->data, fields->len);
}

void prof_pftrace_attrs_free(struct prof_pftrace_attrs *attrs)
{
	prof_buf_free(&attrs->fields);
	prof_buf_free(&attrs->key);
	prof_buf_free(&attrs->value);
	prof_buf_free(&attrs->inner_key);
	prof_buf_free(&attrs->inner_value);
}
