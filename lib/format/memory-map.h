/* The copy of /proc/self/maps that follows a profile of bare addresses, and the frames that it
 * makes of them. The file has nothing to check a program against, so only --symfs can vouch for
 * one. */
#ifndef PROF_FORMAT_MEMORY_MAP_H
#define PROF_FORMAT_MEMORY_MAP_H
#include "record/mappings.h"
#include "symbol/chain.h"

/* Zero it, and set up the symbolizer. */
struct prof_memory_map {
	struct prof_symbolizer symbolizer;
	struct prof_mappings mappings;
	struct prof_ranges mapped; /* their rows, whatever the module */
	struct prof_map by_address;
};

/* Reads the lines, and puts a meta for each mapping of code. */
int prof_memory_map_read(struct prof_memory_map *map, struct prof_text lines,
			 struct prof_sink *sink, struct prof_error *err);
/* Adds the frames of the instruction at this address to the chain. */
void prof_memory_map_add_caller(struct prof_memory_map *map, uint64_t address,
				struct prof_chain *chain);
void prof_memory_map_free(struct prof_memory_map *map);
#endif
