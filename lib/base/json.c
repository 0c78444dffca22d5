#include "base/json.h"

#include <ctype.h>

#include "base/json-scan.h"

/* What next_byte returns when there is none. */
#define NO_BYTE 256
/* A skipped value that does not lie within the window is taken apart. Its parts are tried whole
 * only this far down, since each failed try may scan the whole window. */
#define TRY_WHOLE_DEPTH 8
#define SAFE_DIGITS 18 /* that fit in 64 bits */

static const char *const type_names[] = {
	[PROF_JSON_OBJECT] = "an object", [PROF_JSON_ARRAY] = "an array",
	[PROF_JSON_STRING] = "a string",  [PROF_JSON_NUMBER] = "a number",
	[PROF_JSON_BOOL] = "a boolean",	  [PROF_JSON_NULL] = "null or NaN",
};

void prof_json_open(struct prof_json *json, struct prof_input *in)
{
	prof_json_open_text(json, prof_input_window(in), prof_input_offset(in));
	json->in = in;
}

void prof_json_open_text(struct prof_json *json, struct prof_text text, uint64_t offset)
{
	const char *at = text.data ? text.data : "";
	*json = (struct prof_json){ .at = at,
				    .end = at + text.len,
				    .end_offset = offset + text.len };
}

void prof_json_close(struct prof_json *json)
{
	if (json->in)
		json->in->at = json->in->end - (json->end - json->at);
	json->in = NULL;
	prof_buf_free(&json->scratch);
}

static int fail_too_long(const struct prof_json *json, struct prof_error *err)
{
	return prof_fail_byte(err, prof_json_offset(json) - (uint64_t)(json->at - json->kept),
			      "a JSON value is longer than %zu MiB", PROF_JSON_MAX_VALUE >> 20);
}

/* Lengthens the window, which keeps all from `kept` or else `at`: 1, or 0 at the end. */
static int refill(struct prof_json *json, struct prof_error *err)
{
	struct prof_input *in = json->in;
	if (!in || in->ended)
		return 0;
	if (json->kept && (size_t)(json->at - json->kept) > PROF_JSON_MAX_VALUE) {
		if (!json->may_drop)
			return fail_too_long(json, err);
		json->kept = NULL;
	}
	in->at = json->kept ? json->kept : json->at;
	ptrdiff_t passed = json->at - in->at;
	int filled = prof_input_fill(in, (size_t)(in->end - in->at) + 1, err);
	if (json->kept)
		json->kept = in->at;
	json->at = in->at + passed;
	json->end = in->end;
	json->end_offset = in->end_offset;
	return filled;
}

/* Makes the window hold `count` bytes from `at`, unless the text ends first. */
static int look_ahead(struct prof_json *json, ptrdiff_t count, struct prof_error *err)
{
	int filled = 1;
	while (filled > 0 && json->end - json->at < count)
		filled = refill(json, err);
	return filled;
}

/* Passes white space. Returns the byte after it, NO_BYTE or -1. */
static inline int next_byte(struct prof_json *json, struct prof_error *err)
{
	while ((json->at = prof_json_scan_space(json->at, json->end)) == json->end) {
		int filled = refill(json, err);
		if (filled <= 0)
			return filled ? -1 : NO_BYTE;
	}
	return (unsigned char)*json->at;
}

static int fail_cut(struct prof_json *json, struct prof_error *err)
{
	json->was_cut = true;
	return prof_fail_byte(err, json->end_offset, "the JSON ends early");
}

/* For a result of next_byte that is not what the grammar wants. */
static int fail_expected(struct prof_json *json, int byte, const char *what, struct prof_error *err)
{
	if (byte < 0)
		return -1;
	if (byte == NO_BYTE)
		return fail_cut(json, err);
	json->was_malformed = true;
	if (byte >= ' ' && byte <= '~')
		return prof_json_fail(json, err, "malformed JSON: expected %s, found '%c'", what,
				      byte);
	return prof_json_fail(json, err, "malformed JSON: expected %s, found byte 0x%02x", what,
			      (unsigned)byte);
}

