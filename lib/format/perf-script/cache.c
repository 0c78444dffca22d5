#include "format/perf-script/cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/pipeline.h"

/* Bytes. A cache that is much larger than a core's own gains nothing. */
#define FIRST_SIZE PROF_BUFFER_SIZE(256 << 10)
#define LARGEST_SIZE ((size_t)2 << 20)
#define BUDGET ((size_t)10 << 20) /* for all threads together */

bool prof_script_cache_prepare(struct prof_script_cache *cache)
{
	size_t size = cache->rows ? 2 * cache->row_count * sizeof *cache->rows : FIRST_SIZE;
	bool is_crowded = cache->added > cache->row_count * PROF_SCRIPT_WAYS / 2;
	if (cache->rows && (!is_crowded || size > PROF_MIN(LARGEST_SIZE, BUDGET / prof_jobs())))
		return true;
	struct prof_script_row *rows = aligned_alloc(sizeof *rows, size);
	if (!rows)
		return false;
	/* The hash that picked a line's row is gone, so it is copied to both that it may pick now.
	 */
	if (cache->rows) {
		memcpy(rows, cache->rows, size / 2);
		memcpy(rows + cache->row_count, cache->rows, size / 2);
	} else {
		memset(rows, 0, size);
	}
	free(cache->rows);
	cache->rows = rows;
	cache->row_count = size / sizeof *rows;
	return true;
}

void prof_script_cache_free(struct prof_script_cache *cache)
{
	free(cache->rows);
}

struct prof_script_key prof_script_cache_key(const struct prof_script_cache *cache,
					     struct prof_text line)
{
	XXH128_hash_t hash = XXH3_128bits(line.data, line.len);
	struct prof_script_row *row = &cache->rows[hash.high64 & (cache->row_count - 1)];
	__builtin_prefetch(row);
	return (struct prof_script_key){ row, hash.low64 };
}

void prof_script_cache_put(struct prof_script_cache *cache, struct prof_script_key key,
			   const struct prof_frame *frame)
{
	struct prof_script_row *row = key.row;
	memmove(row->tags + 1, row->tags, sizeof row->tags - sizeof *row->tags);
	memmove(row->frames + 1, row->frames, sizeof row->frames - sizeof *row->frames);
	row->tags[0] = key.tag;
	row->frames[0] = frame;
	cache->added++;
}
