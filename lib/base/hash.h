#ifndef PROF_BASE_HASH_H
#define PROF_BASE_HASH_H
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

/* XXH3. */
uint64_t prof_hash(const void *data, size_t len);

static inline uint64_t prof_hash_int(uint64_t value)
{
	__extension__ unsigned __int128 product = (unsigned __int128)value * 0x9e3779b97f4a7c15u;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The hash so far, with one more text in it. */
static inline uint64_t prof_hash_mix(uint64_t hash, struct prof_text text)
{
	return prof_hash_int(hash + 1) ^ prof_hash(text.len ? text.data : "", text.len);
}
#endif
