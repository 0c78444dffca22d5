/* Interning for many threads: finding an item takes no lock, and adding one locks only a part of
 * the pool. An item is a struct that holds its key at a fixed offset; it never moves or changes
 * once it can be found. */
#ifndef PROF_BASE_POOL_H
#define PROF_BASE_POOL_H
#include "base/memory.h"

#define PROF_POOL_PARTS 16
#define PROF_CACHE_LINE 64

/* Set the first three, in a static one. */
struct prof_pool {
	size_t item_size, key_offset; /* a key is in the struct, or is text behind it, with a NUL */
	/* Completes a new item. Numbers run from 1. False if memory ran out. */
	bool (*complete)(void *item, size_t key_len, uint32_t number, struct prof_arena *arena);

	/* What readers look at is kept apart from what writers change. */
	struct prof_pool_table *_Atomic tables[PROF_POOL_PARTS];
	_Alignas(PROF_CACHE_LINE) _Atomic uint32_t count;
	struct prof_pool_part {
		_Alignas(PROF_CACHE_LINE) _Atomic bool is_locked;
		uint32_t count;
		struct prof_arena arena;
	} parts[PROF_POOL_PARTS];
};

/* For text that threads share. Short text is read by whole vectors, which must not reach into a
 * neighbour that another thread is still writing. */
static inline size_t prof_pool_room(size_t len)
{
	return PROF_MAX(len + 1, PROF_PADDING);
}

/* NULL if memory ran out. */
const void *prof_pool_intern(struct prof_pool *pool, const void *key, size_t len);
/* Memory that lasts as long as the items, or NULL. Any number spreads such calls over the parts. */
void *prof_pool_alloc(struct prof_pool *pool, size_t size, uint32_t number);
void prof_pool_clear(struct prof_pool *pool);
#endif
