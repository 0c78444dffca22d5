/* Numbers from and to text. */
#include "base/digits.h"
#include "base/words.h"

const uint64_t prof_powers_of_ten[10] = {
	1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, PROF_EIGHT_DIGITS, PROF_BILLION
};

static inline const char *scan_uint(const char *p, const char *end, uint64_t *value)
{
	const char *start = p;
	uint64_t sum = 0;
	for (; end - p >= 8 && p - start < 16 && !prof_non_digits(prof_load_digits(p)); p += 8)
		sum = sum * PROF_EIGHT_DIGITS + prof_value_of_digits(prof_load_digits(p));
	for (; p < end && prof_is_digit(*p); p++) {
		uint64_t digit = (uint64_t)(*p - '0');
		if (sum >= UINT64_MAX / 10 && (sum > UINT64_MAX / 10 || digit > UINT64_MAX % 10))
			return NULL;
		sum = sum * 10 + digit;
	}
	*value = sum;
	return p == start ? NULL : p;
}

const char *prof_scan_uint(const char *p, const char *end, uint64_t *value)
{
	return scan_uint(p, end, value);
}

const char *prof_scan_hex(const char *p, const char *end, uint64_t *value)
{
	/* One more than the digit's value. */
	static const unsigned char digits[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16
	};
	const char *start = p;
	uint64_t sum = 0;
	for (; p < end && digits[(unsigned char)*p]; p++) {
		if (sum >> 60)
			return NULL;
		sum = sum << 4 | (digits[(unsigned char)*p] - 1u);
	}
	*value = sum;
	return p == start ? NULL : p;
}

bool prof_parse_uint(struct prof_text text, uint64_t *value)
{
	return text.len &&
	       scan_uint(text.data, text.data + text.len, value) == text.data + text.len;
}

