/* Numbers distinct byte strings 0, 1, 2, ... in the order in which they were added, so that what
 * belongs to them can sit in plain arrays. Zeroed is empty. One thread only. */
#ifndef PROF_BASE_SET_H
#define PROF_BASE_SET_H
#include "base/memory.h"

#define PROF_SET_NONE UINT32_MAX

struct prof_set {
	struct prof_text *keys; /* copies: 8-byte aligned, followed by NUL, never moved */
	uint32_t count;
	size_t key_capacity, slot_count;
	struct prof_set_slot *slots;
	struct prof_arena arena;
};

/* The key's number, which is the old count if it is new. PROF_SET_NONE if memory ran out. */
uint32_t prof_set_add(struct prof_set *set, const void *key, size_t len);
/* PROF_SET_NONE if absent. */
uint32_t prof_set_find(const struct prof_set *set, const void *key, size_t len);
void prof_set_free(struct prof_set *set);
#endif
