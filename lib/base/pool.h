/* Interning for many threads: finding an item takes no lock, and adding one locks only a part of
 * the pool. An item is a struct that starts with its key, or has it as text in front; it never
 * moves or changes once it can be found. */
#ifndef PROF_BASE_POOL_H
#define PROF_BASE_POOL_H
#include "base/memory.h"

#define PROF_POOL_PARTS 16
#define PROF_CACHE_LINE 64

/* Set the first three, in a static one. */
struct prof_pool {
	size_t item_size;
	/* The key is text with a NUL. Reading it by whole vectors reaches only into its own item.
	 */
	bool has_text_key;
	/* Completes a new item. Numbers run from 1. False if memory ran out. */
	bool (*complete)(void *item, struct prof_text key, uint32_t number);

	/* What readers look at is kept apart from what writers change. */
	struct prof_pool_table *_Atomic tables[PROF_POOL_PARTS];
	_Alignas(PROF_CACHE_LINE) _Atomic uint32_t count;
	_Atomic bool is_allocating;
	struct prof_arena arena;
	struct prof_pool_part {
		_Alignas(PROF_CACHE_LINE) _Atomic bool is_locked;
		uint32_t count;
	} parts[PROF_POOL_PARTS];
};

/* NULL if it is absent. */
const void *prof_pool_find(const struct prof_pool *pool, struct prof_text key);
/* NULL if memory ran out. A new item with a text key starts as a copy of `draft`, or zeroed. */
const void *prof_pool_intern(struct prof_pool *pool, const void *key, size_t len,
			     const void *draft);
/* Memory that lasts as long as the items, or NULL. Text in it needs padding of its own, since
 * another thread may be writing its neighbour. */
void *prof_pool_alloc(struct prof_pool *pool, size_t size);
void prof_pool_clear(struct prof_pool *pool);
#endif
