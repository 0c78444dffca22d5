/* A stack of open begins, which makes spans of them and their ends. Zeroed is empty. */
#ifndef PROF_TRACE_PAIRS_H
#define PROF_TRACE_PAIRS_H
#include "trace/outlet.h"

/* An end looks for its begin among this many, to keep the time linear. */
#define PROF_SEARCHED_DEPTH 1000

/* Finds the one attr, such as a category, that a format's ends are taken to repeat from their
 * begins. Empty if there is none. A leave then says only where its end differs. */
typedef struct prof_text prof_repeated_attr(struct prof_text attrs);

struct prof_pairs {
	prof_repeated_attr *repeated_attr; /* or NULL */
	struct prof_begin {
		struct prof_num time, reading;
		const struct prof_frame *frame;
		const struct prof_thread *thread; /* or NULL */
		unsigned flags;
		size_t attrs_start;
	} * open;
	uint32_t depth;
	size_t capacity;
	struct prof_buf attrs, own_attrs;
};

int prof_pairs_begin(struct prof_pairs *pairs, const struct prof_interval *begin,
		     struct prof_error *err);
/* The depth of the innermost begin of this frame, or 0. */
uint32_t prof_pairs_find(const struct prof_pairs *pairs, const struct prof_frame *frame);
/* Makes the begin at this depth the innermost. */
void prof_pairs_raise(struct prof_pairs *pairs, uint32_t depth);
/* Makes *stray, ready to be put and valid until the next call, of an end that closes nothing. */
void prof_pairs_stray(struct prof_pairs *pairs, const struct prof_interval *end,
		      struct prof_interval *stray);
/* Closes the innermost begin and makes *span of the two, valid until the next call. With a NULL end
 * it is an unclosed span. */
void prof_pairs_end(struct prof_pairs *pairs, const struct prof_interval *end,
		    struct prof_interval *span);
/* Puts the record for the next begin, end or point of a thread. An end closes the innermost begin
 * of its name with all inside it, or else the innermost. */
int prof_pairs_put(struct prof_pairs *pairs, struct prof_outlet *outlet,
		   const struct prof_thread *thread, const struct prof_interval *interval,
		   struct prof_error *err);
void prof_pairs_free(struct prof_pairs *pairs);
#endif