int prof_json_peek(struct prof_json *json, struct prof_error *err)
{
	int byte = next_byte(json, err);
	switch (byte) {
	case NO_BYTE:
		return PROF_JSON_END;
	case '{':
		return PROF_JSON_OBJECT;
	case '[':
		return PROF_JSON_ARRAY;
	case '"':
		return PROF_JSON_STRING;
	case 't':
	case 'f':
		return PROF_JSON_BOOL;
	case 'n':
	case 'N':
	case 'i':
	case 'I':
	case '+':
		return PROF_JSON_NULL;
	case '-':
		if (look_ahead(json, 2, err) < 0)
			return -1;
		return json->end - json->at > 1 && isalpha((unsigned char)json->at[1])
			       ? PROF_JSON_NULL
			       : PROF_JSON_NUMBER;
	default:
		if (byte >= '0' && byte <= '9')
			return PROF_JSON_NUMBER;
		return fail_expected(json, byte, "a value", err);
	}
}

static inline int expect(struct prof_json *json, int wanted, struct prof_error *err)
{
	int type = prof_json_peek(json, err);
	if (type == wanted)
		return 0;
	if (type <= PROF_JSON_END)
		return type < 0 ? -1 : fail_cut(json, err);
	return prof_json_fail(json, err, "expected %s, found %s", type_names[wanted],
			      type_names[type]);
}

static int pass_string(struct prof_json *json, struct prof_error *err)
{
	unsigned traits = 0;
	for (json->at++;;) {
		json->at = prof_json_scan_plain(json->at, json->end);
		if (json->at == json->end) {
			int filled = refill(json, err);
			if (filled <= 0)
				return filled ? -1 : fail_cut(json, err);
		} else if (*json->at == '"') {
			json->at++;
			return 0;
		} else if (look_ahead(json, PROF_JSON_LONGEST_ESCAPE, err) < 0) {
			return -1;
		} else {
			json->at = prof_json_scan_stop(json->at, json->end, &traits);
		}
	}
}

/* Passes a number, true, false, null or the like of NaN. */
static int pass_word(struct prof_json *json, struct prof_error *err)
{
	size_t len = 0;
	int filled = 1;
	for (; (filled = look_ahead(json, (ptrdiff_t)len + 1, err)) > 0; len++) {
		unsigned char byte = (unsigned char)json->at[len];
		if (!isalnum(byte) && byte != '.' && byte != '-' && byte != '+' && byte != '/')
			break;
		if (len == PROF_JSON_MAX_VALUE)
			return prof_json_fail(json, err, "a JSON number has too many digits");
	}
	struct prof_text word = { json->at, len };
	if (filled < 0)
		return -1;
	unsigned traits = 0;
	if (prof_json_scan_value(word.data, word.data + len, 0, &traits) == word.data + len) {
		json->at += len;
		return 0;
	}
	if (!filled && prof_json_is_start_of_word(word))
		return fail_cut(json, err);
	json->was_malformed = true;
	return prof_json_fail(json, err, "malformed JSON: '%.*s' is not a value", PROF_QUOTE(word));
}

static int open_container(struct prof_json *json, int type, struct prof_error *err)
{
	if (expect(json, type, err) < 0)
		return -1;
	json->at++;
	json->is_first = true;
	return 0;
}

int prof_json_object(struct prof_json *json, struct prof_error *err)
{
	return open_container(json, PROF_JSON_OBJECT, err);
}

int prof_json_array(struct prof_json *json, struct prof_error *err)
{
	return open_container(json, PROF_JSON_ARRAY, err);
}

static inline int next_in_container(struct prof_json *json, char closer, struct prof_error *err)
{
	int byte = next_byte(json, err);
	bool is_first = json->is_first;
	json->is_first = false;
	if (byte == closer || (byte == ',' && !is_first)) {
		json->at++;
		return byte == ',';
	}
	if (is_first && byte >= 0 && byte != NO_BYTE)
		return 1;
	return fail_expected(json, byte, closer == '}' ? "',' or '}'" : "',' or ']'", err);
}

int prof_json_element(struct prof_json *json, struct prof_error *err)
{
	return next_in_container(json, ']', err);
}

/* Passes a member's key, whose length with its quotes is put in *len, and its colon. */
static int pass_key(struct prof_json *json, size_t *len, struct prof_error *err)
{
	int byte = next_byte(json, err);
	if (byte != '"')
		return fail_expected(json, byte, "a member's name", err);
	uint64_t start = prof_json_offset(json);
	if (pass_string(json, err) < 0)
		return -1;
	*len = (size_t)(prof_json_offset(json) - start);
	if ((byte = next_byte(json, err)) != ':')
		return fail_expected(json, byte, "':'", err);
	json->at++;
	return 0;
}

