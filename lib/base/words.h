/* Words: runs of bytes between spaces and tabs. */
#ifndef PROF_BASE_WORDS_H
#define PROF_BASE_WORDS_H
#include "base/text.h"

static inline bool prof_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool prof_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool prof_is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

/* Takes the first word, and the blanks before it, off *rest. Empty if there is none. */
static inline struct prof_text prof_first_word(struct prof_text *rest)
{
	size_t start = 0;
	while (start < rest->len && prof_is_blank(rest->data[start]))
		start++;
	size_t end = start;
	while (end < rest->len && !prof_is_blank(rest->data[end]))
		end++;
	struct prof_text word = { rest->data + start, end - start };
	*rest = (struct prof_text){ rest->data + end, rest->len - end };
	return word;
}

/* Takes the last word, and the blanks after it, off *rest. Empty if there is none. */
static inline struct prof_text prof_last_word(struct prof_text *rest)
{
	size_t end = rest->len;
	while (end && prof_is_blank(rest->data[end - 1]))
		end--;
	size_t start = end;
	while (start && !prof_is_blank(rest->data[start - 1]))
		start--;
	rest->len = start;
	return (struct prof_text){ rest->data + start, end - start };
}

/* The number of decimal digits at the end of text. */
static inline size_t prof_trailing_digits(struct prof_text text)
{
	size_t count = 0;
	while (count < text.len && prof_is_digit(text.data[text.len - 1 - count]))
		count++;
	return count;
}

static inline bool prof_is_digits(struct prof_text text)
{
	return text.len && prof_trailing_digits(text) == text.len;
}
#endif
