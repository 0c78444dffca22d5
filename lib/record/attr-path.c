#include "record/attr-path.h"

#include "base/json.h"

#define DEEPEST_PATH 16
#define DEEPEST_LISTED 3

/* 1 if the step is the whole path, 2 if it is its start, which is then taken off; else 0. */
static int take_step(struct prof_text *path, struct prof_text step)
{
	if (step.len > path->len || (step.len && memcmp(path->data, step.data, step.len) != 0))
		return 0;
	if (step.len == path->len)
		return 1;
	if (path->data[step.len] != '.')
		return 0;
	*path = prof_text_between(path->data + step.len + 1, path->data + path->len);
	return 2;
}

/* Where a member stands in its JSON. */
struct place {
	struct prof_text value;
	const char *start; /* after the value before it, or after the bracket */
};

/* An array's elements are named by their places. */
static bool next_child(struct prof_json *json, int type, uint64_t index, char *digits,
		       struct prof_text *name, struct prof_text *value)
{
	struct prof_error ignored = { 0 };
	if (type == PROF_JSON_ARRAY)
		*name = prof_text_between(digits, prof_format_uint(digits, index));
	return (type == PROF_JSON_ARRAY ? prof_json_element(json, &ignored)
					: prof_json_member(json, name, &ignored)) > 0 &&
	       prof_json_raw(json, value, &ignored) == 0;
}

/* The container's type, or -1 if the text is none. Close it either way. */
static int open_container(struct prof_json *json, struct prof_text text)
{
	struct prof_error ignored = { 0 };
	prof_json_open_text(json, text, 0);
	int type = prof_json_peek(json, &ignored);
	if (type == PROF_JSON_OBJECT ? prof_json_object(json, &ignored) == 0
				     : type == PROF_JSON_ARRAY && !prof_json_array(json, &ignored))
		return type;
	return -1;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_PATH levels */
static bool find_member(struct prof_text text, struct prof_text path, int depth,
			struct place *place)
{
	struct prof_json json;
	int type = open_container(&json, text), step = 0;
	bool found = false;
	char digits[PROF_NUMBER_ROOM];
	struct prof_text name, value;
	const char *start = json.at;
	for (uint64_t i = 0;
	     type >= 0 && step != 1 && next_child(&json, type, i, digits, &name, &value);
	     i++, start = json.at) {
		struct prof_text rest = path;
		if ((step = take_step(&rest, name)) == 1)
			*place = (struct place){ value, start };
		found = found || step == 1 ||
			(step && depth < DEEPEST_PATH &&
			 find_member(value, rest, depth + 1, place));
	}
	prof_json_close(&json);
	return found;
}

/* *json is the attr's unescaped value. */
static bool find_in_attr(struct prof_attr_search *search, const struct prof_attr *attr,
			 struct prof_text key, struct prof_text *json, struct place *place)
{
	if (!attr->is_json || take_step(&key, prof_unescape(attr->key, &search->string)) != 2)
		return false;
	*json = prof_unescape(attr->value, &search->json);
	return find_member(*json, key, 1, place);
}

bool prof_attr_search(struct prof_attr_search *search, struct prof_text attrs, struct prof_text key)
{
	struct prof_attr attr;
	bool may_be_member = false;
	for (struct prof_text rest = attrs; prof_attrs_next(&rest, &attr);) {
		struct prof_text path = key;
		int step = take_step(&path, prof_unescape(attr.key, &search->string));
		may_be_member |= step == 2;
		if (step != 1)
			continue;
		search->value = prof_unescape(attr.value, &search->json);
		search->is_json = attr.is_json;
		search->is_member = false;
		return true;
	}
	struct prof_text json;
	struct place place;
	while (may_be_member && prof_attrs_next(&attrs, &attr)) {
		if (!find_in_attr(search, &attr, key, &json, &place))
			continue;
		search->is_member = true;
		search->is_json = !prof_text_starts(place.value, "\"");
		search->value = search->is_json ? place.value
						: prof_json_unquote(place.value, &search->string);
		return true;
	}
	return false;
}

bool prof_attr_append_without(struct prof_attr_search *search, struct prof_buf *attrs,
			      const struct prof_attr *attr, struct prof_text key)
{
	struct prof_text json;
	struct place place;
	if (!find_in_attr(search, attr, key, &json, &place))
		return false;
	struct prof_text before = prof_text_between(json.data, place.start);
	struct prof_text after = prof_text_trim(
		prof_text_between(place.value.data + place.value.len, json.data + json.len));
	if (prof_text_ends(before, "{") || prof_text_ends(before, "["))
		prof_text_skip(&after, ",");
	prof_attrs_append(attrs, prof_text_between(attr->whole.data, attr->value.data));
	prof_escape(attrs, before, PROF_ESCAPE_SEMICOLON);
	prof_escape(attrs, after, PROF_ESCAPE_SEMICOLON);
	return true;
}

void prof_attr_search_free(struct prof_attr_search *search)
{
	prof_buf_free(&search->json);
	prof_buf_free(&search->string);
}

static void add_path(struct prof_attr_keys *keys, struct prof_text path)
{
	if (keys->keys.count < PROF_MOST_KEYS)
		prof_set_add(&keys->keys, path.data, path.len);
	else
		keys->has_more |= prof_set_find(&keys->keys, path.data, path.len) == PROF_SET_NONE;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_LISTED levels */
static void add_members(struct prof_attr_keys *keys, struct prof_text value, int depth)
{
	if (depth == DEEPEST_LISTED || !prof_text_starts(value, "{")) {
		add_path(keys, prof_buf_text(&keys->path));
		return;
	}
	struct prof_json json;
	struct prof_text name;
	size_t len = keys->path.len;
	for (int type = open_container(&json, value);
	     type == PROF_JSON_OBJECT && next_child(&json, type, 0, NULL, &name, &value);) {
		keys->path.len = len;
		prof_buf_putc(&keys->path, '.');
		prof_buf_put_text(&keys->path, name);
		add_members(keys, value, depth + 1);
	}
	prof_json_close(&json);
}

void prof_attr_keys_add(struct prof_attr_keys *keys, struct prof_text attrs)
{
	if (keys->has_more || prof_text_equal(attrs, prof_buf_text(&keys->last)))
		return;
	keys->last.len = 0;
	prof_buf_put_text(&keys->last, attrs);
	for (struct prof_attr attr; prof_attrs_next(&attrs, &attr);) {
		keys->path.len = 0;
		prof_buf_put_text(&keys->path, prof_unescape(attr.key, &keys->json));
		add_members(keys,
			    attr.is_json ? prof_unescape(attr.value, &keys->json) : PROF_TEXT(""),
			    0);
	}
}

static int compare_keys(const void *a, const void *b)
{
	return prof_text_compare(*(const struct prof_text *)a, *(const struct prof_text *)b);
}

size_t prof_attr_keys_sort(const struct prof_attr_keys *keys,
			   struct prof_text sorted[PROF_MOST_KEYS])
{
	for (size_t i = 0; i < keys->keys.count; i++)
		sorted[i] = keys->keys.keys[i];
	qsort(sorted, keys->keys.count, sizeof *sorted, compare_keys);
	return keys->keys.count;
}

void prof_attr_keys_free(struct prof_attr_keys *keys)
{
	prof_set_free(&keys->keys);
	prof_buf_free(&keys->path);
	prof_buf_free(&keys->json);
	prof_buf_free(&keys->last);
}
