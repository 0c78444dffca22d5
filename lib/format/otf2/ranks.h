/* From a rank in a communicator to the location that it stands for. */
#ifndef PROF_FORMAT_OTF2_RANKS_H
#define PROF_FORMAT_OTF2_RANKS_H
#include "format/otf2/definitions.h"
#include "trace/flow.h"

struct prof_otf2_ranks {
	const struct prof_otf2_defs *defs;
	const struct prof_otf2_def *locations[UINT8_MAX + 1]; /* the group of all, by paradigm */
};

void prof_otf2_ranks_init(struct prof_otf2_ranks *ranks, const struct prof_otf2_defs *defs);
/* As seen from `self`, which has `sides` to remember the groups of communicators. NULL if the
 * definitions do not tell. */
const struct prof_otf2_def *prof_otf2_peer(const struct prof_otf2_ranks *ranks,
					   const struct prof_otf2_def *self, struct prof_map *sides,
					   uint64_t comm, uint64_t rank);
/* The location at this place among all those of the group's paradigm, or NULL. */
const struct prof_otf2_def *prof_otf2_location_at(const struct prof_otf2_ranks *ranks,
						  const struct prof_otf2_def *group,
						  uint64_t place);
/* False if the communicator is undefined, or stands for each process by itself. */
bool prof_otf2_has_members(const struct prof_otf2_ranks *ranks, uint64_t comm);
/* In a collective operation. Unless that is both, the other members have the other role. */
enum prof_collective_role prof_otf2_role_of_root(uint64_t operation);

static inline bool prof_otf2_is_send(enum prof_otf2_kind kind)
{
	return kind == PROF_OTF2_MpiSend || kind == PROF_OTF2_MpiIsend;
}
#endif
