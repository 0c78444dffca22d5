/* The index as it is stored: see THE INDEX in prof-stream(5). */
#ifndef PROF_FORMAT_INDEX_NODE_H
#define PROF_FORMAT_INDEX_NODE_H
#include <zstd.h>

#include "trace/picture.h"

#define PROF_INDEX_FAN_OUT 16
#define PROF_INDEX_LEVELS 16
#define PROF_INDEX_TRAILER_SIZE 32

/* A block of the stream, or all that a node covers. */
struct prof_index_part {
	uint64_t offset, size; /* of its frame */
	uint64_t lines;
	struct prof_text digest; /* NULL data if it has none */
	struct prof_index_range {
		const struct prof_thread *thread; /* or NULL */
		int64_t first, last;		  /* whole nanoseconds, rounded down */
	} * ranges;
	size_t range_count, range_capacity;
	struct prof_picture picture;
};

/* Zeroed is empty. */
struct prof_index_node {
	uint32_t level; /* 0 if its parts are blocks */
	struct prof_index_part parts[PROF_INDEX_FAN_OUT];
	size_t count;
	struct prof_stack_tree stacks;
	struct prof_arena digests;
	/* Of the root: times may count from different bases; two inputs have a thread in common. */
	bool mixes_clocks, mixes_threads;
};

/* Appends a zstd frame with a checksum. */
int prof_index_pack(ZSTD_CCtx **context, struct prof_text content, struct prof_buf *to,
		    struct prof_error *err);
/* Replaces `to` with the content of exactly one frame. False if that is damaged or longer than
 * `most`, or if memory ran out. */
bool prof_index_unpack(ZSTD_DCtx **context, struct prof_text frame, size_t most,
		       struct prof_buf *to);

/* Appends the node's frame. */
int prof_index_node_write(const struct prof_index_node *node, ZSTD_CCtx **context,
			  struct prof_buf *to, struct prof_error *err);
/* Fills an empty node from its frame, with pictures or without. False if it is damaged. */
bool prof_index_node_read(struct prof_index_node *node, ZSTD_DCtx **context, struct prof_text frame,
			  bool with_pictures);
/* Empties it, but keeps its level. */
void prof_index_node_free(struct prof_index_node *node);

/* The last frame of the file says where the root is, which ends just before it. */
void prof_index_trailer_write(const struct prof_index_part *root, struct prof_buf *to);
/* False unless it is the trailer of a file of this size, in the version that we read. */
bool prof_index_trailer_read(struct prof_text trailer, uint64_t file_size,
			     struct prof_index_part *root);
#endif
