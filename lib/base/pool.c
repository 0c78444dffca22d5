#include "base/pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* A part is held for less time than it takes to put a thread to sleep. */
static struct prof_pool_part *lock(struct prof_pool *pool, uint32_t index)
{
	struct prof_pool_part *part = &pool->parts[index];
	for (unsigned tries = 1; part->is_locked || atomic_exchange(&part->is_locked, true);
	     tries++)
		if (tries % 1024 == 0)
			sched_yield();
	return part;
}

static void unlock(struct prof_pool_part *part)
{
	atomic_store_explicit(&part->is_locked, false, memory_order_release);
}

/* The low bits of a hash pick the slot. */
static inline uint32_t part_of(uint32_t hash)
{
	return hash / (UINT32_MAX / PROF_POOL_PARTS + 1);
}

static inline const char *find(const struct prof_pool *pool, struct prof_text key, uint32_t hash)
{
	struct prof_pool_table *table =
		atomic_load_explicit(&pool->tables[part_of(hash)], memory_order_acquire);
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

/* A reader that is still in the table then finds it empty, and looks again under the lock. */
static void release_pages(struct prof_pool_table *table)
{
	size_t page = (size_t)getpagesize(), size = (table->mask + 1) * sizeof *table->slots;
	size_t before = -(uintptr_t)table->slots % page;
	if (size >= before + page)
		madvise((char *)table->slots + before, (size - before) / page * page,
			MADV_DONTNEED);
}

static struct prof_pool_table *table_with_room(struct prof_pool *pool, uint32_t part)
{
	struct prof_pool_table *old = pool->tables[part];
	if (old && pool->parts[part].count < old->mask / 8 * 5)
		return old;
	size_t size = old ? 2 * (old->mask + 1) : 16;
	struct prof_pool_table *table =
		prof_alloc_table(sizeof *table + size * sizeof(struct slot));
	if (!table)
		return NULL;
	table->outgrown = old;
	table->mask = size - 1;
	for (size_t i = 0; old && i <= old->mask; i++)
		if (old->slots[i].item)
			place(table, old->slots[i].item, old->slots[i].hash, old->slots[i].len);
	pool->tables[part] = table;
	if (old)
		release_pages(old);
	return table;
}

PROF_OUT_OF_LINE static const char *add(struct prof_pool *pool, struct prof_text key, uint32_t hash)
{
	if (key.len > UINT32_MAX || pool->count >= INT32_MAX) {
		prof_memory_ran_out();
		return NULL;
	}
	struct prof_pool_part *part = lock(pool, part_of(hash));
	const char *found = find(pool, key, hash);
	struct prof_pool_table *table = found ? NULL : table_with_room(pool, part_of(hash));
	size_t size = pool->item_size +
		      (pool->key_offset == pool->item_size ? prof_pool_room(key.len) : 0);
	char *item = table ? prof_arena_alloc(&part->arena, size) : NULL;
	if (item && key.len)
		memcpy(item + pool->key_offset, key.data, key.len);
	if (item && pool->complete(item, key.len, ++pool->count, &part->arena)) {
		place(table, found = item, hash, (uint32_t)key.len);
		part->count++;
	}
	unlock(part);
	return found;
}

const void *prof_pool_intern(struct prof_pool *pool, const void *key, size_t len)
{
	struct prof_text text = { key, len };
	uint32_t hash = (uint32_t)prof_hash(key, len);
	const char *item = find(pool, text, hash);
	return item ? item : add(pool, text, hash);
}

void *prof_pool_alloc(struct prof_pool *pool, size_t size, uint32_t number)
{
	struct prof_pool_part *part = lock(pool, number % PROF_POOL_PARTS);
	void *memory = prof_arena_alloc(&part->arena, size);
	unlock(part);
	return memory;
}

void prof_pool_clear(struct prof_pool *pool)
{
	for (size_t i = 0; i < PROF_POOL_PARTS; i++) {
		while (pool->tables[i]) {
			struct prof_pool_table *table = pool->tables[i];
			pool->tables[i] = table->outgrown;
			free(table);
		}
		prof_arena_free(&pool->parts[i].arena);
		pool->parts[i].count = 0;
	}
	pool->count = 0;
}
