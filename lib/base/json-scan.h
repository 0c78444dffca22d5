/* JSON's grammar over bytes that are all in memory, for loops that cannot afford a call per token.
 * Each function returns the end of what starts at p, or NULL if that is malformed or cut off. The
 * reader in base/json.h can then say which, and why. */
#ifndef PROF_BASE_JSON_SCAN_H
#define PROF_BASE_JSON_SCAN_H
#include "base/scan.h"
#include "base/text.h"

static inline bool prof_json_is_space(char c)
{
	return (unsigned char)c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r');
}

/* Never NULL. */
static inline const char *prof_json_scan_space(const char *p, const char *end)
{
	while (p < end && prof_json_is_space(*p))
		p++;
	return p;
}

/* A bit for each quote, backslash and control byte in the vector at p. */
static inline uint32_t prof_json_string_stops(const char *p)
{
	prof_vector bytes = prof_vector_at(p);
	return prof_vector_bits((bytes == '"') | (bytes == '\\') | ((bytes & -' ') == 0));
}

/* Up to the first such byte. Never NULL. */
static inline const char *prof_json_scan_plain(const char *p, const char *end)
{
	for (; end - p >= PROF_VECTOR_SIZE; p += PROF_VECTOR_SIZE) {
		uint32_t stops = prof_json_string_stops(p);
		if (stops)
			return p + __builtin_ctz(stops);
	}
	while (p < end && *p != '"' && *p != '\\' && (unsigned char)*p >= ' ')
		p++;
	return p;
}

/* What a scan has met. */
enum prof_json_trait {
	PROF_JSON_SPACED = 1, /* white space between tokens */
	PROF_JSON_ESCAPED = 2,
	PROF_JSON_LOOSE = 4, /* something that base/json.h reads, but that RFC 8259 forbids */
	/* In a string: a backslash that starts no escape, which shows that its writer has none. */
	PROF_JSON_VERBATIM = 8,
};

/* The most bytes that prof_json_scan_stop looks at. */
#define PROF_JSON_LONGEST_ESCAPE 6

/* From a backslash or control byte in a string, given the traits of that string so far. Never NULL.
 */
const char *prof_json_scan_stop(const char *p, const char *end, unsigned *traits);

/* From the first stop in a string. */
const char *prof_json_scan_rest_of_string(const char *p, const char *end, unsigned *traits);

/* From the opening quote. Adds to *traits. */
__attribute__((always_inline)) static inline const char *
prof_json_scan_string(const char *p, const char *end, unsigned *traits)
{
	p = prof_json_scan_plain(p + 1, end);
	return p < end && *p == '"' ? p + 1 : prof_json_scan_rest_of_string(p, end, traits);
}

/* A number that reaches `end` counts as whole. */
const char *prof_json_scan_number(const char *p, const char *end);
/* Any value, within `outer` containers. Adds to *traits. */
const char *prof_json_scan_value(const char *p, const char *end, size_t outer, unsigned *traits);
/* True if more bytes could make a number, true, false, null or NaN of this. */
bool prof_json_is_start_of_word(struct prof_text word);
#endif
