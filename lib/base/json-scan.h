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

/* From the backslash. */
const char *prof_json_scan_escape(const char *p, const char *end);

/* From the opening quote. Sets *escaped if it holds an escape. */
static inline const char *prof_json_scan_string(const char *p, const char *end, bool *escaped)
{
	for (p++; p; p = prof_json_scan_escape(p, end)) {
		p = prof_json_scan_plain(p, end);
		if (p < end && *p == '"')
			return p + 1;
		*escaped = true;
	}
	return NULL;
}

/* A number that reaches `end` counts as whole. */
const char *prof_json_scan_number(const char *p, const char *end);
/* Any value, within `outer` containers. Sets *spaced if there is white space between its tokens. */
const char *prof_json_scan_value(const char *p, const char *end, size_t outer, bool *spaced);
#endif
