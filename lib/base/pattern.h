/* Regular expressions: PCRE2, unanchored, on the characters of UTF-8, where each invalid byte is a
 * character too. One in plain ASCII that spells a byte above \x7f matches bytes. A pattern serves
 * one thread at a time. */
#ifndef PROF_BASE_PATTERN_H
#define PROF_BASE_PATTERN_H
#include "base/option.h"

struct prof_pattern;

enum prof_pattern_flag {
	PROF_PATTERN_LITERAL = 1,
	PROF_PATTERN_WHOLE = 2, /* must match all of the text */
	PROF_PATTERN_CASELESS = 4,
};

struct prof_pattern *prof_pattern_new(struct prof_text source, unsigned flags,
				      struct prof_error *err);
void prof_pattern_free(struct prof_pattern *pattern);
const char *prof_pattern_source(const struct prof_pattern *pattern);
/* 1 or 0. It fails if the match needs too many steps. */
int prof_pattern_match(struct prof_pattern *pattern, struct prof_text text, struct prof_error *err);
/* A few replacements in a row can multiply a length beyond any memory. */
#define PROF_MAX_REPLACED ((size_t)16 << 20)
/* Appends text with its first match, or every match, replaced; $1 stands for a group. Returns the
 * number of matches. It fails if the text would grow past PROF_MAX_REPLACED. */
int prof_pattern_replace(struct prof_pattern *pattern, struct prof_text text,
			 struct prof_text replacement, bool every, struct prof_buf *result,
			 struct prof_error *err);

PROF_OPTION_PARSER(prof_option_pattern); /* struct prof_pattern * */
#endif
