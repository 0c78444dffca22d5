/* The patterns of an option that may be repeated. Each remembers whether it ever matched. */
#ifndef PROF_FILTER_PATTERNS_H
#define PROF_FILTER_PATTERNS_H
#include "base/pattern.h"
#include "record/frame.h"

struct prof_patterns {
	const char *option; /* its name, for messages */
	struct prof_given_pattern {
		const char *argument;
		struct prof_text key, source; /* of KEY=RE; source.data is NULL without the "=" */
		struct prof_pattern *pattern;
		bool matched;
	} * items;
	size_t count, capacity;
	uint8_t *by_name; /* what prof_patterns_match_name found, plus one */
	size_t name_capacity;
};

PROF_OPTION_PARSER(prof_option_patterns);	/* struct prof_patterns, from RE */
PROF_OPTION_PARSER(prof_option_keyed_patterns); /* the same, from KEY=RE or KEY */

/* Apart from parsing, since the option that makes them literal may come later. */
int prof_patterns_compile(struct prof_patterns *patterns, unsigned flags, struct prof_error *err);
void prof_patterns_free(struct prof_patterns *patterns);
/* 1 or 0. */
int prof_given_pattern_match(struct prof_given_pattern *given, struct prof_text text,
			     struct prof_error *err);
/* 1 if any of them matches, or 0. */
int prof_patterns_match(struct prof_patterns *patterns, struct prof_text text,
			struct prof_error *err);
/* The same, but each name is matched only once. */
int prof_patterns_match_name(struct prof_patterns *patterns, const struct prof_name *name,
			     struct prof_error *err);
/* Warns of those that never matched. */
void prof_patterns_report(const struct prof_patterns *patterns);
#endif
