#include "format/callgrind/numbers.h"

static struct prof_text word_at(const char *at)
{
	const char *start = prof_callgrind_skip_blanks(at), *end = start;
	while (*end != '\n' && *end != '\r' && !prof_is_blank(*end))
		end++;
	return prof_text_between(start, end);
}

const char *prof_callgrind_any_position(const char *at, uint64_t *value, struct prof_error *err)
{
	struct prof_text word = word_at(at), digits = word;
	const char *after = prof_callgrind_skip_blanks(word.data + word.len);
	if (prof_text_is(word, "*"))
		return after;
	bool up = prof_text_skip(&digits, "+"), down = !up && prof_text_skip(&digits, "-");
	uint64_t number;
	if (prof_text_starts(digits, "0x") ? prof_parse_hex(digits, &number)
					   : prof_parse_uint(digits, &number)) {
		*value = up ? *value + number : down ? *value - number : number;
		return after;
	}
	if (word.len)
		prof_fail(err, "position is not a number: %.*s", PROF_QUOTE(word));
	else
		prof_fail(err, "line has too few positions");
	return NULL;
}

const char *prof_callgrind_any_cost(const char *at, struct prof_num *value, struct prof_error *err)
{
	struct prof_text word = word_at(at);
	const char *after = prof_callgrind_skip_blanks(word.data + word.len);
	enum prof_parse result = PROF_PARSE_PLAIN;
	uint64_t number;
	if (prof_text_is(word, ".")) { /* cachegrind's zero */
		*value = prof_num_of(0);
	} else if (prof_text_starts(word, "0x") && prof_parse_hex(word, &number)) {
		*value = prof_num_of((int64_t)number);
		result = number > INT64_MAX ? PROF_PARSE_RANGE : result;
	} else {
		result = prof_num_parse(word, 0, value);
	}
	if (result < PROF_PARSE_RANGE)
		return after;
	prof_fail(err, "cost %s: %.*s",
		  result == PROF_PARSE_RANGE ? "does not fit in 64 bits" : "is not a number",
		  PROF_QUOTE(word));
	return NULL;
}
