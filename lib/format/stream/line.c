#include "format/stream/line.h"

#include "base/scan.h"

/* The tabs among the first bytes of a line are found all at once, as bits. */
#define HEAD 128

static inline uint64_t find_bytes(const char *p, int8_t byte)
{
	uint64_t bits = 0;
#pragma GCC unroll 4
	for (unsigned at = 0; at < HEAD / 2; at += PROF_VECTOR_SIZE)
		bits |= (uint64_t)prof_vector_bits(prof_vector_at(p + at) == byte) << at;
	return bits;
}

static inline uint64_t bits_below(size_t count)
{
	return count < 64 ? ~(UINT64_MAX << count) : UINT64_MAX;
}

static inline struct prof_text column_between(const char *start, const char *end)
{
	size_t len = (size_t)(end - start);
	return (struct prof_text){ start, len - ((len == 1) & (*start == '-')) };
}

void prof_line_split(struct prof_text text, struct prof_line *line)
{
	const char *start = text.data, *last = start + text.len;
	size_t len = text.len;
	/* A line that ends in the first half needs no second, which may lie past the padding. */
	uint64_t low = find_bytes(start, '\t') & bits_below(len);
	size_t second = len > HEAD / 2 ? HEAD / 2 : len;
	uint64_t high = find_bytes(start + second, '\t') & bits_below(len - second);
	const char *column = start, *separator = last;
#pragma GCC unroll 8
	for (size_t i = 0; i < PROF_STREAM_COLUMNS; i++) {
		if (low) {
			separator = start + __builtin_ctzll(low);
			low &= low - 1;
		} else if (high) {
			separator = start + HEAD / 2 + __builtin_ctzll(high);
			high &= high - 1;
		} else {
			separator =
				len > HEAD ? memchr(column, '\t', (size_t)(last - column)) : NULL;
			separator = separator ? separator : last;
		}
		line->columns[i] = column_between(column, separator);
		column = separator + (separator < last);
	}
	line->has_more_columns = separator < last;
}
