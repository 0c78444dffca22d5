#include "format/otf2/ranks.h"

void prof_otf2_ranks_init(struct prof_otf2_ranks *ranks, const struct prof_otf2_defs *defs)
{
	const struct prof_otf2_space *groups = &defs->spaces[PROF_OTF2_GROUP];
	*ranks = (struct prof_otf2_ranks){ .defs = defs };
	for (uint32_t i = 0; i < groups->count; i++) {
		const struct prof_otf2_def *group = groups->defs[i];
		if (PROF_OTF2_FIELD(group, Group, type) == OTF2_GROUP_TYPE_COMM_LOCATIONS &&
		    PROF_OTF2_FIELD(group, Group, count))
			ranks->locations[PROF_OTF2_FIELD(group, Group, paradigm)] = group;
	}
}

/* All ones if there is no such member. */
static uint64_t member_of(const struct prof_otf2_def *group, uint64_t index)
{
	if (!group || index >= PROF_OTF2_FIELD(group, Group, count))
		return UINT64_MAX;
	return ((const uint64_t *)PROF_OTF2_ARRAY(group, Group, members))[index];
}

const struct prof_otf2_def *prof_otf2_location_at(const struct prof_otf2_ranks *ranks,
						  const struct prof_otf2_def *group, uint64_t place)
{
	return prof_otf2_find(
		ranks->defs, PROF_OTF2_LOCATION,
		member_of(ranks->locations[PROF_OTF2_FIELD(group, Group, paradigm)], place));
}

static bool holds_process(const struct prof_otf2_ranks *ranks, const struct prof_otf2_def *group,
			  const struct prof_otf2_def *self)
{
	for (uint64_t i = 0; group && i < PROF_OTF2_FIELD(group, Group, count); i++) {
		const struct prof_otf2_def *location =
			prof_otf2_location_at(ranks, group, member_of(group, i));
		if (location && PROF_OTF2_FIELD(location, Location, group) ==
					PROF_OTF2_FIELD(self, Location, group))
			return true;
	}
	return false;
}

/* EZTrace gives the group of all locations and the world's group of ranks one id. */
static const struct prof_otf2_def *find_group(const struct prof_otf2_defs *defs, uint64_t id)
{
	const struct prof_otf2_space *groups = &defs->spaces[PROF_OTF2_GROUP];
	const struct prof_otf2_def *first = prof_otf2_find(defs, PROF_OTF2_GROUP, id);
	if (first && PROF_OTF2_FIELD(first, Group, type) == OTF2_GROUP_TYPE_COMM_LOCATIONS)
		for (uint32_t i = first->index + 1; i < groups->count; i++)
			if (prof_otf2_id(groups->defs[i]) == id)
				return groups->defs[i];
	return first;
}

/* The group in which a communicator's peers are counted. */
static const struct prof_otf2_def *peer_group(const struct prof_otf2_ranks *ranks,
					      const struct prof_otf2_def *self,
					      struct prof_map *sides,
					      const struct prof_otf2_def *comm)
{
	const struct prof_otf2_def *group = prof_map_get_pointer(sides, comm->index);
	if (group)
		return group;
	if (comm->kind == PROF_OTF2_Comm) {
		group = find_group(ranks->defs, PROF_OTF2_FIELD(comm, Comm, group));
	} else {
		group = find_group(ranks->defs, PROF_OTF2_FIELD(comm, InterComm, group_a));
		if (holds_process(ranks, group, self))
			group = find_group(ranks->defs, PROF_OTF2_FIELD(comm, InterComm, group_b));
	}
	if (group)
		prof_map_put(sides, comm->index, (uintptr_t)group);
	return group;
}

const struct prof_otf2_def *prof_otf2_peer(const struct prof_otf2_ranks *ranks,
					   const struct prof_otf2_def *self, struct prof_map *sides,
					   uint64_t comm, uint64_t rank)
{
	const struct prof_otf2_def *def = prof_otf2_find(ranks->defs, PROF_OTF2_COMM, comm);
	const struct prof_otf2_def *group = def ? peer_group(ranks, self, sides, def) : NULL;
	if (!group)
		return NULL;
	switch (PROF_OTF2_FIELD(group, Group, type)) {
	case OTF2_GROUP_TYPE_COMM_SELF:
		return def->kind == PROF_OTF2_Comm ? self : NULL;
	case OTF2_GROUP_TYPE_COMM_GROUP:
		if (!(PROF_OTF2_FIELD(group, Group, flags) & OTF2_GROUP_FLAG_GLOBAL_MEMBERS))
			rank = member_of(group, rank);
		return prof_otf2_location_at(ranks, group, rank);
	default:
		return NULL;
	}
}

bool prof_otf2_has_members(const struct prof_otf2_ranks *ranks, uint64_t comm)
{
	const struct prof_otf2_def *def = prof_otf2_find(ranks->defs, PROF_OTF2_COMM, comm);
	const struct prof_otf2_def *group = def ? prof_otf2_find(ranks->defs, PROF_OTF2_GROUP,
								 PROF_OTF2_FIELD(def, Comm, group))
						: NULL;
	return group && PROF_OTF2_FIELD(group, Group, type) != OTF2_GROUP_TYPE_COMM_SELF;
}

enum prof_collective_role prof_otf2_role_of_root(uint64_t operation)
{
	switch (operation) {
	case OTF2_COLLECTIVE_OP_BCAST:
	case OTF2_COLLECTIVE_OP_SCATTER:
	case OTF2_COLLECTIVE_OP_SCATTERV:
		return PROF_COLLECTIVE_GIVES;
	case OTF2_COLLECTIVE_OP_GATHER:
	case OTF2_COLLECTIVE_OP_GATHERV:
	case OTF2_COLLECTIVE_OP_REDUCE:
		return PROF_COLLECTIVE_TAKES;
	default:
		return PROF_COLLECTIVE_BOTH;
	}
}
