/* JFR's numbers and strings. A cursor that fails gives zeros from then on, so check it once. */
#ifndef PROF_FORMAT_JFR_BYTES_H
#define PROF_FORMAT_JFR_BYTES_H
#include "base/buf.h"

/* PROF_PADDING bytes after `end` are readable. */
struct prof_jfr_cursor {
	const char *at, *end;
	bool failed;
};

static inline uint64_t prof_jfr_fail(struct prof_jfr_cursor *cursor)
{
	cursor->end = cursor->at;
	cursor->failed = true;
	return 0;
}

/* Seven bits to a byte, but a ninth gives all eight. */
static inline uint64_t prof_jfr_number(struct prof_jfr_cursor *cursor)
{
	const unsigned char *p = (const unsigned char *)cursor->at;
	uint64_t number = 0;
	unsigned shift = 0;
	for (; *p & 0x80 && shift < 56; shift += 7)
		number |= (uint64_t)(*p++ & 0x7f) << shift;
	if ((const char *)p >= cursor->end)
		return prof_jfr_fail(cursor);
	cursor->at = (const char *)p + 1;
	return number | (uint64_t)*p << shift;
}

/* A number of things that follow, each of which takes a byte or more. */
static inline size_t prof_jfr_count(struct prof_jfr_cursor *cursor)
{
	uint64_t count = prof_jfr_number(cursor);
	return count <= (size_t)(cursor->end - cursor->at) ? count : prof_jfr_fail(cursor);
}

static inline struct prof_text prof_jfr_bytes(struct prof_jfr_cursor *cursor, size_t len)
{
	if (len > (size_t)(cursor->end - cursor->at))
		len = prof_jfr_fail(cursor);
	cursor->at += len;
	return (struct prof_text){ cursor->at - len, len };
}

void prof_jfr_skip_numbers(struct prof_jfr_cursor *cursor, uint64_t count);
/* Replaces the content of `to`, unless that is NULL. False if the string is in the pool of strings,
 * and then *key says where. */
bool prof_jfr_string(struct prof_jfr_cursor *cursor, struct prof_buf *to, uint64_t *key);
#endif
