#include "base/unit.h"

#include <math.h>
#include <strings.h>

#define SECOND ((int64_t)PROF_BILLION)

/* In rising order within each dimension. Other spellings match in any case. */
static const struct {
	struct prof_unit unit;
	const char *spellings;
} units[] = {
	{ { "ns", "nanoseconds", PROF_TIME, 1 }, "ns nanosecond nsec nsecs" },
	{ { "us", "microseconds", PROF_TIME, 1000 },
	  "us microsecond usec usecs \xc2\xb5s \xce\xbcs" },
	{ { "ms", "milliseconds", PROF_TIME, 1000000 }, "ms millisecond msec msecs" },
	{ { "s", "seconds", PROF_TIME, SECOND }, "second sec secs" },
	{ { "min", "minutes", PROF_TIME, 60 * SECOND }, "minute" },
	{ { "h", "hours", PROF_TIME, 3600 * SECOND }, "hour hr hrs" },
	{ { "bytes", "bytes", PROF_SIZE, 1 }, "byte b" },
	{ { "KiB", "kilobytes", PROF_SIZE, (int64_t)1 << 10 }, "kib kilobyte kb k" },
	{ { "MiB", "megabytes", PROF_SIZE, (int64_t)1 << 20 }, "mib megabyte mb m" },
	{ { "GiB", "gigabytes", PROF_SIZE, (int64_t)1 << 30 }, "gib gigabyte gb g" },
	{ { "TiB", "terabytes", PROF_SIZE, (int64_t)1 << 40 }, "tib terabyte tb t" },
};

static bool same_letters(struct prof_text a, struct prof_text b)
{
	return a.len == b.len && strncasecmp(a.data, b.data, a.len) == 0;
}

const struct prof_unit *prof_unit_find(struct prof_text name)
{
	for (size_t i = 0; i < PROF_COUNT_OF(units); i++) {
		const struct prof_unit *unit = &units[i].unit;
		if (prof_text_is(name, unit->symbol) ||
		    same_letters(name, prof_text_of(unit->long_name)))
			return unit;
		for (struct prof_text rest = prof_text_of(units[i].spellings); rest.data;)
			if (same_letters(name, prof_text_cut(&rest, ' ')))
				return unit;
	}
	return NULL;
}

bool prof_parse_quantity(struct prof_text text, enum prof_dimension dimension,
			 struct prof_num *result)
{
	text = prof_text_trim(text);
	struct prof_text number = text;
	while (number.len && !strchr("0123456789.", number.data[number.len - 1]))
		number.len--;
	if (prof_num_parse(number, 0, result) >= PROF_PARSE_RANGE)
		return false;
	struct prof_text name =
		prof_text_trim(prof_text_between(number.data + number.len, text.data + text.len));
	if (!name.len)
		return dimension == PROF_SIZE || prof_num_is_zero(*result);
	bool minutes = dimension == PROF_TIME && prof_text_is(name, "m");
	const struct prof_unit *unit = prof_unit_find(minutes ? PROF_TEXT("min") : name);
	return unit && unit->dimension == dimension && prof_num_scale(result, unit->factor, 1);
}

/* Thousands apart, and decimals only where they matter to a reader. */
static void put_count(struct prof_buf *buf, struct prof_num value)
{
	double size = fabs(prof_num_to_double(value));
	if (size >= 1000)
		value = prof_num_of(prof_num_round(value));
	else if (size >= 0.1)
		prof_num_from_double(round(prof_num_to_double(value) * 1000) / 1000, &value);
	char digits[PROF_NUMBER_ROOM];
	const char *end = prof_format_num(digits, value);
	for (const char *p = digits; p < end; p++) {
		prof_buf_putc(buf, *p);
		if (size >= 1000 && *p != '-' && p + 1 < end && (end - p) % 3 == 1)
			prof_buf_putc(buf, ',');
	}
}

void prof_buf_put_quantity(struct prof_buf *buf, struct prof_num value, struct prof_text unit_name)
{
	const struct prof_unit *unit = prof_unit_find(unit_name);
	if (!unit || prof_num_is_zero(value)) {
		put_count(buf, value);
		return;
	}
	double amount = prof_num_to_double(value) * (double)unit->factor;
	const struct prof_unit *shown = NULL;
	for (size_t i = 0; i < PROF_COUNT_OF(units); i++) {
		const struct prof_unit *larger = &units[i].unit;
		/* Seconds serve up to 1000, as people compare them more easily than minutes. */
		double from = larger->dimension == PROF_TIME && shown
				      ? 999.5 * (double)shown->factor
				      : (double)larger->factor;
		if (larger->dimension == unit->dimension && (!shown || fabs(amount) >= from))
			shown = larger;
	}
	if (!shown)
		return;
	amount /= (double)shown->factor;
	int decimals = fabs(amount) >= 99.95 ? 0 : fabs(amount) >= 9.995 ? 1 : 2;
	if (shown->factor == 1 && amount == round(amount))
		decimals = 0;
	bool is_bytes = shown->dimension == PROF_SIZE && shown->factor == 1;
	prof_buf_printf(buf, "%.*f %s", decimals, amount, is_bytes ? "B" : shown->symbol);
}
