/* An address space: which module is mapped where. Zeroed is empty. */
#ifndef PROF_SYMBOL_SPACE_H
#define PROF_SYMBOL_SPACE_H
#include "symbol/module.h"

struct prof_region {
	uint64_t start, limit;
	uint64_t shift; /* from a run-time address to the kind that the module takes */
	struct prof_module *module;
};

struct prof_space {
	struct prof_region *regions; /* in order, and apart */
	size_t count, capacity;
	struct prof_region recent;
};

/* Replaces whatever was there. `offset` is that of `start` in the module's file. */
void prof_space_map(struct prof_space *space, uint64_t start, uint64_t limit, uint64_t offset,
		    struct prof_module *module);
void prof_space_copy(struct prof_space *empty, const struct prof_space *original);
void prof_space_free(struct prof_space *space);
const struct prof_region *prof_space_search(struct prof_space *space, uint64_t address);

/* NULL if nothing is mapped there. It lasts until the next call. */
static inline const struct prof_region *prof_space_find(struct prof_space *space, uint64_t address)
{
	const struct prof_region *recent = &space->recent;
	return address - recent->start < recent->limit - recent->start
		       ? recent
		       : prof_space_search(space, address);
}
#endif
