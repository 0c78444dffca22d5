/* Finds out, while a thread's B and E events are read, whether every E that has a name has that of
 * the innermost B. Nearly always it has, and then they can be passed on as they are. Stretches of a
 * file are checked on their own and then joined. Zeroed is empty. */
#ifndef PROF_FORMAT_CHROME_NESTING_H
#define PROF_FORMAT_CHROME_NESTING_H
#include "trace/interval.h"

struct prof_chrome_nesting {
	/* The ends whose begins came before the stretch, and then the begins that are open. */
	const struct prof_frame **frames;
	size_t early, count, capacity;
	bool is_broken;
};

/* `frame` is NULL for an end without a name. */
static inline void prof_chrome_nesting_add(struct prof_chrome_nesting *nesting, bool is_begin,
					   const struct prof_frame *frame)
{
	if (!is_begin && nesting->count > nesting->early) {
		nesting->is_broken |= nesting->frames[--nesting->count] != frame && frame;
	} else if (nesting->count < PROF_MAX_DEPTH &&
		   PROF_GROW(nesting->frames, nesting->capacity, nesting->count + 1)) {
		nesting->frames[nesting->count++] = frame;
		nesting->early += !is_begin;
	} else {
		nesting->is_broken = true;
	}
}

/* Goes on with a later stretch. */
static inline void prof_chrome_nesting_join(struct prof_chrome_nesting *nesting,
					    const struct prof_chrome_nesting *later)
{
	for (size_t i = 0; i < later->count; i++)
		prof_chrome_nesting_add(nesting, i >= later->early, later->frames[i]);
	nesting->is_broken |= later->is_broken;
}
#endif
