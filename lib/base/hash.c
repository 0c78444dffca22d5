#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t prof_hash(const void *data, size_t len)
{
	return XXH3_64bits(data, len);
}
