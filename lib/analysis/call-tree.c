#include "analysis/call-tree.h"

static bool add_node(struct prof_call_tree *tree, struct prof_call_node node)
{
	if (tree->count == INT32_MAX || !PROF_GROW(tree->nodes, tree->capacity, tree->count + 1) ||
	    !PROF_GROW(tree->frames, tree->frame_capacity, node.depth) ||
	    !PROF_GROW(tree->path, tree->path_capacity, node.depth))
		return false;
	tree->nodes[tree->count++] = node;
	return true;
}

bool prof_call_tree_plant(struct prof_call_tree *tree)
{
	return tree->count || add_node(tree, (struct prof_call_node){ 0 });
}

uint32_t prof_call_tree_child(struct prof_call_tree *tree, uint32_t parent, uint32_t frame)
{
	uint64_t key = prof_map_pair(parent, frame);
	uint32_t child = (uint32_t)prof_map_get(&tree->children, key);
	if (child)
		return child;
	child = (uint32_t)tree->count;
	struct prof_call_node node = { parent, frame, tree->nodes[parent].depth + 1, 0 };
	return add_node(tree, node) && prof_map_put(&tree->children, key, child)
		       ? child
		       : PROF_NO_CALL_NODE;
}

uint32_t prof_call_tree_spell(struct prof_call_tree *tree, uint32_t node)
{
	size_t known = tree->depth;
	uint32_t depth = tree->nodes[node].depth;
	tree->depth = depth;
	for (; depth && (depth > known || tree->path[depth - 1] != node); depth--) {
		tree->path[depth - 1] = node;
		tree->frames[depth - 1] = tree->nodes[node].frame;
		node = tree->nodes[node].parent;
	}
	return depth;
}

void prof_call_tree_free(struct prof_call_tree *tree)
{
	free(tree->nodes);
	free(tree->frames);
	free(tree->path);
	prof_map_free(&tree->children);
}