bool prof_parse_int(struct prof_text text, int64_t *value)
{
	bool negative = prof_text_skip(&text, "-");
	uint64_t magnitude;
	if (!prof_parse_uint(text, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
		return false;
	*value = (int64_t)(negative ? 0 - magnitude : magnitude);
	return true;
}

bool prof_parse_hex(struct prof_text text, uint64_t *value)
{
	if (!prof_text_skip(&text, "0x"))
		prof_text_skip(&text, "0X");
	return text.len &&
	       prof_scan_hex(text.data, text.data + text.len, value) == text.data + text.len;
}

/* Adds what follows an "e" to *power, saturating well beyond any number that fits. */
static bool parse_exponent(const char *p, const char *end, int64_t *power)
{
	bool negative = p < end && *p == '-';
	p += p < end && (*p == '-' || *p == '+');
	int64_t exponent = 0;
	const char *start = p;
	for (; p < end && prof_is_digit(*p); p++)
		if (exponent < PROF_BILLION)
			exponent = exponent * 10 + (*p - '0');
	*power += negative ? -exponent : exponent;
	return p == end && p != start;
}

/* digits * 10^power billionths, with digits below 10^36. */
static bool from_scientific(prof_wide digits, int64_t power, bool negative, struct prof_num *result)
{
	for (; power > 0 && digits; power--) {
		if (digits >> 100)
			return false;
		digits *= 10;
	}
	prof_wide divisor = 1;
	for (; power < 0 && divisor / 10 <= digits; power++)
		divisor *= 10;
	if (divisor > 1)
		digits = (digits + divisor / 2) / divisor;
	return prof_num_from_wide(negative ? -digits : digits, result);
}

static enum prof_parse parse_any(const char *p, const char *end, int shift, struct prof_num *result)
{
	bool negative = *p == '-', after_point = false, any = false;
	prof_wide digits = 0;
	int64_t power = shift + 9;
	for (p += *p == '-' || *p == '+'; p < end; p++) {
		if (*p == '.' && !after_point) {
			after_point = true;
		} else if (!prof_is_digit(*p)) {
			break;
		} else {
			bool kept = !(digits >> 112);
			digits = kept ? digits * 10 + (*p - '0') : digits;
			power += !kept - after_point;
			any = true;
		}
	}
	if (!any || (p < end && ((*p | 0x20) != 'e' || !parse_exponent(p + 1, end, &power))))
		return PROF_PARSE_MALFORMED;
	if (!from_scientific(digits, power, negative, result))
		return PROF_PARSE_RANGE;
	return p < end ? PROF_PARSE_EXPONENT : PROF_PARSE_PLAIN;
}

enum prof_parse prof_num_parse(struct prof_text text, int shift, struct prof_num *result)
{
	if (!text.len)
		return PROF_PARSE_MALFORMED;
	/* Nearly every number is unsigned, with at most nine decimals. */
	const char *end = text.data + text.len;
	uint64_t whole, decimals = 0;
	const char *p = scan_uint(text.data, end, &whole);
	if (!p || shift < 0 || shift > 9)
		return parse_any(text.data, end, shift, result);
	int places = 0;
	if (p < end) {
		if (*p != '.' || end - p > 10 || scan_uint(p + 1, end, &decimals) != end)
			return parse_any(text.data, end, shift, result);
		places = (int)(end - p) - 1;
	}
	uint64_t billionths = 0;
	if (places <= shift) {
		decimals *= prof_powers_of_ten[shift - places];
	} else {
		uint32_t unit = (uint32_t)prof_powers_of_ten[places - shift];
		billionths = (uint32_t)decimals % unit * prof_powers_of_ten[9 - (places - shift)];
		decimals = (uint32_t)decimals / unit;
	}
	result->billionths = (int64_t)billionths;
	if (__builtin_mul_overflow(whole, prof_powers_of_ten[shift], &result->whole) ||
	    __builtin_add_overflow(result->whole, decimals, &result->whole))
		return PROF_PARSE_RANGE;
	return PROF_PARSE_PLAIN;
}

/* The digits of a number below 10^8, the first in the lowest byte. */
static inline uint64_t spread_digits(uint64_t value)
{
	uint64_t fours = value / 10000 | value % 10000 << 32;
	uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007fu;
	uint64_t twos = high | (fours - high * 100) << 16;
	high = (twos * 103 >> 10) & 0x000f000f000f000fu;
	return high | (twos - high * 10) << 8;
}

static inline char *put_digits(char *to, uint64_t digits, unsigned count)
{
	uint64_t word = htole64(digits | PROF_EVERY_BYTE('0'));
	memcpy(to, &word, sizeof word);
	return to + count;
}

static inline char *put_leading_digits(char *to, uint64_t value)
{
	uint64_t digits = spread_digits(value);
	unsigned zeros = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
	return put_digits(to, digits >> 8 * zeros, 8 - zeros);
}

char *prof_format_uint(char *to, uint64_t value)
{
	if (value < PROF_EIGHT_DIGITS)
		return put_leading_digits(to, value);
	uint64_t high = value / PROF_EIGHT_DIGITS;
	if (high < PROF_EIGHT_DIGITS) {
		to = put_leading_digits(to, high);
	} else {
		to = put_leading_digits(to, high / PROF_EIGHT_DIGITS);
		to = put_digits(to, spread_digits(high % PROF_EIGHT_DIGITS), 8);
	}
	return put_digits(to, spread_digits(value % PROF_EIGHT_DIGITS), 8);
}

char *prof_format_int(char *to, int64_t value)
{
	return prof_format_num(to, prof_num_of(value));
}

char *prof_format_hex(char *to, uint64_t value)
{
	char *end = to + (67 - __builtin_clzll(value | 1)) / 4;
	for (char *p = end; p > to; value >>= 4)
		*--p = "0123456789abcdef"[value & 15];
	return end;
}

char *prof_format_num(char *to, struct prof_num value)
{
	uint64_t whole = (uint64_t)value.whole, billionths = (uint64_t)value.billionths;
	if (value.whole < 0) {
		*to++ = '-';
		whole = 0 - whole - (billionths != 0);
		billionths = billionths ? PROF_BILLION - billionths : 0;
	}
	to = prof_format_uint(to, whole);
	if (!billionths)
		return to;
	*to++ = '.';
	*to++ = (char)('0' + billionths / PROF_EIGHT_DIGITS);
	uint64_t digits = spread_digits(billionths % PROF_EIGHT_DIGITS);
	return put_digits(to, digits, digits ? 8 - (unsigned)__builtin_clzll(digits) / 8 : 0);
}
