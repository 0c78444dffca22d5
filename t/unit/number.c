#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/digits.h"
#include "base/unit.h"

static const char *spelled(struct prof_num value)
{
	static char text[PROF_NUMBER_ROOM + PROF_PADDING];
	*prof_format_num(text, value) = '\0';
	return text;
}

static struct prof_num number(const char *text)
{
	struct prof_num value;
	assert_in_range(prof_num_parse(prof_text_of(text), 0, &value), 0, PROF_PARSE_EXPONENT);
	return value;
}

static void parses_exactly(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		int shift;
		enum prof_parse outcome;
		const char *value;
	} cases[] = {
		{ "9223372036854775807", 0, PROF_PARSE_PLAIN, "9223372036854775807" },
		{ "-9223372036854775808", 0, PROF_PARSE_PLAIN, "-9223372036854775808" },
		{ "9223372036854775808", 0, PROF_PARSE_RANGE, NULL },
		{ "18446744073709551616", 0, PROF_PARSE_RANGE, NULL },
		{ "1695835542514261.123", 3, PROF_PARSE_PLAIN, "1695835542514261123" },
		{ "1.23456", 3, PROF_PARSE_PLAIN, "1234.56" },
		{ "-0.25", 0, PROF_PARSE_PLAIN, "-0.25" },
		{ "0.10000000000000001", 0, PROF_PARSE_PLAIN, "0.1" },
		{ "0.0000000005", 0, PROF_PARSE_PLAIN, "0.000000001" },
		{ "0.9999999996", 0, PROF_PARSE_PLAIN, "1" },
		{ "+.5", 0, PROF_PARSE_PLAIN, "0.5" },
		{ "5.", 0, PROF_PARSE_PLAIN, "5" },
		{ "000000000000000000000000000000000000000007", 0, PROF_PARSE_PLAIN, "7" },
		{ "1.5e+09", 0, PROF_PARSE_EXPONENT, "1500000000" },
		{ "1e-999999999999", 0, PROF_PARSE_EXPONENT, "0" },
		{ "0e999999999999", 0, PROF_PARSE_EXPONENT, "0" },
		{ "1e19", 0, PROF_PARSE_RANGE, NULL },
		{ "1e", 0, PROF_PARSE_MALFORMED, NULL },
		{ "1,5", 0, PROF_PARSE_MALFORMED, NULL },
		{ "1234567:", 0, PROF_PARSE_MALFORMED, NULL },
		{ "-", 0, PROF_PARSE_MALFORMED, NULL },
		{ "nan", 0, PROF_PARSE_MALFORMED, NULL },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(cases); i++) {
		struct prof_num value;
		assert_int_equal(
			prof_num_parse(prof_text_of(cases[i].text), cases[i].shift, &value),
			cases[i].outcome);
		char padded[128] = { 0 };
		struct prof_text text = { padded, (size_t)snprintf(padded, sizeof padded, "%s",
								   cases[i].text) };
		if (!cases[i].shift)
			assert_int_equal(prof_padded_parse_num(text, &value), cases[i].outcome);
		if (cases[i].value)
			assert_string_equal(spelled(value), cases[i].value);
	}
}

static void agrees_with_printf(void **state)
{
	(void)state;
	uint64_t seed = 1;
	for (unsigned i = 0; i < 200000; i++) {
		seed = seed * 6364136223846793005u + 1442695040888963407u;
		uint64_t value = seed >> i % 64, parsed;
		char ours[PROF_NUMBER_ROOM], theirs[PROF_NUMBER_ROOM];
		*prof_format_uint(ours, value) = '\0';
		snprintf(theirs, sizeof theirs, "%llu", (unsigned long long)value);
		assert_string_equal(ours, theirs);
		assert_true(prof_parse_uint(prof_text_of(theirs), &parsed) && parsed == value);
		*prof_format_hex(ours, value) = '\0';
		snprintf(theirs, sizeof theirs, "%llx", (unsigned long long)value);
		assert_string_equal(ours, theirs);
		assert_true(prof_parse_hex(prof_text_of(theirs), &parsed) && parsed == value);
		struct prof_num fixed = { (int64_t)seed >> i % 64,
					  (int64_t)(value % PROF_BILLION) };
		assert_int_equal(prof_num_compare(number(spelled(fixed)), fixed), 0);
		struct prof_num read = { 0 };
		fixed.billionths -= fixed.billionths % (1 + i % 3 * 9);
		prof_padded_parse_num(prof_text_of(spelled(fixed)), &read);
		assert_int_equal(prof_num_compare(read, fixed), 0);
	}
}

static void adds_and_scales(void **state)
{
	(void)state;
	struct prof_num value = number("0.7");
	assert_true(prof_num_add(&value, number("-1.9")));
	assert_string_equal(spelled(value), "-1.2");
	assert_true(prof_num_subtract(&value, number("-1.3")));
	assert_string_equal(spelled(value), "0.1");
	value = number("9223372036854775807.5");
	assert_false(prof_num_add(&value, number("0.5")));
	value = number("9223372036854775807");
	assert_true(prof_num_scale(&value, INT64_MAX - 1, INT64_MAX));
	assert_string_equal(spelled(value), "9223372036854775806");
	assert_false(prof_num_scale(&value, 3, 2));
	value = number("-2");
	assert_true(prof_num_scale(&value, 1, 3));
	assert_string_equal(spelled(value), "-0.666666667");
}

static void shows_units_to_people(void **state)
{
	(void)state;
	static const char *const cases[][3] = {
		{ "1234000000", "ns", "1.23 s" },
		{ "999600", "ns", "1.00 ms" },
		{ "17", "ns", "17 ns" },
		{ "-45", "MiB", "-45.0 MiB" },
		{ "1023", "bytes", "1023 B" },
		{ "7200", "s", "120 min" },
		{ "-1234567", "count", "-1,234,567" },
		{ "2.5", "", "2.5" },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(cases); i++) {
		struct prof_buf shown = { 0 };
		prof_buf_put_quantity(&shown, number(cases[i][0]), prof_text_of(cases[i][1]));
		assert_string_equal(prof_buf_string(&shown), cases[i][2]);
		prof_buf_free(&shown);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parses_exactly),
		cmocka_unit_test(agrees_with_printf),
		cmocka_unit_test(adds_and_scales),
		cmocka_unit_test(shows_units_to_people),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