int prof_json_member(struct prof_json *json, struct prof_text *key, struct prof_error *err)
{
	int more = next_in_container(json, '}', err);
	if (more <= 0 || next_byte(json, err) < 0)
		return more ? -1 : 0;
	if (json->at < json->end && *json->at == '"') {
		const char *quote = prof_json_scan_plain(json->at + 1, json->end);
		if (json->end - quote > 1 && quote[0] == '"' && quote[1] == ':') {
			*key = prof_text_between(json->at + 1, quote);
			json->at = quote + 2;
			return 1;
		}
	}
	size_t len = 0;
	json->kept = json->at;
	int result = pass_key(json, &len, err);
	if (result == 0)
		*key = prof_json_unquote((struct prof_text){ json->kept, len }, &json->scratch);
	json->kept = NULL;
	return result < 0 ? -1 : 1;
}

/* True if the value lay within the window, and so was passed in one go. */
static inline bool pass_whole(struct prof_json *json, size_t depth)
{
	unsigned traits = 0;
	const char *after = prof_json_scan_value(json->at, json->end, depth, &traits);
	/* A number may go on beyond the window, and "01" or "nullx" is one wrong word. */
	if (!after || after == json->end ||
	    !(*after == ',' || *after == '}' || *after == ']' || prof_json_is_space(*after)))
		return false;
	json->at = after;
	return true;
}

int prof_json_skip(struct prof_json *json, struct prof_error *err)
{
	char closers[PROF_JSON_MAX_DEPTH];
	size_t depth = 0, key_len;
	for (;;) {
		int type = prof_json_peek(json, err);
		if (type <= PROF_JSON_END)
			return type < 0 ? -1 : fail_cut(json, err);
		if (type == PROF_JSON_STRING) {
			if (pass_string(json, err) < 0)
				return -1;
		} else if (depth < TRY_WHOLE_DEPTH && pass_whole(json, depth)) {
			/* That was all of it. */
		} else if (type != PROF_JSON_OBJECT && type != PROF_JSON_ARRAY) {
			if (pass_word(json, err) < 0)
				return -1;
		} else if (depth == PROF_JSON_MAX_DEPTH) {
			return prof_json_fail(json, err, "JSON is nested more than %d deep",
					      PROF_JSON_MAX_DEPTH);
		} else {
			closers[depth++] = *json->at++ == '{' ? '}' : ']';
			json->is_first = true;
		}
		int more = 0;
		while (depth && !(more = next_in_container(json, closers[depth - 1], err)))
			depth--;
		if (more <= 0)
			return more;
		if (closers[depth - 1] == '}' && pass_key(json, &key_len, err) < 0)
			return -1;
	}
}

int prof_json_raw(struct prof_json *json, struct prof_text *text, struct prof_error *err)
{
	if (next_byte(json, err) < 0)
		return -1;
	json->kept = json->at;
	int result = prof_json_skip(json, err);
	*text = json->kept ? prof_text_between(json->kept, json->at) : (struct prof_text){ 0 };
	if (result == 0 && text->len > PROF_JSON_MAX_VALUE) {
		*text = (struct prof_text){ 0 };
		result = json->may_drop ? 0 : fail_too_long(json, err);
	}
	json->kept = NULL;
	return result;
}

int prof_json_raw_if_short(struct prof_json *json, struct prof_text *text, struct prof_error *err)
{
	json->may_drop = true;
	int result = prof_json_raw(json, text, err);
	json->may_drop = false;
	return result;
}

static inline int read_scalar(struct prof_json *json, int type, struct prof_text *text,
			      struct prof_error *err)
{
	if (expect(json, type, err) < 0)
		return -1;
	const char *start = json->at;
	if (!pass_whole(json, 0))
		return prof_json_raw(json, text, err);
	*text = prof_text_between(start, json->at);
	return 0;
}

int prof_json_string(struct prof_json *json, struct prof_text *unescaped, struct prof_error *err)
{
	struct prof_text quoted;
	if (read_scalar(json, PROF_JSON_STRING, &quoted, err) < 0)
		return -1;
	*unescaped = prof_json_unquote(quoted, &json->scratch);
	return 0;
}

