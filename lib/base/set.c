#include "base/set.h"

#include "base/hash.h"

struct prof_set_slot {
	uint32_t hash;
	uint32_t number; /* from 1; 0 is a free slot */
};

static struct prof_set_slot *find_slot(const struct prof_set *set, struct prof_text key,
				       uint32_t hash)
{
	for (size_t i = hash;; i++) {
		struct prof_set_slot *slot = &set->slots[i & (set->slot_count - 1)];
		if (!slot->number ||
		    (slot->hash == hash && prof_text_equal(set->keys[slot->number - 1], key)))
			return slot;
	}
}

static bool grow(struct prof_set *set)
{
	size_t count = PROF_MAX(2 * set->slot_count, 16);
	struct prof_set_slot *slots =
		count <= UINT32_MAX ? prof_alloc_table(count * sizeof *slots) : NULL;
	if (!slots) {
		prof_memory_ran_out();
		return false;
	}
	for (size_t old = 0; old < set->slot_count; old++) {
		if (!set->slots[old].number)
			continue;
		size_t i = set->slots[old].hash;
		while (slots[i & (count - 1)].number)
			i++;
		slots[i & (count - 1)] = set->slots[old];
	}
	free(set->slots);
	set->slots = slots;
	set->slot_count = count;
	return true;
}

uint32_t prof_set_add(struct prof_set *set, const void *key, size_t len)
{
	if (set->count >= set->slot_count / 2 && !grow(set))
		return PROF_SET_NONE;
	struct prof_text text = { key, len };
	uint32_t hash = (uint32_t)prof_hash(key, len);
	struct prof_set_slot *slot = find_slot(set, text, hash);
	if (slot->number)
		return slot->number - 1;
	text = prof_arena_copy(&set->arena, text);
	if (text.len != len || !PROF_GROW(set->keys, set->key_capacity, set->count + 1))
		return PROF_SET_NONE;
	set->keys[set->count++] = text;
	*slot = (struct prof_set_slot){ hash, set->count };
	return set->count - 1;
}

uint32_t prof_set_find(const struct prof_set *set, const void *key, size_t len)
{
	if (!set->count)
		return PROF_SET_NONE;
	struct prof_text text = { key, len };
	return find_slot(set, text, (uint32_t)prof_hash(key, len))->number - 1;
}

void prof_set_free(struct prof_set *set)
{
	free(set->keys);
	free(set->slots);
	prof_arena_free(&set->arena);
	*set = (struct prof_set){ 0 };
}
