/* Builds the index from the bottom up, as the blocks are written. */
#ifndef PROF_FORMAT_INDEX_BUILDER_H
#define PROF_FORMAT_INDEX_BUILDER_H
#include "format/index/digest.h"
#include "format/index/node.h"

/* Zeroed is the start of a file. */
struct prof_index_builder {
	uint64_t offset; /* of the next frame */
	struct prof_index_level {
		struct prof_index_node node;
		struct prof_noted_text digests; /* of its parts, joined */
		bool lacks_digest;
	} levels[PROF_INDEX_LEVELS];
	struct prof_digester digester;
	struct prof_painter painter;
	struct prof_map ranges; /* of the part that is being made, by thread */
	ZSTD_CCtx *zstd;

	bool mixes_clocks, mixes_threads, has_dates;
	uint64_t clock, headers;
	struct prof_index_owner {
		uint64_t header;
		const struct prof_name *input;
	} * owners; /* by thread */
	size_t owner_capacity;
};

/* `frames` holds the block's frame, and gets those of the nodes that are due after it. */
int prof_index_add(struct prof_index_builder *builder, const struct prof_noted_text *block,
		   struct prof_buf *frames, struct prof_error *err);
/* Appends the last nodes and the trailer. */
int prof_index_finish(struct prof_index_builder *builder, struct prof_buf *frames,
		      struct prof_error *err);
void prof_index_builder_free(struct prof_index_builder *builder);
#endif
