/* Unpacks gzip, zstd and zlib piece by piece. Concatenated members are read as one, but zlib
 * has none: what follows its end is dropped. */
#ifndef PROF_BASE_UNPACK_H
#define PROF_BASE_UNPACK_H
#include "base/memory.h"

#define PROF_PACKED_MAGIC_SIZE 4

struct prof_unpacker;

/* Given PROF_PACKED_MAGIC_SIZE bytes, or all that there are. */
bool prof_is_packed(struct prof_text start);
/* Its two bytes are too few to tell by, unless packed data is expected. */
bool prof_is_zlib(struct prof_text start);
struct prof_unpacker *prof_unpacker_new(struct prof_text start);
void prof_unpacker_free(struct prof_unpacker *unpacker);
/* Consumes from *packed and writes up to len bytes. Returns how many, or -1. It returns 0 with
 * *packed empty when it needs more. */
ptrdiff_t prof_unpack(struct prof_unpacker *unpacker, struct prof_text *packed, char *to,
		      size_t len, struct prof_error *err);
/* Fails unless the data may end here. */
int prof_unpacker_end(const struct prof_unpacker *unpacker, struct prof_error *err);
#endif
