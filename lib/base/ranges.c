#include "base/ranges.h"

void prof_ranges_add(struct prof_ranges *ranges, uint32_t group, uint64_t start, uint64_t limit,
		     uint32_t value)
{
	if (start < limit && PROF_GROW(ranges->rows, ranges->capacity, ranges->count + 1))
		ranges->rows[ranges->count++] =
			(struct prof_range){ start, limit, group, value, 0 };
}

/* A search lands on the last of the rows with one start, so the least value goes there. */
static int compare_rows(const void *left, const void *right)
{
	const struct prof_range *a = left, *b = right;
	if (a->group != b->group)
		return PROF_ORDER(a->group, b->group);
	return a->start != b->start ? PROF_ORDER(a->start, b->start)
				    : PROF_ORDER(b->value, a->value);
}

void prof_ranges_sort(struct prof_ranges *ranges)
{
	struct prof_range *rows = ranges->rows;
	if (ranges->count)
		qsort(rows, ranges->count, sizeof *rows, compare_rows);
	for (size_t i = 0, farthest = 0; i < ranges->count; i++) {
		if (rows[farthest].group != rows[i].group || rows[farthest].limit <= rows[i].limit)
			farthest = i;
		rows[i].farthest = farthest;
	}
}

uint32_t prof_ranges_find(const struct prof_ranges *ranges, uint32_t group, uint64_t at)
{
	size_t low = 0, high = ranges->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct prof_range *row = &ranges->rows[middle];
		if (row->group < group || (row->group == group && row->start <= at))
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || ranges->rows[low - 1].group != group)
		return PROF_RANGES_NONE;
	const struct prof_range *row = &ranges->rows[low - 1];
	if (at >= row->limit)
		row = &ranges->rows[row->farthest];
	return at < row->limit ? row->value : PROF_RANGES_NONE;
}

void prof_ranges_free(struct prof_ranges *ranges)
{
	free(ranges->rows);
	*ranges = (struct prof_ranges){ 0 };
}
