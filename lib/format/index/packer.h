/* Writes the stream as zstd frames with an index. It packs on threads of its own, while its caller
 * goes on to the next block. */
#ifndef PROF_FORMAT_INDEX_PACKER_H
#define PROF_FORMAT_INDEX_PACKER_H
#include "base/output.h"
#include "format/index/lines.h"

/* Nothing else may write to the output. NULL if memory ran out. */
struct prof_index_packer *prof_index_packer_new(struct prof_output *out);
/* Add lines to this, and drain after each record. It stays in place. */
struct prof_noted_text *prof_index_packer_block(struct prof_index_packer *packer);
int prof_index_packer_drain(struct prof_index_packer *packer, struct prof_error *err);
/* Adds many lines, and drains. */
int prof_index_packer_write(struct prof_index_packer *packer, const struct prof_noted_text *more,
			    struct prof_error *err);
int prof_index_packer_finish(struct prof_index_packer *packer, struct prof_error *err);
/* Accepts NULL. */
void prof_index_packer_free(struct prof_index_packer *packer);
#endif
