/* Function names where room is short. */
#ifndef PROF_REPORT_LABEL_H
#define PROF_REPORT_LABEL_H
#include "base/buf.h"

/* Guesses from punctuation, whatever the language. For "ns::vector<int>::push_back(int)": */
struct prof_label {
	struct prof_text family;    /* "ns": shared by functions that belong together */
	struct prof_text qualified; /* "vector::push_back" */
	struct prof_text brief;	    /* "push_back" */
};

/* The parts point into the name or into scratch. None is empty unless the name is. */
struct prof_label prof_label_of(struct prof_text name, struct prof_buf *scratch);

/* Replaces *to with the name as prof_quote_plain spells it, ending in an ellipsis if it is longer
 * than any tooltip should be. */
struct prof_text prof_label_printable(struct prof_text name, struct prof_buf *to);
/* The longest start of printable text that fits in so many columns of a monospaced font. */
struct prof_text prof_label_fit(struct prof_text text, size_t columns);
#endif
