#include "analysis/stack-tree.h"

uint32_t prof_stack_tree_push(struct prof_stack_tree *tree, uint32_t node,
			      const struct prof_frame *frame)
{
	if (node == PROF_NO_CALL_NODE || !prof_call_tree_plant(&tree->calls) ||
	    !PROF_GROW(tree->by_id, tree->id_capacity, (size_t)frame->id + 1))
		return PROF_NO_CALL_NODE;
	tree->by_id[frame->id] = frame;
	return prof_call_tree_child(&tree->calls, node, frame->id);
}

uint32_t prof_stack_tree_of_track(struct prof_stack_tree *tree, struct prof_track *track)
{
	uint32_t known = track->depth;
	while (known && !track->memo[known - 1])
		known--;
	uint32_t node = known ? track->memo[known - 1] : 0;
	for (; known < track->depth; known++)
		track->memo[known] = node = prof_stack_tree_push(tree, node, track->stack[known]);
	return node;
}

void prof_stack_tree_spell(const struct prof_stack_tree *tree, uint32_t node, uint32_t count,
			   const struct prof_frame **frames)
{
	for (; count; node = tree->calls.nodes[node].parent)
		frames[--count] = tree->by_id[tree->calls.nodes[node].frame];
}

void prof_stack_tree_free(struct prof_stack_tree *tree)
{
	prof_call_tree_free(&tree->calls);
	free(tree->by_id);
}
