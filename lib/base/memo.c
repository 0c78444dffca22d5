#include "base/memo.h"

void *prof_memo_get(struct prof_memo *memo, struct prof_text text, size_t size)
{
	uint64_t hash = prof_hash(text.data, text.len);
	struct prof_text *entry = prof_map_get_pointer(&memo->index, hash);
	if (entry && prof_text_equal(*entry, text))
		return entry;

	/* The text follows its struct, so that one cache miss fetches both. Of two texts with one
	 * hash, the older is forgotten. */
	entry = prof_arena_alloc(&memo->arena, size + text.len);
	if (!entry || !prof_map_put(&memo->index, hash, (uintptr_t)entry))
		return NULL;
	char *copy = (char *)entry + size;
	if (text.len)
		memcpy(copy, text.data, text.len);
	*entry = (struct prof_text){ copy, text.len };
	return entry;
}

void prof_memo_clear(struct prof_memo *memo)
{
	prof_map_free(&memo->index);
	prof_arena_free(&memo->arena);
	*memo = (struct prof_memo){ 0 };
}
