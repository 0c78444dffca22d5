#include "base/json-scan.h"

#include <ctype.h>

#include "base/json.h"
#include "base/quote.h"

/* What Python, C, Go and Kineto print where there is no finite number. */
static const char *const non_numbers[] = { "NaN",  "Infinity", "-Infinity", "nan",  "-nan", "inf",
					   "-inf", "Inf",      "+Inf",	    "-Inf", "N/A" };

static const char *scan_escape(const char *p, const char *end)
{
	if (end - p < 2)
		return NULL;
	if (p[1] != 'u')
		return p[1] && strchr("\"\\/bfnrt", p[1]) ? p + 2 : NULL;
	for (int i = 2; i < PROF_JSON_LONGEST_ESCAPE; i++)
		if (p + i == end || !isxdigit((unsigned char)p[i]))
			return NULL;
	return p + PROF_JSON_LONGEST_ESCAPE;
}

const char *prof_json_scan_stop(const char *p, const char *end, unsigned *traits)
{
	if (*p != '\\') {
		*traits |= PROF_JSON_LOOSE;
		return p + 1;
	}
	const char *after = scan_escape(p, end);
	*traits |= after ? PROF_JSON_ESCAPED : PROF_JSON_VERBATIM | PROF_JSON_LOOSE;
	/* A Windows path may end in its separator. */
	bool ends_path = *traits & PROF_JSON_VERBATIM && end - p > 2 && p[1] == '"' && p[2] &&
			 strchr(",}]\r\n", p[2]);
	return after && !ends_path ? after : p + 1;
}

PROF_OUT_OF_LINE const char *prof_json_scan_rest_of_string(const char *p, const char *end,
							   unsigned *traits)
{
	unsigned own = 0;
	while (p < end && *p != '"')
		p = prof_json_scan_plain(prof_json_scan_stop(p, end, &own), end);
	*traits |= own;
	return p < end ? p + 1 : NULL;
}

static inline const char *scan_digits(const char *p, const char *end)
{
	const char *start = p;
	while (p < end && *p >= '0' && *p <= '9')
		p++;
	return p > start ? p : NULL;
}

__attribute__((always_inline)) static inline const char *scan_number(const char *p, const char *end)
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

const char *prof_json_scan_number(const char *p, const char *end)
{
	return scan_number(p, end);
}

static inline const char *scan_word(const char *p, const char *end, const char *word)
{
	return prof_text_starts(prof_text_between(p, end), word) ? p + strlen(word) : NULL;
}

PROF_OUT_OF_LINE static const char *scan_non_number(const char *p, const char *end)
{
	const char *after = NULL;
	for (size_t i = 0; i < PROF_COUNT_OF(non_numbers) && !after; i++)
		after = scan_word(p, end, non_numbers[i]);
	return after;
}

static bool is_start_of(struct prof_text start, const char *word)
{
	return start.len < strlen(word) && !memcmp(start.data, word, start.len);
}

bool prof_json_is_start_of_word(struct prof_text word)
{
	for (size_t i = 0; i < PROF_COUNT_OF(non_numbers); i++)
		if (is_start_of(word, non_numbers[i]))
			return true;
	return is_start_of(word, "true") || is_start_of(word, "false") ||
	       is_start_of(word, "null") ||
	       (strchr("+-.eE", word.data[word.len - 1]) && !isalpha((unsigned char)*word.data));
}

__attribute__((always_inline)) static inline const char *scan_scalar(const char *p, const char *end,
								     unsigned *traits)
{
	const char *after;
	switch (*p) {
	case '"':
		return prof_json_scan_string(p, end, traits);
	case 't':
		return scan_word(p, end, "true");
	case 'f':
		return scan_word(p, end, "false");
	case 'n':
		after = scan_word(p, end, "null");
		break;
	default:
		after = scan_number(p, end);
	}
	if (after)
		return after;
	*traits |= PROF_JSON_LOOSE;
	return scan_non_number(p, end);
}

/* The start of the next token, or NULL if p is NULL or there is none. */
static inline const char *next_token(const char *p, const char *end, unsigned *traits)
{
	if (p && p < end && prof_json_is_space(*p)) {
		*traits |= PROF_JSON_SPACED;
		p = prof_json_scan_space(p, end);
	}
	return p == end ? NULL : p;
}

