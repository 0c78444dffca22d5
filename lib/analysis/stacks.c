#include "analysis/stacks.h"

#include "analysis/cost.h"
#include "base/pool.h"

#define ROWS_AHEAD 4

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
	uint32_t row = prof_set_add(&stacks->keys, key, ((size_t)rec->depth + 1) * sizeof *key);
	stacks->count = stacks->keys.count;
	return row;
}

/* The memo of each open span holds its node. */
static uint32_t node_of(struct prof_stacks *stacks, const struct prof_record *rec)
{
	uint32_t *memo = rec->call ? prof_call_memo(rec->call, stacks) : NULL;
	uint32_t level = memo ? rec->depth : 0;
	while (level && !memo[level - 1])
		level--;
	uint32_t node = level ? memo[level - 1] : 0;
	for (; level < rec->depth; level++) {
		uint32_t number = number_frame(stacks, rec->stack[level]);
		node = number ? prof_call_tree_child(&stacks->tree, node, number - 1)
			      : PROF_NO_CALL_NODE;
		if (node == PROF_NO_CALL_NODE)
			break;
		if (memo)
			memo[level] = node;
	}
	return node;
}

static uint32_t add_tree_row(struct prof_stacks *stacks, uint32_t node, uint32_t tag)
{
	if (!PROF_GROW(stacks->tree_rows, stacks->row_capacity, (size_t)stacks->count + 1))
		return PROF_SET_NONE;
	stacks->tree_rows[stacks->count] = (struct prof_tree_row){ node, tag };
	return stacks->count++;
}

static uint32_t row_by_tree(struct prof_stacks *stacks, const struct prof_record *rec, uint32_t tag)
{
	uint32_t node =
		prof_call_tree_plant(&stacks->tree) ? node_of(stacks, rec) : PROF_NO_CALL_NODE;
	if (node == PROF_NO_CALL_NODE)
		return PROF_SET_NONE;
	uint32_t *first = &stacks->tree.nodes[node].note;
	if (*first && prof_stacks_tag(stacks, *first - 1) == tag)
		return *first - 1;
	uint64_t key = prof_map_pair(node, tag);
	uint32_t row = (uint32_t)prof_map_get(&stacks->further_rows, key) - 1;
	if (row != PROF_SET_NONE)
		return row;
	row = stacks->keys.count ? row_of_stack(stacks, rec, tag) : add_tree_row(stacks, node, tag);
	if (!*first)
		*first = row + 1;
	else if (row != PROF_SET_NONE)
		prof_map_put(&stacks->further_rows, key, row + 1);
	return row;
}

int64_t prof_stacks_add(struct prof_stacks *stacks, const struct prof_record *rec, uint32_t tag,
			struct prof_error *err)
{
	uint32_t row = rec->call || stacks->tree_rows ? row_by_tree(stacks, rec, tag)
						      : row_of_stack(stacks, rec, tag);
	if (row == PROF_SET_NONE)
		return prof_fail_memory(err);
	if (prof_sums_add(&stacks->sums, row, rec->values, rec->value_count, err) < 0)
		return -1;
	return row;
}

bool prof_stacks_alike(const struct prof_stacks *stacks, uint32_t a, uint32_t b)
{
	if (stacks->tree_rows)
		return stacks->tree_rows[a].node == stacks->tree_rows[b].node;
	struct prof_stack one = prof_stacks_whole(stacks, a), other = prof_stacks_whole(stacks, b);
	return one.depth == other.depth &&
	       memcmp(one.frames, other.frames, one.depth * sizeof *one.frames) == 0;
}

int64_t prof_stacks_lend(struct prof_stacks *stacks, uint32_t row, struct prof_record *rec,
			 struct prof_error *err)
{
	struct prof_stack stack = prof_stacks_get(stacks, row);
	if (!PROF_GROW(stacks->lent, stacks->lent_capacity, stack.depth))
		return prof_fail_memory(err);
	size_t kept = PROF_MIN(stacks->lent_depth, stack.shared);
	for (size_t i = kept; i < stack.depth; i++)
		stacks->lent[i] = stacks->frames[stack.frames[i]];
	rec->stack = stacks->lent;
	stacks->lent_depth = rec->depth = stack.depth;
	return (int64_t)kept;
}

void prof_stacks_prefetch(const struct prof_stacks *stacks, const uint32_t *rows, size_t count)
{
	if (count <= 2 * ROWS_AHEAD || stacks->tree_rows)
		return;
	__builtin_prefetch(&stacks->keys.keys[rows[2 * ROWS_AHEAD]]);
	uint32_t row = rows[ROWS_AHEAD];
	struct prof_text key = stacks->keys.keys[row];
	for (size_t at = 0; at < PROF_MIN(key.len, 8 * PROF_CACHE_LINE); at += PROF_CACHE_LINE)
		__builtin_prefetch(key.data + at);
	for (uint32_t i = 0; i < stacks->sums.column_count; i++)
		if (row < stacks->sums.columns[i].capacity)
			__builtin_prefetch(&stacks->sums.columns[i].wholes[row]);
}

void prof_stacks_free(struct prof_stacks *stacks)
{
	prof_sums_free(&stacks->sums);
	prof_set_free(&stacks->keys);
	prof_call_tree_free(&stacks->tree);
	prof_map_free(&stacks->further_rows);
	free(stacks->tree_rows);
	free(stacks->frames);
	free(stacks->by_id);
	free(stacks->key);
	free(stacks->lent);
	*stacks = (struct prof_stacks){ .by_name = stacks->by_name };
}
