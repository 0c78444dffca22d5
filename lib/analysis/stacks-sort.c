/* Whole stacks share long beginnings, which a plain sort would compare again and again. Their merge
 * sort remembers how much each stack shares with the one before it, and looks only past that. A
 * tree needs no comparisons: each branch is given room for its rows. */
#include "analysis/stacks.h"

struct item {
	uint32_t row;
	uint32_t shared; /* frames in common with the item before */
};

struct sorting {
	const struct prof_stacks *stacks;
	uint32_t *ranks; /* of frames */
};

static int compare_frames(const void *a, const void *b, void *context)
{
	const struct prof_frame *const *frames = context;
	return prof_frame_compare(frames[*(const uint32_t *)a], frames[*(const uint32_t *)b]);
}

static uint32_t *rank_frames(const struct prof_stacks *stacks)
{
	uint32_t count = stacks->frame_count;
	uint32_t *ranks = prof_alloc(count, 2 * sizeof *ranks);
	if (!ranks)
		return NULL;
	uint32_t *order = ranks + count;
	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof *order, compare_frames, stacks->frames);
	for (uint32_t i = 0; i < count; i++)
		ranks[order[i]] = i;
	return ranks;
}

/* Both items share as much with the last one merged. The loser learns what it shares with the
 * winner. */
static bool comes_first(const struct sorting *sorting, struct item *left, struct item *right)
{
	struct prof_stack a = prof_stacks_whole(sorting->stacks, left->row);
	struct prof_stack b = prof_stacks_whole(sorting->stacks, right->row);
	uint32_t at = left->shared, depth = PROF_MIN(a.depth, b.depth);
	while (at < depth && a.frames[at] == b.frames[at])
		at++;
	bool first = at < depth ? sorting->ranks[a.frames[at]] < sorting->ranks[b.frames[at]]
		     : a.depth != b.depth ? a.depth < b.depth
					  : a.tag < b.tag;
	(first ? right : left)->shared = at;
	return first;
}

static void merge(const struct sorting *sorting, struct item *left, struct item *middle,
		  const struct item *end, struct item *to)
{
	struct item *right = middle;
	while (left < middle && right < end) {
		bool first = left->shared == right->shared ? comes_first(sorting, left, right)
							   : left->shared > right->shared;
		*to++ = first ? *left++ : *right++;
	}
	while (left < middle)
		*to++ = *left++;
	while (right < end)
		*to++ = *right++;
}

/* Both arrays start out alike; the result is in `to`. Depth first, to stay in the cache. */
static void sort(const struct sorting *sorting, struct item *from, struct item *to, size_t count)
{
	if (count < 2)
		return;
	size_t half = count / 2;
	sort(sorting, to, from, half);
	sort(sorting, to + half, from + half, count - half);
	merge(sorting, from, from + half, from + count, to);
}

static bool sort_whole(const struct sorting *sorting, uint32_t *rows)
{
	uint32_t count = prof_stacks_count(sorting->stacks);
	struct item *items = prof_alloc(count, 2 * sizeof *items);
	if (!items)
		return false;
	for (uint32_t i = 0; i < count; i++)
		items[i].row = items[(size_t)count + i].row = i;
	sort(sorting, items + count, items, count);
	for (uint32_t i = 0; i < count; i++)
		rows[i] = items[i].row;
	free(items);
	return true;
}

static uint32_t rank_of_node(const struct sorting *sorting, uint32_t node)
{
	return node ? sorting->ranks[sorting->stacks->tree.nodes[node].frame] : 0;
}

static uint32_t tag_of_row(const struct sorting *sorting, uint32_t row)
{
	return sorting->stacks->tree_rows[row].tag;
}

/* The numbers below count in the order of their keys, which are small; for free(), or NULL. */
static uint32_t *order_by(const struct sorting *sorting, uint32_t count,
			  uint32_t (*key_of)(const struct sorting *, uint32_t))
{
	size_t highest = 0;
	for (uint32_t i = 0; i < count; i++)
		highest = PROF_MAX(highest, key_of(sorting, i));
	uint32_t *starts = prof_alloc(highest + 2, sizeof *starts);
	uint32_t *order = starts ? prof_alloc(count, sizeof *order) : NULL;
	for (uint32_t i = 0; order && i < count; i++)
		starts[(size_t)key_of(sorting, i) + 1]++;
	for (size_t key = 0; order && key < highest; key++)
		starts[key + 1] += starts[key];
	for (uint32_t i = 0; order && i < count; i++)
		order[starts[key_of(sorting, i)]++] = i;
	free(starts);
	return order;
}

struct branch {
	uint32_t size;	/* its rows, with those of its children */
	uint32_t given; /* how many of those have their room */
	uint32_t start;
};

static void make_room(const struct prof_stacks *stacks, const uint32_t *by_rank,
		      struct branch *branches)
{
	const struct prof_call_node *nodes = stacks->tree.nodes;
	uint32_t count = (uint32_t)stacks->tree.count;
	for (uint32_t row = 0; row < stacks->count; row++) {
		struct branch *branch = &branches[stacks->tree_rows[row].node];
		branch->given = ++branch->size;
	}
	for (uint32_t node = count - 1; node; node--)
		branches[nodes[node].parent].size += branches[node].size;
	for (uint32_t i = 1; i < count; i++) { /* the root is first */
		struct branch *branch = &branches[by_rank[i]];
		struct branch *parent = &branches[nodes[by_rank[i]].parent];
		branch->start = parent->given;
		parent->given += branch->size;
	}
	for (uint32_t node = 1; node < count; node++)
		branches[node].start += branches[nodes[node].parent].start;
}

static bool sort_tree(const struct sorting *sorting, uint32_t *rows)
{
	const struct prof_stacks *stacks = sorting->stacks;
	uint32_t *by_rank = order_by(sorting, (uint32_t)stacks->tree.count, rank_of_node);
	uint32_t *by_tag = order_by(sorting, stacks->count, tag_of_row);
	struct branch *branches = prof_alloc(stacks->tree.count, sizeof *branches);
	bool has_memory = by_rank && by_tag && branches;
	if (has_memory) {
		make_room(stacks, by_rank, branches);
		for (uint32_t i = 0; i < stacks->count; i++)
			rows[branches[stacks->tree_rows[by_tag[i]].node].start++] = by_tag[i];
	}
	free(by_rank);
	free(by_tag);
	free(branches);
	return has_memory;
}

uint32_t *prof_stacks_sorted(const struct prof_stacks *stacks)
{
	struct sorting sorting = { stacks, rank_frames(stacks) };
	uint32_t *rows = sorting.ranks ? prof_alloc(stacks->count, sizeof *rows) : NULL;
	if (rows && !(stacks->tree_rows ? sort_tree : sort_whole)(&sorting, rows)) {
		free(rows);
		rows = NULL;
	}
	free(sorting.ranks);
	return rows;
}

int prof_stacks_each(const struct prof_stacks *stacks,
		     int (*visit)(void *context, uint32_t row, struct prof_error *err),
		     void *context, struct prof_error *err)
{
	uint32_t *rows = stacks->tree_rows ? prof_stacks_sorted(stacks) : NULL;
	int result = prof_memory_check(err);
	for (uint32_t i = 0; result >= 0 && i < stacks->count; i++)
		result = visit(context, rows ? rows[i] : i, err);
	free(rows);
	return PROF_MIN(result, 0);
}
