/* Goes through an indexed stream from its start. It gives the blocks that a request needs, and
 * digests in place of the rest. */
#ifndef PROF_FORMAT_INDEX_WALK_H
#define PROF_FORMAT_INDEX_WALK_H
#include "base/input.h"
#include "base/pipeline.h"
#include "format/blocks.h"
#include "format/index/node.h"
#include "format/request.h"

struct prof_index_walk {
	const struct prof_input *in;
	/* From the root down. The root has one part, which covers the whole stream. */
	struct prof_index_node nodes[PROF_INDEX_LEVELS];

	size_t depth, next[PROF_INDEX_LEVELS];
	uint64_t offsets[PROF_INDEX_LEVELS]; /* of the nodes' frames */
	uint64_t passed, lines;		     /* bytes, and lines of text */
	int64_t first, last;		     /* the window */
	double cell_width;
	bool needs_all;
	struct prof_map unwanted; /* threads */
	struct prof_index_reader {
		ZSTD_DCtx *zstd;
		struct prof_buf frame;
	} own, workers[PROF_MAX_JOBS];
	struct prof_index_place {
		uint64_t offset, size;
	} slots[PROF_MAX_SLOTS];
};

/* 1, or 0 if the input has no index that we can use. Close it in any case. */
int prof_index_open(struct prof_index_walk *walk, const struct prof_input *in,
		    const struct prof_request *request, struct prof_error *err);
/* The text that is to be read. */
struct prof_block_source prof_index_source(struct prof_index_walk *walk);
/* In place of that, paints the overview of the parts that the text leaves out. */
int prof_index_sketch(struct prof_index_walk *walk, struct prof_picture *picture,
		      struct prof_error *err);
void prof_index_close(struct prof_index_walk *walk);
#endif
