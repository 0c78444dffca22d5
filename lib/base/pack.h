/* Packs gzip and zstd piece by piece. */
#ifndef PROF_BASE_PACK_H
#define PROF_BASE_PACK_H
#include <zstd.h>

#include "base/memory.h"

enum prof_compression {
	PROF_UNPACKED,
	PROF_GZIP,
	PROF_ZSTD,
};

struct prof_packer;

/* The method that a file's name asks for. Its ending is taken off the name. */
enum prof_compression prof_compression_cut_suffix(struct prof_text *name);
/* With our level, and checksums. NULL if memory ran out. */
ZSTD_CCtx *prof_zstd_context_new(void);
struct prof_packer *prof_packer_new(enum prof_compression method);
void prof_packer_free(struct prof_packer *packer);
/* Consumes from *data, and gives packed bytes that are valid until the next call. Returns 1 if it
 * must be called again, 0 if not, and -1 if the library failed. */
int prof_pack(struct prof_packer *packer, struct prof_text *data, bool is_last,
	      struct prof_text *packed);
#endif
