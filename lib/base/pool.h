/* Interning for many threads: finding an item takes no lock. An item is a struct that holds its
 * key at a fixed offset; it never moves or changes once it can be found. */
#ifndef PROF_BASE_POOL_H
#define PROF_BASE_POOL_H
#include <pthread.h>

#include "base/memory.h"

struct prof_pool {
	size_t item_size, key_offset; /* a key that reaches past the struct is followed by NUL */
	/* Completes a new item, under the pool's lock. False if memory ran out. */
	bool (*complete)(void *item, size_t key_len, struct prof_pool *pool);
	pthread_mutex_t lock;

	uint32_t count;
	struct prof_arena arena;
	struct prof_pool_table *_Atomic table;
};

#define PROF_POOL(item_size, key_offset, complete)                                                \
	{                                                                                         \
		item_size, key_offset, complete, PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, 0, { 0 }, \
			NULL                                                                      \
	}

/* NULL if memory ran out. */
const void *prof_pool_intern(struct prof_pool *pool, const void *key, size_t len);
void prof_pool_clear(struct prof_pool *pool);
#endif
