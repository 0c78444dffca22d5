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

/* It is held for less time than it takes to put a thread to sleep. */
static void lock(_Atomic bool *is_locked)
{
	for (unsigned tries = 1; *is_locked || atomic_exchange(is_locked, true); tries++)
		if (tries % 1024 == 0)
			sched_yield();
}

static void unlock(_Atomic bool *is_locked)
{
	atomic_store_explicit(is_locked, false, memory_order_release);
}

/* The low bits of a hash pick the slot. */
static inline uint32_t part_of(uint32_t hash)
{
	return hash / (UINT32_MAX / PROF_POOL_PARTS + 1);
}

static inline size_t room_in_front(const struct prof_pool *pool, size_t key_len)
{
	return pool->has_text_key ? (key_len + 8) & ~(size_t)7 : 0;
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
		     prof_text_equal(
			     (struct prof_text){ item - room_in_front(pool, slot->len), slot->len },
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

PROF_OUT_OF_LINE static const char *add(struct prof_pool *pool, struct prof_text key, uint32_t hash,
					const void *draft)
{
	if (key.len > UINT32_MAX || pool->count >= INT32_MAX) {
		prof_memory_ran_out();
		return NULL;
	}
	struct prof_pool_part *part = &pool->parts[part_of(hash)];
	lock(&part->is_locked);
	const char *found = find(pool, key, hash);
	struct prof_pool_table *table = found ? NULL : table_with_room(pool, part_of(hash));
	size_t front = room_in_front(pool, key.len);
	char *start = table ? prof_pool_alloc(pool, front + pool->item_size) : NULL;
	if (start && key.len)
		memcpy(start, key.data, key.len);
	if (start && draft)
		memcpy(start + front, draft, pool->item_size);
	if (start &&
	    pool->complete(start + front, (struct prof_text){ start, key.len }, ++pool->count)) {
		place(table, found = start + front, hash, (uint32_t)key.len);
		part->count++;
	}
	unlock(&part->is_locked);
	return found;
}

const void *prof_pool_find(const struct prof_pool *pool, struct prof_text key)
{
	return find(pool, key, (uint32_t)prof_hash(key.data, key.len));
}

const void *prof_pool_intern(struct prof_pool *pool, const void *key, size_t len, const void *draft)
{
	struct prof_text text = { key, len };
	uint32_t hash = (uint32_t)prof_hash(key, len);
	const char *item = find(pool, text, hash);
	return item ? item : add(pool, text, hash, draft);
}

void *prof_pool_alloc(struct prof_pool *pool, size_t size)
{
	lock(&pool->is_allocating);
	void *memory = prof_arena_alloc(&pool->arena, size);
	unlock(&pool->is_allocating);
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
		pool->parts[i].count = 0;
	}
	prof_arena_free(&pool->arena);
	pool->count = 0;
}
