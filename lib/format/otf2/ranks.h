/* From a rank in a communicator to the location that it stands for. */
#ifndef PROF_FORMAT_OTF2_RANKS_H
#define PROF_FORMAT_OTF2_RANKS_H
#include "format/otf2/definitions.h"

struct prof_otf2_ranks {
	const struct prof_otf2_defs *defs;
	const struct prof_otf2_def *locations[UINT8_MAX + 1]; /* the group of all, by paradigm */
};

void prof_otf2_ranks_init(struct prof_otf2_ranks *ranks, const struct prof_otf2_defs *defs);
/* As seen from `self`, which has `sides` to remember its place in inter-communicators. NULL if the
 * definitions do not tell. */
const struct prof_otf2_def *prof_otf2_peer(const struct prof_otf2_ranks *ranks,
					   const struct prof_otf2_def *self, struct prof_map *sides,
					   uint64_t comm, uint64_t rank);
#endif
