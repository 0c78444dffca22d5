/* Numbers in few bytes, for what this process writes and reads back. The bytes need padding. */
#ifndef PROF_BASE_SHORT_NUMBERS_H
#define PROF_BASE_SHORT_NUMBERS_H
#include <endian.h>

#include "base/number.h"
#include "base/wire.h"

#define PROF_SHORT_ROOM (1 + sizeof(uint64_t) + sizeof(uint32_t))

/* A varint that is known to be whole. */
static inline uint64_t prof_short_take_uint(const char **at)
{
	uint64_t value = 0;
	for (unsigned shift = 0;; shift += 7) {
		uint8_t byte = (uint8_t)(*at)[0];
		++*at;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
}

/* The whole part counts from `base`, and its sign is its lowest bit. Lengths come at random, so a
 * first byte gives that of the whole part, and says if a fraction follows: nothing branches. */
static inline char *prof_short_put(char *to, struct prof_num number, int64_t base)
{
	uint64_t step = (uint64_t)number.whole - (uint64_t)base, folded = step << 1 ^ -(step >> 63);
	uint32_t billionths = (uint32_t)number.billionths;
	unsigned size = (71 - (unsigned)__builtin_clzll(folded | 1)) / 8;
	*to++ = (char)(size << 1 | !!billionths);
	folded = htole64(folded);
	memcpy(to, &folded, sizeof folded);
	memcpy(to + size, &billionths, sizeof billionths);
	return to + size + (billionths ? sizeof billionths : 0);
}

static inline struct prof_num prof_short_take(const char **at, int64_t base)
{
	unsigned head = (uint8_t)(*at)[0], size = head >> 1;
	uint64_t folded;
	uint32_t billionths;
	memcpy(&folded, *at + 1, sizeof folded);
	memcpy(&billionths, *at + 1 + size, sizeof billionths);
	*at += 1 + size + (head & 1) * sizeof billionths;
	folded = le64toh(folded) & UINT64_MAX >> (64 - 8 * size);
	return (struct prof_num){ (int64_t)((uint64_t)base + (folded >> 1 ^ -(folded & 1))),
				  head & 1 ? billionths : 0 };
}
#endif
