/* Finds a range that holds a number. Ranges come in groups and may overlap. Zeroed is empty. */
#ifndef PROF_BASE_RANGES_H
#define PROF_BASE_RANGES_H
#include "base/memory.h"

#define PROF_RANGES_NONE UINT32_MAX

struct prof_ranges {
	struct prof_range {
		uint64_t start, limit;
		uint32_t group, value;
		size_t farthest; /* the row that reaches farthest, of its group's up to this one */
	} * rows;
	size_t count, capacity;
};

/* The limit is not part of the range. */
void prof_ranges_add(struct prof_ranges *ranges, uint32_t group, uint64_t start, uint64_t limit,
		     uint32_t value);
/* Call this between adding and finding. */
void prof_ranges_sort(struct prof_ranges *ranges);
/* The range's value, or PROF_RANGES_NONE. Of equal ranges, that with the least value is found. */
uint32_t prof_ranges_find(const struct prof_ranges *ranges, uint32_t group, uint64_t at);
void prof_ranges_free(struct prof_ranges *ranges);
#endif
