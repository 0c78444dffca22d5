/* Decimal digits eight at a time, as the bytes of one word with the first in the lowest. */
#ifndef PROF_BASE_DIGITS_H
#define PROF_BASE_DIGITS_H
#include <endian.h>

#include "base/number.h"

#define PROF_EIGHT_DIGITS 100000000u
#define PROF_EVERY_BYTE(byte) (0x0101010101010101u * (byte))

extern const uint64_t prof_powers_of_ten[10];

/* Each digit becomes its value. */
static inline uint64_t prof_load_digits(const char *p)
{
	uint64_t word;
	memcpy(&word, p, sizeof word);
	return le64toh(word) ^ PROF_EVERY_BYTE('0');
}

/* Its lowest bit is in the first byte that is no digit. */
static inline uint64_t prof_non_digits(uint64_t word)
{
	return (word | (word + PROF_EVERY_BYTE(6))) & PROF_EVERY_BYTE(0xf0);
}

static inline uint64_t prof_value_of_digits(uint64_t word)
{
	word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ffu;
	word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffffu;
	return word * ((uint64_t)10000 << 32 | 1) >> 32;
}

/* Reads the usual kind of number from text with padding behind it, and returns where it stopped.
 * NULL leaves it to prof_num_parse: a sign, over 19 digits, or over 7 decimals. */
static inline const char *prof_padded_scan_num(const char *start, struct prof_num *result)
{
	const char *p = start;
	uint64_t whole = 0, word = prof_load_digits(p), others;
	for (; !(others = prof_non_digits(word)); word = prof_load_digits(p += 8)) {
		if (p - start == 16)
			return NULL;
		whole = whole * PROF_EIGHT_DIGITS + prof_value_of_digits(word);
	}
	unsigned count = (unsigned)__builtin_ctzll(others) / 8;
	whole = whole * prof_powers_of_ten[count] +
		prof_value_of_digits(word << 8 << (56 - 8 * count));
	p += count;
	if ((size_t)(p - start) - 1 >= 19 || whole > INT64_MAX)
		return NULL;
	*result = prof_num_of((int64_t)whole);
	if (*p != '.')
		return p;
	word = prof_load_digits(++p);
	if (!(others = prof_non_digits(word)))
		return NULL;
	count = (unsigned)__builtin_ctzll(others) / 8;
	result->billionths = (int64_t)prof_value_of_digits(word & ~(UINT64_MAX << 8 * count)) * 10;
	return p + count;
}

/* As prof_num_parse with no shift, for text with padding behind it. */
static inline enum prof_parse prof_padded_parse_num(struct prof_text text, struct prof_num *result)
{
	if (prof_padded_scan_num(text.data, result) == text.data + text.len)
		return PROF_PARSE_PLAIN;
	return prof_num_parse(text, 0, result);
}
#endif
