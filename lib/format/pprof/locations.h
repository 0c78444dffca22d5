/* Turns stacks into pprof's location ids. A location is a frame together with those that were
 * inlined into it. */
#ifndef PROF_FORMAT_PPROF_LOCATIONS_H
#define PROF_FORMAT_PPROF_LOCATIONS_H
#include "analysis/stacks.h"

struct prof_pprof_locations {
	const struct prof_stacks *stacks;
	/* Node N is frame N alone, and its own outer node. Later ones add a frame to another. */
	struct prof_pprof_node {
		uint32_t outer, frame;
	} * nodes;
	uint32_t *used; /* the nodes that have an id, by id - 1 */
	uint32_t node_count, used_count;

	struct prof_pprof_code *codes;
	bool *is_inlined;
	struct prof_map inner;
	size_t node_capacity, code_capacity, used_capacity;
	struct prof_buf ids;
};

/* False if memory ran out. Free it in any case. */
bool prof_pprof_locations_init(struct prof_pprof_locations *locations,
			       const struct prof_stacks *stacks);
/* The stack's ids, leaf first and packed, valid until the next call. */
struct prof_text prof_pprof_location_ids(struct prof_pprof_locations *locations,
					 struct prof_stack stack);
/* Takes all ids back, for another file. */
void prof_pprof_locations_restart(struct prof_pprof_locations *locations);
void prof_pprof_locations_free(struct prof_pprof_locations *locations);
#endif
