/* Takes out of a function's name what differs between instances and builds of it. */
#ifndef PROF_FILTER_RENAME_SIMPLIFY_H
#define PROF_FILTER_RENAME_SIMPLIFY_H
#include "base/buf.h"

/* Appends the name without template arguments, parameters, and the types and qualifiers around
 * them. Brackets that are part of a name stay: operator<, <module>, (*T).f, <T as Trait>::f. */
void prof_strip_signature(struct prof_buf *to, struct prof_text name);

/* For each of these, replace every match: the first list before prof_strip_signature, and the
 * second after it. Each ends in a zeroed row. */
extern const struct prof_simplification {
	const char *pattern, *replacement;
} prof_tier_simplifications[], prof_simplifications[];
#endif
