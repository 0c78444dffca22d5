#include "analysis/stacks.h"

#include "analysis/cost.h"

/* Keeps the keys that lead from a call's node to its row apart from those that lead to a child. */
#define ROW_OF_NODE ((uint64_t)1 << 63)

/* The frame's index plus one, or 0 if memory ran out. */
static uint32_t number_new_frame(struct prof_stacks *stacks, const struct prof_frame *frame)
{
	const struct prof_frame *kept = stacks->by_name ? &frame->name->bare : frame;
	if (!PROF_GROW(stacks->by_id, stacks->by_id_capacity, PROF_MAX(frame->id, kept->id) + 1) ||
	    !PROF_GROW(stacks->frames, stacks->frame_capacity, stacks->frame_count + 1))
		return 0;
	if (!stacks->by_id[kept->id]) {
		stacks->frames[stacks->frame_count] = kept;
		stacks->by_id[kept->id] = ++stacks->frame_count;
	}
	return stacks->by_id[frame->id] = stacks->by_id[kept->id];
}

static inline uint32_t number_frame(struct prof_stacks *stacks, const struct prof_frame *frame)
{
	uint32_t number = frame->id < stacks->by_id_capacity ? stacks->by_id[frame->id] : 0;
	return number ? number : number_new_frame(stacks, frame);
}

static uint32_t row_of_stack(struct prof_stacks *stacks, const struct prof_record *rec,
			     uint32_t tag)
{
	if (!PROF_GROW(stacks->key, stacks->key_capacity, (size_t)rec->depth + 1))
		return PROF_SET_NONE;
	uint32_t *key = stacks->key;
	key[0] = tag;
	for (uint32_t i = 0; i < rec->depth; i++) {
		uint32_t number = number_frame(stacks, rec->stack[i]);
		if (!number)
			return PROF_SET_NONE;
		key[i + 1] = number - 1;
	}
	return prof_set_add(&stacks->keys, key, ((size_t)rec->depth + 1) * sizeof *key);
}

/* Calls are found in a tree, where the memo of each open span holds its node. */
static uint32_t row_of_call(struct prof_stacks *stacks, const struct prof_record *rec, uint32_t tag)
{
	uint32_t *memo = rec->call->memo, level = rec->depth;
	while (level && !memo[level - 1])
		level--;
	uint32_t node = level ? memo[level - 1] : 0;
	for (; level < rec->depth; memo[level++] = node) {
		uint64_t child = prof_map_pair(node, number_frame(stacks, rec->stack[level]));
		node = (uint32_t)prof_map_get(&stacks->children, child);
		if (!node && !prof_map_put(&stacks->children, child,
					   node = (uint32_t)stacks->children.count + 1))
			return PROF_SET_NONE;
	}
	uint64_t key = ROW_OF_NODE | prof_map_pair(node, tag);
	uint32_t row = (uint32_t)prof_map_get(&stacks->children, key) - 1;
	if (row == PROF_SET_NONE && (row = row_of_stack(stacks, rec, tag)) != PROF_SET_NONE)
		prof_map_put(&stacks->children, key, row + 1);
	return row;
}

int64_t prof_stacks_add(struct prof_stacks *stacks, const struct prof_record *rec, uint32_t tag,
			struct prof_error *err)
{
	uint32_t row = rec->call ? row_of_call(stacks, rec, tag) : row_of_stack(stacks, rec, tag);
	if (row == PROF_SET_NONE)
		return prof_fail_memory(err);
	if (prof_sums_add(&stacks->sums, row, rec->values, rec->value_count, err) < 0)
		return -1;
	return row;
}

const struct prof_frame **prof_stacks_frames(struct prof_stacks *stacks, uint32_t row,
					     uint32_t *depth)
{
	struct prof_stack stack = prof_stacks_get(stacks, row);
	if (!PROF_GROW(stacks->unpacked, stacks->unpacked_capacity, stack.depth + 1))
		return NULL;
	for (uint32_t i = 0; i < stack.depth; i++)
		stacks->unpacked[i] = stacks->frames[stack.frames[i]];
	*depth = stack.depth;
	return stacks->unpacked;
}

void prof_stacks_free(struct prof_stacks *stacks)
{
	prof_sums_free(&stacks->sums);
	prof_set_free(&stacks->keys);
	prof_map_free(&stacks->children);
	free(stacks->frames);
	free(stacks->by_id);
	free(stacks->key);
	free(stacks->unpacked);
	*stacks = (struct prof_stacks){ .by_name = stacks->by_name };
}
