/* Exact fixed-point numbers, for values and times. Sums are the same in any order. */
#ifndef PROF_BASE_NUMBER_H
#define PROF_BASE_NUMBER_H
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

#define PROF_BILLION 1000000000
/* Room that the prof_format_* functions may write to. */
#define PROF_NUMBER_ROOM 40

/* whole + billionths / 10^9, with 0 <= billionths < 10^9: -0.25 is { -1, 750000000 }. */
struct prof_num {
	int64_t whole;
	int64_t billionths;
};

__extension__ typedef __int128 prof_wide;

#define prof_fail_overflow(err) prof_fail(err, "a sum does not fit in 64 bits")

static inline struct prof_num prof_num_of(int64_t whole)
{
	return (struct prof_num){ whole, 0 };
}

static inline bool prof_num_is_zero(struct prof_num a)
{
	return !(a.whole | a.billionths);
}

static inline bool prof_num_less(struct prof_num a, struct prof_num b)
{
	return a.whole != b.whole ? a.whole < b.whole : a.billionths < b.billionths;
}

static inline int prof_num_compare(struct prof_num a, struct prof_num b)
{
	return prof_num_less(b, a) - prof_num_less(a, b);
}

/* *sum += b. False on overflow. No branch, since on a fine clock carries come at random. */
static inline bool prof_num_add(struct prof_num *sum, struct prof_num b)
{
	int64_t whole, billionths = sum->billionths + b.billionths;
	bool carry = billionths >= PROF_BILLION;
	bool wrapped = __builtin_add_overflow(sum->whole, b.whole, &whole);
	wrapped ^= __builtin_add_overflow(whole, carry, &sum->whole);
	sum->billionths = billionths - (-(int64_t)carry & PROF_BILLION);
	return !wrapped;
}

/* *difference -= b. False on overflow. */
static inline bool prof_num_subtract(struct prof_num *difference, struct prof_num b)
{
	int64_t whole, billionths = difference->billionths - b.billionths;
	bool borrow = billionths < 0;
	bool wrapped = __builtin_sub_overflow(difference->whole, b.whole, &whole);
	wrapped ^= __builtin_sub_overflow(whole, borrow, &difference->whole);
	difference->billionths = billionths + (-(int64_t)borrow & PROF_BILLION);
	return !wrapped;
}

/* The number as a count of billionths, and back. False if it does not fit. */
static inline prof_wide prof_num_to_wide(struct prof_num a)
{
	return (prof_wide)a.whole * PROF_BILLION + a.billionths;
}
bool prof_num_from_wide(prof_wide billionths, struct prof_num *result);

/* *a = *a * times / over, to the nearest billionth; over > 0. False on overflow. */
bool prof_num_scale(struct prof_num *a, int64_t times, int64_t over);
/* The nearest integer, halves up. */
int64_t prof_num_round(struct prof_num a);
double prof_num_to_double(struct prof_num a);
/* To the nearest billionth. False for NaN and for what does not fit. */
bool prof_num_from_double(double value, struct prof_num *result);

enum prof_parse {
	PROF_PARSE_PLAIN,    /* digits, with an optional sign and point */
	PROF_PARSE_EXPONENT, /* read, but written like 1.5e+09 */
	PROF_PARSE_RANGE,    /* this and what follows are failures */
	PROF_PARSE_MALFORMED,
};

/* Reads all of text, times 10^shift (3 turns microseconds into nanoseconds), rounded to nine
 * decimals. */
enum prof_parse prof_num_parse(struct prof_text text, int shift, struct prof_num *result);

/* These read digits from p up to end, and return where they stopped: NULL if there is no digit or
 * the number needs more than 64 bits. */
const char *prof_scan_uint(const char *p, const char *end, uint64_t *value);
const char *prof_scan_hex(const char *p, const char *end, uint64_t *value);
/* These read all of text. Hexadecimal may start with "0x". */
bool prof_parse_uint(struct prof_text text, uint64_t *value);
bool prof_parse_int(struct prof_text text, int64_t *value);
bool prof_parse_hex(struct prof_text text, uint64_t *value);

/* These write digits, without a NUL, and return their end. */
char *prof_format_uint(char *to, uint64_t value);
char *prof_format_int(char *to, int64_t value);
char *prof_format_hex(char *to, uint64_t value);
char *prof_format_num(char *to, struct prof_num value);
#endif
