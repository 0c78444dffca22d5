/* The numbers of a cost line. Most of a file is these, so they are read in place: the line must
 * end in LF, and each function returns where it stopped, or NULL with the error set. */
#ifndef PROF_FORMAT_CALLGRIND_NUMBERS_H
#define PROF_FORMAT_CALLGRIND_NUMBERS_H
#include "base/words.h"
#include "format/callgrind/header.h"

/* The general case of the two functions below. */
const char *prof_callgrind_any_position(const char *at, uint64_t *value, struct prof_error *err);
const char *prof_callgrind_any_cost(const char *at, struct prof_num *value, struct prof_error *err);

/* Of the bytes that end a word, only LF ends the line. */
static inline const char *prof_callgrind_skip_blanks(const char *at)
{
	while (*at == ' ' || *at == '\t' || *at == '\r')
		at++;
	return at;
}

/* A word of up to 18 decimal digits, and one space after it. NULL for any other word. */
static inline const char *prof_callgrind_short_number(const char *at, uint64_t *value)
{
	const char *start = at;
	for (*value = 0; prof_is_digit(*at); at++)
		*value = *value * 10 + (uint64_t)(*at - '0');
	if ((size_t)(at - start - 1) >= 18)
		return NULL;
	return *at == '\n' ? at : *at == ' ' ? at + 1 : NULL;
}

/* Replaces *value, to which "+3", "-3" and "*" refer. */
static inline const char *prof_callgrind_position(const char *at, uint64_t *value,
						  struct prof_error *err)
{
	if (at[0] == '*' && at[1] == ' ')
		return at + 2;
	uint64_t number;
	bool is_step = *at == '+';
	const char *after = prof_callgrind_short_number(at + is_step, &number);
	if (!after)
		return prof_callgrind_any_position(at, value, err);
	*value = is_step ? *value + number : number;
	return after;
}

static inline const char *prof_callgrind_cost(const char *at, struct prof_num *value,
					      struct prof_error *err)
{
	uint64_t number;
	const char *after = prof_callgrind_short_number(at, &number);
	if (!after)
		return prof_callgrind_any_cost(at, value, err);
	*value = prof_num_of((int64_t)number);
	return after;
}
#endif
