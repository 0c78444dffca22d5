#include "base/pool.h"

#include <stdatomic.h>

#include "base/hash.h"

/* Outgrown tables stay until the pool is cleared, since a reader may still be in one. */
struct prof_pool_table {
	struct prof_pool_table *outgrown;
	size_t mask;
	struct slot {
		const char *_Atomic item; /* set last */
		uint32_t hash, len;
	} slots[];
};

static inline const char *find(const struct prof_pool *pool, struct prof_text key, uint32_t hash)
{
	struct prof_pool_table *table = atomic_load_explicit(&pool->table, memory_order_acquire);
	if (!table)
		return NULL;
	for (size_t i = hash;; i++) {
		struct slot *slot = &table->slots[i & table->mask];
		const char *item = atomic_load_explicit(&slot->item, memory_order_acquire);
		if (!item ||
		    (slot->hash == hash &&
		     prof_text_equal((struct prof_text){ item + pool->key_offset, slot->len },
				     key)))
			return item;
	}
}

static void place(struct prof_pool_table *table, const char *item, uint32_t hash, uint32_t len)
{
	size_t i = hash;
	while (atomic_load_explicit(&table->slots[i & table->mask].item, memory_order_relaxed))
		i++;
	struct slot *slot = &table->slots[i & table->mask];
	slot->hash = hash;
	slot->len = len;
	atomic_store_explicit(&slot->item, item, memory_order_release);
}

static struct prof_pool_table *table_with_room(struct prof_pool *pool)
{
	struct prof_pool_table *old = pool->table;
	if (old && pool->count < old->mask / 8 * 5)
		return old;
	size_t size = old ? 2 * (old->mask + 1) : 64;
	struct prof_pool_table *table = prof_alloc(1, sizeof *table + size * sizeof(struct slot));
	if (!table)
		return NULL;
	table->outgrown = old;
	table->mask = size - 1;
	for (size_t i = 0; old && i <= old->mask; i++)
		if (old->slots[i].item)
			place(table, old->slots[i].item, old->slots[i].hash, old->slots[i].len);
	pool->table = table;
	return table;
}

static const char *add(struct prof_pool *pool, struct prof_text key, uint32_t hash)
{
	if (key.len > UINT32_MAX || pool->count == INT32_MAX) {
		prof_memory_ran_out();
		return NULL;
	}
	struct prof_pool_table *table = table_with_room(pool);
	size_t size = PROF_MAX(pool->item_size, pool->key_offset + key.len + 1);
	char *item = table ? prof_arena_alloc(&pool->arena, size) : NULL;
	if (!item)
		return NULL;
	if (key.len)
		memcpy(item + pool->key_offset, key.data, key.len);
	pool->count++;
	if (!pool->complete(item, key.len, pool))
		return NULL;
	place(table, item, hash, (uint32_t)key.len);
	return item;
}

const void *prof_pool_intern(struct prof_pool *pool, const void *key, size_t len)
{
	struct prof_text text = { key, len };
	uint32_t hash = (uint32_t)prof_hash(key, len);
	const char *item = find(pool, text, hash);
	if (item)
		return item;
	pthread_mutex_lock(&pool->lock);
	item = find(pool, text, hash);
	if (!item)
		item = add(pool, text, hash);
	pthread_mutex_unlock(&pool->lock);
	return item;
}

void prof_pool_clear(struct prof_pool *pool)
{
	while (pool->table) {
		struct prof_pool_table *table = pool->table;
		pool->table = table->outgrown;
		free(table);
	}
	prof_arena_free(&pool->arena);
	pool->count = 0;
}
