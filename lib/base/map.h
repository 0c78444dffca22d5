/* A hash table from 64-bit keys to non-zero 64-bit values. Zeroed is empty. One thread only. */
#ifndef PROF_BASE_MAP_H
#define PROF_BASE_MAP_H
#include "base/hash.h"
#include "base/memory.h"

struct prof_map {
	struct prof_map_slot {
		uint64_t key, value;
	} * slots;
	size_t capacity, count;
};

static inline uint64_t prof_map_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/* 0 if the key is absent. */
static inline uint64_t prof_map_get(const struct prof_map *map, uint64_t key)
{
	if (!map->capacity)
		return 0;
	for (size_t i = prof_hash_int(key);; i++) {
		const struct prof_map_slot *slot = &map->slots[i & (map->capacity - 1)];
		if (slot->key == key || !slot->value)
			return slot->value;
	}
}

/* For a map whose values are pointers, put as uintptr_t. */
static inline void *prof_map_get_pointer(const struct prof_map *map, uint64_t key)
{
	return (void *)(uintptr_t)prof_map_get(map, key); /* NOLINT(performance-no-int-to-ptr) */
}

/* The next of such pointers, in no order, or NULL at the end. *at starts as 0. */
void *prof_map_next_pointer(const struct prof_map *map, size_t *at);

/* Adds or replaces. False if memory ran out. */
bool prof_map_put(struct prof_map *map, uint64_t key, uint64_t value);
void prof_map_free(struct prof_map *map);
#endif
