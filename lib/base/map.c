#include "base/map.h"

static struct prof_map_slot *find_slot(const struct prof_map *map, uint64_t key)
{
	for (size_t i = prof_hash_int(key);; i++) {
		struct prof_map_slot *slot = &map->slots[i & (map->capacity - 1)];
		if (slot->key == key || !slot->value)
			return slot;
	}
}

static bool grow(struct prof_map *map)
{
	struct prof_map grown = { .capacity = PROF_MAX(2 * map->capacity, 16),
				  .count = map->count };
	grown.slots = prof_alloc_table(grown.capacity * sizeof *grown.slots);
	if (!grown.slots)
		return false;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			*find_slot(&grown, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = grown;
	return true;
}

bool prof_map_put(struct prof_map *map, uint64_t key, uint64_t value)
{
	if (map->count >= map->capacity / 8 * 5 && !grow(map))
		return false;
	struct prof_map_slot *slot = find_slot(map, key);
	map->count += !slot->value;
	*slot = (struct prof_map_slot){ key, value };
	return true;
}

void *prof_map_next_pointer(const struct prof_map *map, size_t *at)
{
	uintptr_t value = 0;
	while (!value && *at < map->capacity)
		value = map->slots[(*at)++].value;
	return (void *)value; /* NOLINT(performance-no-int-to-ptr) */
}

void prof_map_free(struct prof_map *map)
{
	free(map->slots);
	*map = (struct prof_map){ 0 };
}
