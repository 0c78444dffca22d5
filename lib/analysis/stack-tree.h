/* Numbers the stacks of open spans, so that one can be kept, or sorted, as four bytes. Zeroed is
 * empty. */
#ifndef PROF_ANALYSIS_STACK_TREE_H
#define PROF_ANALYSIS_STACK_TREE_H
#include "analysis/call-tree.h"
#include "analysis/spans.h"

struct prof_stack_tree {
	struct prof_call_tree calls; /* its frames are ids */
	const struct prof_frame **by_id;
	size_t id_capacity;
};

/* The stack `node` with one more frame. Node 0 is the empty stack. PROF_NO_CALL_NODE if memory ran
 * out, or if that was given. */
uint32_t prof_stack_tree_push(struct prof_stack_tree *tree, uint32_t node,
			      const struct prof_frame *frame);
/* The same for all of the track's open spans. It keeps their nodes in track->memo. */
uint32_t prof_stack_tree_of_track(struct prof_stack_tree *tree, struct prof_track *track);
/* Writes the node's innermost `count` frames, outermost first. */
void prof_stack_tree_spell(const struct prof_stack_tree *tree, uint32_t node, uint32_t count,
			   const struct prof_frame **frames);
void prof_stack_tree_free(struct prof_stack_tree *tree);

static inline uint32_t prof_stack_tree_depth(const struct prof_stack_tree *tree, uint32_t node)
{
	return node ? tree->calls.nodes[node].depth : 0;
}
#endif
