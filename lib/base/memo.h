/* Remembers what was worked out from a piece of text. Zeroed is empty. One thread only. */
#ifndef PROF_BASE_MEMO_H
#define PROF_BASE_MEMO_H
#include "base/map.h"

struct prof_memo {
	struct prof_map index;
	struct prof_arena arena;
};

/* The struct of `size` bytes kept for this text, or NULL if memory ran out. Its first member must
 * be a struct prof_text, which holds a copy of the text; the rest is zero the first time. */
void *prof_memo_get(struct prof_memo *memo, struct prof_text text, size_t size);
/* Forgets everything. It can be used again. */
void prof_memo_clear(struct prof_memo *memo);
#endif
