/* Numbers in few bytes, for what this process writes and reads back. */
#ifndef PROF_ANALYSIS_SHORT_NUMBERS_H
#define PROF_ANALYSIS_SHORT_NUMBERS_H
#include "base/number.h"
#include "base/sorter-entry.h"
#include "base/wire.h"

#define PROF_SHORT_ROOM ((size_t)PROF_WIRE_MAX_VARINT + 1 + sizeof(uint32_t))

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

/* The whole part counts from `base`, and its sign is its lowest bit. A byte says if a fraction
 * follows, which has too many digits to gain from a varint. */
static inline char *prof_short_put(char *to, struct prof_num number, int64_t base)
{
	uint64_t step = (uint64_t)number.whole - (uint64_t)base;
	uint32_t billionths = (uint32_t)number.billionths;
	to = prof_wire_format_varint(to, step << 1 ^ -(step >> 63));
	*to++ = (char)(billionths != 0);
	PROF_PACK(to, billionths, billionths);
	return to;
}

static inline struct prof_num prof_short_take(const char **at, int64_t base)
{
	uint64_t folded = prof_short_take_uint(at);
	uint32_t billionths = 0;
	bool has_fraction = *(*at)++;
	PROF_UNPACK(*at, has_fraction, billionths);
	return (struct prof_num){ (int64_t)((uint64_t)base + (folded >> 1 ^ -(folded & 1))),
				  billionths };
}
#endif
