#include "format/jfr/bytes.h"

#include "base/scan.h"

#define STRIDE (4 * PROF_VECTOR_SIZE)

enum encoding {
	NULL_STRING,
	EMPTY_STRING,
	POOLED,
	UTF8,
	UTF16,
	LATIN1
};

/* Most of a large recording is stacks that nobody asks for, so the ends of numbers are counted a
 * stride at a time. Only a number of nine bytes can end in a high bit. */
void prof_jfr_skip_numbers(struct prof_jfr_cursor *cursor, uint64_t count)
{
	while (count && !cursor->failed) {
		uint64_t high = 0;
		for (size_t i = 0; i < STRIDE; i += PROF_VECTOR_SIZE)
			high |= (uint64_t)prof_vector_bits(prof_vector_at(cursor->at + i)) << i;
		uint64_t ends = ~high, eights = high & high >> 1;
		eights &= eights >> 2;
		eights &= eights >> 4;
		if (eights)
			ends &= (eights & -eights) - 1;
		if (!ends) {
			prof_jfr_number(cursor);
			count--;
			continue;
		}
		uint64_t found = (uint64_t)__builtin_popcountll(ends);
		if (found < count) {
			prof_jfr_bytes(cursor, STRIDE - (size_t)__builtin_clzll(ends));
			count -= found;
			continue;
		}
		while (--count)
			ends &= ends - 1;
		prof_jfr_bytes(cursor, (size_t)__builtin_ctzll(ends) + 1);
	}
}

static void put_utf16(struct prof_jfr_cursor *cursor, size_t count, struct prof_buf *to)
{
	while (count--) {
		uint32_t code = (uint16_t)prof_jfr_number(cursor);
		struct prof_jfr_cursor ahead = *cursor;
		uint32_t low =
			count && (code & 0xfc00) == 0xd800 ? (uint16_t)prof_jfr_number(&ahead) : 0;
		if ((low & 0xfc00) == 0xdc00) {
			code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
			*cursor = ahead;
			count--;
		}
		prof_buf_put_utf8(to, code);
	}
}

bool prof_jfr_string(struct prof_jfr_cursor *cursor, struct prof_buf *to, uint64_t *key)
{
	uint64_t encoding = prof_jfr_number(cursor);
	if (to)
		to->len = 0;
	if (encoding == POOLED) {
		*key = prof_jfr_number(cursor);
		return false;
	}
	size_t count = encoding > LATIN1  ? prof_jfr_fail(cursor)
		       : encoding >= UTF8 ? prof_jfr_count(cursor)
					  : 0;
	if (encoding == UTF16) {
		to ? put_utf16(cursor, count, to) : prof_jfr_skip_numbers(cursor, count);
		return true;
	}
	struct prof_text bytes = prof_jfr_bytes(cursor, count);
	if (to && encoding == UTF8)
		prof_buf_put_text(to, bytes);
	for (size_t i = 0; to && encoding == LATIN1 && i < bytes.len; i++)
		prof_buf_put_utf8(to, (unsigned char)bytes.data[i]);
	return true;
}
