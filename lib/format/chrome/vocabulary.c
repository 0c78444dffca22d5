#include "format/chrome/vocabulary.h"

#include "base/json.h"

void prof_chrome_add_member(struct prof_buf *attrs, struct prof_text key, struct prof_text json,
			    bool is_plain, struct prof_buf *scratch)
{
	if (*json.data == '"') {
		struct prof_text inside = { json.data + 1, json.len - 2 };
		prof_attrs_add_text(attrs, key,
				    is_plain ? inside : prof_json_unquote(json, scratch));
		return;
	}
	if (!is_plain) {
		scratch->len = 0;
		prof_json_compact(scratch, json);
		json = prof_buf_text(scratch);
	}
	prof_attrs_add_json(attrs, key, json);
}

const struct prof_name *prof_chrome_given_name(struct prof_text attrs, const char *kind)
{
	struct prof_buf scratch = { 0 };
	struct prof_text value, text;
	const struct prof_name *name = NULL;
	if (prof_text_starts(attrs, "ph=M;") &&
	    prof_text_is(prof_attrs_text(attrs, "name", &scratch), kind) &&
	    prof_json_find(prof_attrs_text(attrs, "args", &scratch), "name", &value)) {
		struct prof_json json;
		struct prof_error ignored;
		prof_json_open_text(&json, value, 0);
		if (prof_json_string(&json, &text, &ignored) == 0 ||
		    prof_json_number(&json, &text, &ignored) == 0)
			name = prof_name(text);
		prof_json_close(&json);
	}
	prof_buf_free(&scratch);
	return name;
}
