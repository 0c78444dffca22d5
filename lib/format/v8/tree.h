/* The call tree of a V8 CPU profile, as .cpuprofile files and DevTools traces hold it. Zeroed is
 * empty. format/v8/samples.h turns its samples into records. */
#ifndef PROF_FORMAT_V8_TREE_H
#define PROF_FORMAT_V8_TREE_H
#include "base/json.h"
#include "base/map.h"
#include "record/record.h"

struct prof_v8_node {
	int64_t id, hits; /* in a heap profile, bytes */

	int64_t parent_id;
	bool has_parent_id;
	uint32_t parent; /* its index + 1, once known */
	const struct prof_name *name, *url;
	int32_t line, column;
	const struct prof_frame *frame; /* once a stack has needed it */

	size_t first_line; /* in the tree's lines */
	uint32_t line_count;
	uint32_t turn, stride; /* among its ticks; the stride is 0 until a line is needed */
};

/* An entry of a node's positionTicks. */
struct prof_v8_line {
	int32_t line;
	uint32_t ticks_until; /* its own, and those of the node's entries before it */
};

/* From an id to an index + 1. V8 counts its nodes from 1, and such ids need no hashing. */
struct prof_v8_index {
	uint32_t *low;
	size_t capacity;
	struct prof_map others;
};

struct prof_v8_tree {
	struct prof_v8_node *nodes;
	uint32_t count;
	struct prof_v8_line *lines;

	struct prof_v8_index by_id, parent_by_id;
	const struct prof_frame **stack;
	size_t capacity, stack_capacity, line_count, line_capacity;
};

/* Adds an array of nodes, linked by `children` or `parent`. A trace has one in every chunk. */
int prof_v8_tree_read_nodes(struct prof_v8_tree *tree, struct prof_json *json,
			    struct prof_error *err);
/* Adds the nested nodes of the older layout. */
int prof_v8_tree_read_head(struct prof_v8_tree *tree, struct prof_json *json,
			   struct prof_error *err);
/* Adds a node that the caller fills in. NULL on failure. */
struct prof_v8_node *prof_v8_tree_add(struct prof_v8_tree *tree, int64_t id,
				      struct prof_error *err);
/* NULL if there is no such node. Valid until nodes are added. */
struct prof_v8_node *prof_v8_tree_find(const struct prof_v8_tree *tree, int64_t id);
/* Sets rec's stack and depth, which are valid until the next call. "(root)" is left out of every
 * stack but its own. A line above 0 replaces the leaf's, which is where its function starts. */
int prof_v8_tree_stack(struct prof_v8_tree *tree, struct prof_v8_node *leaf, int32_t line,
		       struct prof_record *rec, struct prof_error *err);
/* The line of the node's next sample, or 0. V8 says only how many samples each line has, so they
 * are dealt out in that proportion, spread evenly over time. */
int32_t prof_v8_tree_next_line(const struct prof_v8_tree *tree, struct prof_v8_node *node);
void prof_v8_tree_free(struct prof_v8_tree *tree);
#endif