/* From a key to the start of its value. */
static inline const char *scan_key(const char *p, const char *end, unsigned *traits)
{
	if (*p != '"')
		return NULL;
	p = next_token(prof_json_scan_string(p, end, traits), end, traits);
	return p && *p == ':' ? next_token(p + 1, end, traits) : NULL;
}

const char *prof_json_scan_value(const char *p, const char *end, size_t outer, unsigned *traits)
{
	char closers[PROF_JSON_MAX_DEPTH];
	size_t depth = 0;
	while (p && p < end) {
		bool is_open = false;
		if (*p == '{' || *p == '[') {
			if (outer + depth >= PROF_JSON_MAX_DEPTH)
				return NULL;
			closers[depth++] = *p == '{' ? '}' : ']';
			p = next_token(p + 1, end, traits);
			is_open = p && *p != closers[depth - 1];
		} else {
			p = scan_scalar(p, end, traits);
		}
		while (!is_open) {
			if (!depth || !(p = next_token(p, end, traits)))
				return p;
			is_open = *p == ',';
			if (is_open)
				p = next_token(p + 1, end, traits);
			else if (*p++ != closers[--depth])
				return NULL;
		}
		if (p && closers[depth - 1] == '}')
			p = scan_key(p, end, traits);
	}
	return NULL;
}

bool prof_json_is_valid(struct prof_text text)
{
	if (!text.len)
		return false;
	unsigned traits = 0;
	const char *end = text.data + text.len;
	const char *p = prof_json_scan_value(prof_json_scan_space(text.data, end), end, 0, &traits);
	return p && prof_json_scan_space(p, end) == end && !(traits & PROF_JSON_LOOSE);
}

static void put_mended_string(struct prof_buf *to, struct prof_text quoted)
{
	struct prof_buf scratch = { 0 };
	prof_quote_json(to, prof_json_unquote(quoted, &scratch));
	prof_buf_free(&scratch);
}

void prof_json_compact(struct prof_buf *to, struct prof_text value)
{
	const char *p = value.data, *end = p + value.len, *kept = p;
	while (p < end) {
		const char *start = p;
		unsigned traits = 0;
		if (prof_json_is_space(*p)) {
			prof_buf_put_text(to, prof_text_between(kept, p));
			kept = p = prof_json_scan_space(p, end);
		} else if (*p == ',' || *p == ':' || (*p | ' ') == '{' || (*p | ' ') == '}') {
			p++; /* with ' ' added, brackets are braces */
		} else if (!(p = scan_scalar(p, end, &traits))) {
			break;
		} else if (traits & PROF_JSON_LOOSE) {
			prof_buf_put_text(to, prof_text_between(kept, start));
			(*start == '"' ? put_mended_string
				       : prof_quote_json)(to, prof_text_between(start, p));
			kept = p;
		}
	}
	prof_buf_put_text(to, prof_text_between(kept, end));
}

static uint32_t code_unit(const char *escape)
{
	uint64_t unit = 0;
	prof_scan_hex(escape + 2, escape + 6, &unit);
	return (uint32_t)unit;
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
	prof_buf_put_utf8(to, code);
	return p;
}

struct prof_text prof_json_unquote(struct prof_text quoted, struct prof_buf *scratch)
{
	const char *p = quoted.data + 1, *end = quoted.data + quoted.len - 1;
	const char *escape = memchr(p, '\\', (size_t)(end - p));
	if (!escape)
		return prof_text_between(p, end);
	unsigned traits = 0;
	prof_json_scan_string(quoted.data, end, &traits);
	scratch->len = 0;
	for (; escape; escape = memchr(p, '\\', (size_t)(end - p))) {
		/* In C:\src\new, the first backslash shows that the second starts no newline. */
		bool is_itself =
			traits & PROF_JSON_VERBATIM && (escape + 1 == end || escape[1] != '"');
		prof_buf_put_text(scratch, prof_text_between(p, escape + is_itself));
		p = is_itself ? escape + 1 : put_escape(scratch, escape, end);
	}
	prof_buf_put_text(scratch, prof_text_between(p, end));
	return prof_buf_text(scratch);
}
