#include "symbol/space.h"

/* The first region that ends above the address. */
static size_t first_above(const struct prof_space *space, uint64_t address)
{
	size_t from = 0;
	for (size_t count = space->count; count;) {
		size_t half = count / 2;
		bool below = space->regions[from + half].limit <= address;
		from += below ? half + 1 : 0;
		count = below ? count - half - 1 : half;
	}
	return from;
}

void prof_space_map(struct prof_space *space, uint64_t start, uint64_t limit, uint64_t offset,
		    struct prof_module *module)
{
	if (start >= limit || !PROF_GROW(space->regions, space->capacity, space->count + 2))
		return;
	struct prof_region *regions = space->regions, pieces[3];
	size_t from = first_above(space, start), to = from, count = 0;
	while (to < space->count && regions[to].start < limit)
		to++;
	if (from < to && regions[from].start < start) {
		pieces[count] = regions[from];
		pieces[count++].limit = start;
	}
	uint64_t shift = prof_module_has_offsets(module) ? offset - start : 0;
	pieces[count++] = (struct prof_region){ start, limit, shift, module };
	if (from < to && regions[to - 1].limit > limit) {
		pieces[count] = regions[to - 1];
		pieces[count++].start = limit;
	}
	memmove(regions + from + count, regions + to, (space->count - to) * sizeof *regions);
	memcpy(regions + from, pieces, count * sizeof *regions);
	space->count += count - (to - from);
	space->recent = (struct prof_region){ 0 };
}

void prof_space_copy(struct prof_space *empty, const struct prof_space *original)
{
	if (!original->count || !PROF_GROW(empty->regions, empty->capacity, original->count))
		return;
	memcpy(empty->regions, original->regions, original->count * sizeof *empty->regions);
	empty->count = original->count;
}

void prof_space_free(struct prof_space *space)
{
	free(space->regions);
	*space = (struct prof_space){ 0 };
}

const struct prof_region *prof_space_search(struct prof_space *space, uint64_t address)
{
	size_t at = first_above(space, address);
	if (at == space->count || space->regions[at].start > address)
		return NULL;
	space->recent = space->regions[at];
	return &space->recent;
}
