/* Remembers which frame a line stands for. Few lines are distinct, but comparing with their text
 * would miss the processor's cache, so a line is known by its 128-bit hash: one half picks a row,
 * and the other must match. The size is bounded, and the oldest line of a full row is forgotten. */
#ifndef PROF_FORMAT_PERF_SCRIPT_CACHE_H
#define PROF_FORMAT_PERF_SCRIPT_CACHE_H
#include "record/frame.h"

#define PROF_SCRIPT_WAYS 4

struct prof_script_row {
	uint64_t tags[PROF_SCRIPT_WAYS];
	const struct prof_frame *frames[PROF_SCRIPT_WAYS];
};

/* Zeroed is empty. */
struct prof_script_cache {
	struct prof_script_row *rows;
	size_t row_count, added;
};

struct prof_script_key {
	struct prof_script_row *row;
	uint64_t tag;
};

/* Call it before the first key, and now and then so that it can grow. False if memory ran out. */
bool prof_script_cache_prepare(struct prof_script_cache *cache);
void prof_script_cache_free(struct prof_script_cache *cache);
/* Also starts to fetch the row: make several keys before using the first. */
struct prof_script_key prof_script_cache_key(const struct prof_script_cache *cache,
					     struct prof_text line);
void prof_script_cache_put(struct prof_script_cache *cache, struct prof_script_key key,
			   const struct prof_frame *frame);

/* NULL if the line is not known. */
static inline const struct prof_frame *prof_script_cache_get(struct prof_script_key key)
{
	unsigned way = 0;
#pragma GCC unroll 4
	for (unsigned i = 1; i < PROF_SCRIPT_WAYS; i++)
		way |= key.row->tags[i] == key.tag ? i : 0;
	return key.row->tags[way] == key.tag ? key.row->frames[way] : NULL;
}
#endif
