/* Stacks share long beginnings, which a plain sort would compare again and again. This merge sort
 * remembers how much each stack shares with the one before it, and looks only past that. */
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
	struct prof_stack a = prof_stacks_get(sorting->stacks, left->row);
	struct prof_stack b = prof_stacks_get(sorting->stacks, right->row);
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

uint32_t *prof_stacks_sorted(const struct prof_stacks *stacks)
{
	uint32_t count = prof_stacks_count(stacks);
	struct sorting sorting = { stacks, rank_frames(stacks) };
	struct item *items = prof_alloc(count, 2 * sizeof *items);
	uint32_t *rows = sorting.ranks && items ? prof_alloc(count, sizeof *rows) : NULL;
	if (rows) {
		for (uint32_t i = 0; i < count; i++)
			items[i].row = items[(size_t)count + i].row = i;
		sort(&sorting, items + count, items, count);
		for (uint32_t i = 0; i < count; i++)
			rows[i] = items[i].row;
	}
	free(sorting.ranks);
	free(items);
	return rows;
}
