/* The shortest text that parts a function from its namesakes: "get (db.js)", "get (db.js:12)". */
#ifndef PROF_FUNCTION_LABEL_H
#define PROF_FUNCTION_LABEL_H
#include "base/pattern.h"
#include "function/home.h"

struct prof_namesake {
	const struct prof_name *function;
	const struct prof_home *home;
};

/* Sets the label of each of two or more functions that share a name. It reorders them. */
void prof_label_namesakes(struct prof_namesake *namesakes, size_t count);
/* As prof_pattern_match, on the name and then on its label. */
int prof_function_matches(struct prof_pattern *pattern, const struct prof_name *function,
			  struct prof_error *err);
#endif