PROF_OUT_OF_LINE static int read_quoted_number(struct prof_json *json, struct prof_text *digits,
					       struct prof_error *err)
{
	uint64_t offset = prof_json_offset(json);
	if (prof_json_string(json, digits, err) < 0)
		return -1;
	const char *end = digits->data + digits->len;
	if (prof_json_scan_number(digits->data, end) != end)
		return prof_fail_byte(err, offset, "expected a number, found a string");
	return 0;
}

int prof_json_number(struct prof_json *json, struct prof_text *digits, struct prof_error *err)
{
	int byte = next_byte(json, err);
	if (byte == '"')
		return read_quoted_number(json, digits, err);
	const char *after = prof_json_scan_number(json->at, json->end);
	if (!after || after == json->end || (*after != ',' && *after != ']' && *after != '}'))
		return byte < 0 ? -1 : read_scalar(json, PROF_JSON_NUMBER, digits, err);
	*digits = prof_text_between(json->at, after);
	json->at = after;
	return 0;
}

static int fail_number(const struct prof_json *json, struct prof_text digits, const char *fault,
		       struct prof_error *err)
{
	return prof_fail_byte(err, prof_json_offset(json) - digits.len, "the number %.*s is %s",
			      PROF_QUOTE(digits), fault);
}

int prof_json_num(struct prof_json *json, int shift, struct prof_num *value, struct prof_error *err)
{
	struct prof_text digits;
	if (prof_json_number(json, &digits, err) < 0)
		return -1;
	if (prof_num_parse(digits, shift, value) >= PROF_PARSE_RANGE)
		return fail_number(json, digits, "out of range", err);
	return 0;
}

PROF_OUT_OF_LINE static int read_any_int(struct prof_json *json, int64_t *value,
					 struct prof_error *err)
{
	struct prof_text digits;
	struct prof_num number;
	if (prof_json_number(json, &digits, err) < 0)
		return -1;
	if (prof_parse_int(digits, value))
		return 0;
	if (prof_num_parse(digits, 0, &number) >= PROF_PARSE_RANGE)
		return fail_number(json, digits, "out of range", err);
	*value = number.whole;
	return number.billionths ? fail_number(json, digits, "not whole", err) : 0;
}

/* Indexes and ids are most of some files: a few digits, and then a comma or a bracket.
 * prof_scan_uint, which is made for long numbers, would slow such a file by a seventh. */
int prof_json_int(struct prof_json *json, int64_t *value, struct prof_error *err)
{
	const char *start = prof_json_scan_space(json->at, json->end), *at = start;
	const char *limit = start + PROF_MIN(json->end - start, SAFE_DIGITS);
	int64_t number = 0;
	for (; at < limit && *at >= '0' && *at <= '9'; at++)
		number = 10 * number + (*at - '0');
	if (at == start || at == limit || (*start == '0' && at > start + 1) ||
	    (*at != ',' && *at != ']' && *at != '}'))
		return read_any_int(json, value, err);
	json->at = at;
	*value = number;
	return 0;
}

int prof_json_end(struct prof_json *json, struct prof_error *err)
{
	int byte = next_byte(json, err);
	if (byte == '{' || byte == '[')
		return prof_json_fail(json, err, PROF_JSON_SECOND_DOCUMENT);
	return byte == NO_BYTE ? 0 : fail_expected(json, byte, "the end of the text", err);
}

int prof_json_resume_at(struct prof_json *json, const char *quoted_key, struct prof_error *err)
{
	ptrdiff_t len = (ptrdiff_t)strlen(quoted_key);
	int filled;
	json->was_malformed = false;
	while ((filled = look_ahead(json, len, err)) > 0) {
		const char *key =
			memmem(json->at, (size_t)(json->end - json->at), quoted_key, (size_t)len);
		json->at = key ? key : json->end - len + 1;
		if ((json->is_first = key))
			break;
	}
	return filled;
}

bool prof_json_find(struct prof_text text, const char *key, struct prof_text *rest)
{
	struct prof_json json;
	struct prof_error ignored;
	struct prof_text name;
	bool found = false;
	prof_json_open_text(&json, text, 0);
	if (prof_json_object(&json, &ignored) == 0)
		while (prof_json_member(&json, &name, &ignored) > 0 &&
		       !(found = prof_text_is(name, key)) && prof_json_skip(&json, &ignored) == 0)
			continue;
	if (found && rest)
		*rest = prof_text_between(prof_json_scan_space(json.at, json.end), json.end);
	prof_json_close(&json);
	return found;
}
