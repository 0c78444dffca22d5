/* Sorts the ends of links, which come in any order and number, by the id that they share. Each
 * cause then comes right before its effects. Zeroed is empty. */
#ifndef PROF_FILTER_LINK_ENDS_H
#define PROF_FILTER_LINK_ENDS_H
#include "filter/link/links.h"

enum prof_end_role {
	PROF_END_CHOOSES, /* no end: it says only that its id is one of those asked for */
	PROF_END_STARTS,
	PROF_END_STEPS,
	PROF_END_ENDS,
};

/* It has no padding, since it goes to a file. */
struct prof_end {
	struct prof_span_place place;
	uint32_t track, depth;
	uint32_t stack, is_past_start; /* as in a prof_cause */
};

struct prof_ends {
	uint64_t ids, linking_ids; /* once paired: those that are chosen; those that made a link */
	struct prof_sorter sorter;
};

enum prof_pairing_flag {
	PROF_PAIR_ONLY_CHOSEN = 1,
	PROF_PAIR_LATER_STARTS = 2, /* are ends, and not ignored */
};

int prof_ends_add(struct prof_ends *ends, struct prof_text id, enum prof_end_role role,
		  struct prof_num time, const struct prof_end *end, struct prof_error *err);
/* Adds a link to each step and end, from the start or step before it. It frees the sorter. */
int prof_ends_pair(struct prof_ends *ends, unsigned flags, struct prof_links *links,
		   struct prof_error *err);
#endif
