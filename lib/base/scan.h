/* Looks at 16 bytes at once. Only the baseline of each architecture is used here; long searches go
 * through memchr, which picks wider instructions at run time. */
#ifndef PROF_BASE_SCAN_H
#define PROF_BASE_SCAN_H
#include <endian.h>
#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/text.h"

#define PROF_VECTOR_SIZE 16

/* Comparing one of these with a number gives -1 or 0 for each byte. Bytes from 0x80 are negative.
 */
typedef int8_t prof_vector __attribute__((vector_size(PROF_VECTOR_SIZE)));

static inline prof_vector prof_vector_at(const char *p)
{
	prof_vector bytes;
	memcpy(&bytes, p, sizeof bytes);
	return bytes;
}

/* Bit i is set where the comparison held for byte i. */
static inline uint32_t prof_vector_bits(prof_vector held)
{
#ifdef __SSE2__
	return (uint32_t)_mm_movemask_epi8((__m128i)held);
#else
	uint32_t bits = 0;
	for (unsigned i = 0; i < PROF_VECTOR_SIZE; i++)
		bits |= (uint32_t)(held[i] & 1) << i;
	return bits;
#endif
}

/* The rest are for short text with padding behind it (see base/memory.h), where a call to the C
 * library would cost more than the work. */

/* The first such byte, or end. */
static inline const char *prof_padded_find(const char *p, const char *end, char byte)
{
	for (; p < end; p += 2 * PROF_VECTOR_SIZE) {
		uint32_t bits =
			prof_vector_bits(prof_vector_at(p) == (int8_t)byte) |
			prof_vector_bits(prof_vector_at(p + PROF_VECTOR_SIZE) == (int8_t)byte)
				<< 16;
		if (bits) {
			p += __builtin_ctz(bits);
			break;
		}
	}
	return p < end ? p : end;
}

static inline bool prof_padded_equal(const char *a, const char *b, size_t len)
{
	if (len > 2 * PROF_VECTOR_SIZE)
		return memcmp(a, b, len) == 0;
	uint64_t same = prof_vector_bits(prof_vector_at(a) == prof_vector_at(b)) |
			prof_vector_bits(prof_vector_at(a + PROF_VECTOR_SIZE) ==
					 prof_vector_at(b + PROF_VECTOR_SIZE))
				<< PROF_VECTOR_SIZE;
	return (size_t)__builtin_ctzll(~same) >= len;
}

/* The length of the longest start that both have. */
static inline size_t prof_padded_shared(struct prof_text a, struct prof_text b)
{
	const size_t stride = 4 * PROF_VECTOR_SIZE;
	size_t len = a.len < b.len ? a.len : b.len, at = 0;
	for (; at < len; at += stride) {
		prof_vector same = prof_vector_at(a.data + at) == prof_vector_at(b.data + at);
#pragma GCC unroll 3
		for (size_t i = PROF_VECTOR_SIZE; i < stride; i += PROF_VECTOR_SIZE)
			same &= prof_vector_at(a.data + at + i) == prof_vector_at(b.data + at + i);
		if (prof_vector_bits(same) != UINT16_MAX)
			break;
	}
	for (uint32_t same = UINT16_MAX; at < len && same == UINT16_MAX;
	     at += (size_t)__builtin_ctz(~same))
		same = prof_vector_bits(prof_vector_at(a.data + at) == prof_vector_at(b.data + at));
	return at < len ? at : len;
}

/* A cheap stand-in for a hash, good enough to pick a place in a cache. */
static inline uint64_t prof_padded_fingerprint(struct prof_text text)
{
	uint64_t first, middle, last;
	memcpy(&first, text.data, sizeof first);
	if (text.len <= sizeof first)
		return text.len ? le64toh(first) << (64 - 8 * text.len) : 0;
	memcpy(&middle, text.data + (text.len - sizeof last) / 2, sizeof middle);
	memcpy(&last, text.data + text.len - sizeof last, sizeof last);
	return (first * 31 + middle) * 1021 + last + text.len;
}

/* Returns the end of the copy, and may overwrite the padding behind that. */
static inline char *prof_padded_copy(char *to, struct prof_text text)
{
	const size_t half = 2 * PROF_VECTOR_SIZE;
	if (text.len > 2 * half)
		return mempcpy(to, text.data, text.len);
	memcpy(to, text.data, half);
	memcpy(to + half, text.data + half, half);
	return to + text.len;
}
#endif
