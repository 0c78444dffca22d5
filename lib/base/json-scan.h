/* JSON's grammar over bytes that are all in memory, for loops that cannot afford a call per token.
 * Each function returns the end of what starts at p, or NULL if that is malformed or cut off. The
 * reader in base/json.h can then say which, and why. */
#ifndef PROF_BASE_JSON_SCAN_H
#define PROF_BASE_JSON_SCAN_H
#include "base/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

/* Up to a quote, a backslash or a control byte. Never NULL. */
static inline const char *prof_json_scan_plain(const char *p, const char *end)
{
#ifdef __SSE2__
	for (; end - p >= 16; p += 16) {
		__m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)p);
		/* Flipping one bit puts the quote right above the control bytes. */
		__m128i flipped = _mm_xor_si128(bytes, _mm_set1_epi8('"' ^ ' '));
		__m128i low = _mm_cmpeq_epi8(_mm_min_epu8(flipped, _mm_set1_epi8(' ')), flipped);
		__m128i backslash = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
		unsigned stops = (unsigned)_mm_movemask_epi8(_mm_or_si128(low, backslash));
		if (stops)
			return p + __builtin_ctz(stops);
	}
#endif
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
/* Any value. Sets *spaced if there is white space between its tokens. */
const char *prof_json_scan_value(const char *p, const char *end, bool *spaced);
#endif
