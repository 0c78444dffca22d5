#include "base/json-scan.h"

#include <ctype.h>

#include "base/json.h"

const char *prof_json_scan_escape(const char *p, const char *end)
{
	if (end - p < 2 || *p != '\\')
		return NULL;
	if (p[1] != 'u')
		return p[1] && strchr("\"\\/bfnrt", p[1]) ? p + 2 : NULL;
	for (int i = 2; i < 6; i++)
		if (p + i == end || !isxdigit((unsigned char)p[i]))
			return NULL;
	return p + 6;
}

static inline const char *scan_digits(const char *p, const char *end)
{
	const char *start = p;
	while (p < end && *p >= '0' && *p <= '9')
		p++;
	return p > start ? p : NULL;
}

const char *prof_json_scan_number(const char *p, const char *end)
{
	p += p < end && *p == '-';
	p = p < end && *p == '0' ? p + 1 : scan_digits(p, end);
	if (p && p < end && *p == '.')
		p = scan_digits(p + 1, end);
	if (p && p < end && (*p == 'e' || *p == 'E')) {
		p++;
		p += p < end && (*p == '+' || *p == '-');
		p = scan_digits(p, end);
	}
	return p;
}

static inline const char *scan_word(const char *p, const char *end, const char *word)
{
	return prof_text_starts(prof_text_between(p, end), word) ? p + strlen(word) : NULL;
}

static inline const char *scan_scalar(const char *p, const char *end)
{
	bool escaped;
	switch (*p) {
	case '"':
		return prof_json_scan_string(p, end, &escaped);
	case 't':
		return scan_word(p, end, "true");
	case 'f':
		return scan_word(p, end, "false");
	case 'n':
		return scan_word(p, end, "null");
	default:
		return prof_json_scan_number(p, end);
	}
}

/* The start of the next token, or NULL if p is NULL or there is none. */
static inline const char *next_token(const char *p, const char *end, bool *spaced)
{
	if (p && p < end && prof_json_is_space(*p)) {
		*spaced = true;
		p = prof_json_scan_space(p, end);
	}
	return p == end ? NULL : p;
}

/* From a key to the start of its value. */
static inline const char *scan_key(const char *p, const char *end, bool *spaced)
{
	bool escaped;
	if (*p != '"')
		return NULL;
	p = next_token(prof_json_scan_string(p, end, &escaped), end, spaced);
	return p && *p == ':' ? next_token(p + 1, end, spaced) : NULL;
}

const char *prof_json_scan_value(const char *p, const char *end, size_t outer, bool *spaced)
{
	char closers[PROF_JSON_MAX_DEPTH];
	size_t depth = 0;
	while (p && p < end) {
		bool is_open = false;
		if (*p == '{' || *p == '[') {
			if (outer + depth >= PROF_JSON_MAX_DEPTH)
				return NULL;
			closers[depth++] = *p == '{' ? '}' : ']';
			p = next_token(p + 1, end, spaced);
			is_open = p && *p != closers[depth - 1];
		} else {
			p = scan_scalar(p, end);
		}
		while (!is_open) {
			if (!depth || !(p = next_token(p, end, spaced)))
				return p;
			is_open = *p == ',';
			if (is_open)
				p = next_token(p + 1, end, spaced);
			else if (*p++ != closers[--depth])
				return NULL;
		}
		if (p && closers[depth - 1] == '}')
			p = scan_key(p, end, spaced);
	}
	return NULL;
}

bool prof_json_is_valid(struct prof_text text)
{
	if (!text.len)
		return false;
	bool spaced;
	const char *end = text.data + text.len;
	const char *p = prof_json_scan_value(prof_json_scan_space(text.data, end), end, 0, &spaced);
	return p && prof_json_scan_space(p, end) == end;
}

void prof_json_compact(struct prof_buf *to, struct prof_text valid)
{
	char *out = prof_buf_reserve(to, valid.len);
	if (!out)
		return;
	bool escaped;
	for (const char *p = valid.data, *end = p + valid.len; p < end;) {
		const char *after = *p == '"' ? prof_json_scan_string(p, end, &escaped) : NULL;
		if (after) {
			out = mempcpy(out, p, (size_t)(after - p));
			p = after;
		} else {
			*out = *p;
			out += !prof_json_is_space(*p++);
		}
	}
	to->len = (size_t)(out - to->data);
}

static uint32_t code_unit(const char *escape)
{
	uint64_t unit = 0;
	prof_scan_hex(escape + 2, escape + 6, &unit);
	return (uint32_t)unit;
}

/* Half of a surrogate pair is encoded like any other code, so that it is not lost. */
static void put_utf8(struct prof_buf *to, uint32_t code)
{
	static const unsigned char leads[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	prof_buf_putc(to, (char)(leads[following] | code >> 6 * following));
	while (following--)
		prof_buf_putc(to, (char)(0x80 | (code >> 6 * following & 0x3f)));
}

/* Appends what the escape at p stands for, and returns its end. */
static const char *put_escape(struct prof_buf *to, const char *p, const char *end)
{
	static const char letters[] = "bfnrt", bytes[] = "\b\f\n\r\t";
	if (p[1] != 'u') {
		const char *letter = strchr(letters, p[1]);
		prof_buf_put(to, letter ? &bytes[letter - letters] : &p[1], 1);
		return p + 2;
	}
	uint32_t code = code_unit(p);
	p += 6;
	if ((code & 0xfc00) == 0xd800 && prof_text_starts(prof_text_between(p, end), "\\u") &&
	    (code_unit(p) & 0xfc00) == 0xdc00) {
		code = 0x10000 + ((code & 0x3ff) << 10 | (code_unit(p) & 0x3ff));
		p += 6;
	}
	put_utf8(to, code);
	return p;
}

struct prof_text prof_json_unquote(struct prof_text valid, struct prof_buf *scratch)
{
	const char *p = valid.data + 1, *end = valid.data + valid.len - 1;
	const char *escape = memchr(p, '\\', (size_t)(end - p));
	if (!escape)
		return prof_text_between(p, end);
	scratch->len = 0;
	for (; escape; escape = memchr(p, '\\', (size_t)(end - p))) {
		prof_buf_put_text(scratch, prof_text_between(p, escape));
		p = put_escape(scratch, escape, end);
	}
	prof_buf_put_text(scratch, prof_text_between(p, end));
	return prof_buf_text(scratch);
}
