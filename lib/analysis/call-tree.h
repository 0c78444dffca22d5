/* Stacks that share their callers, so that one more call costs the same at any depth. Frames are
 * the owner's numbers. Node 0 is the empty stack, and a node comes after its parent. Zeroed is
 * empty. */
#ifndef PROF_ANALYSIS_CALL_TREE_H
#define PROF_ANALYSIS_CALL_TREE_H
#include "base/map.h"

#define PROF_NO_CALL_NODE UINT32_MAX

struct prof_call_node {
	uint32_t parent, frame, depth;
	uint32_t note; /* the owner's; zero at first */
};

struct prof_call_tree {
	struct prof_call_node *nodes;
	size_t count, capacity;
	struct prof_map children;

	/* The path that was last spelled out. */
	uint32_t *frames, *path;
	size_t depth, frame_capacity, path_capacity;
};

/* Makes node 0 if need be. False if memory ran out. */
bool prof_call_tree_plant(struct prof_call_tree *tree);
/* Made if need be. PROF_NO_CALL_NODE if memory ran out. */
uint32_t prof_call_tree_child(struct prof_call_tree *tree, uint32_t parent, uint32_t frame);
/* Puts the node's stack in tree->frames, and returns how many of them were there already. */
uint32_t prof_call_tree_spell(struct prof_call_tree *tree, uint32_t node);
void prof_call_tree_free(struct prof_call_tree *tree);
#endif
