/* Gives a location's events the common form of flows and collectives. The ids follow from the
 * archive alone, whichever other locations are decoded. */
#ifndef PROF_FORMAT_OTF2_LINKS_H
#define PROF_FORMAT_OTF2_LINKS_H
#include "format/otf2/matching.h"

#define PROF_OTF2_MAX_TEAMS 64
#define PROF_OTF2_MAX_TASKS 256

/* Zero it and set `matching`. */
struct prof_otf2_links {
	struct prof_otf2_matching *matching;
	const struct prof_otf2_ranks *ranks;
	const struct prof_otf2_def *location;
	struct prof_otf2_turns turns;
	struct prof_map sides, barriers; /* the second counts those and the forks, by team */
	struct prof_buf id;
	size_t trace_len;

	bool has_forked; /* and the team has not begun */
	uint64_t team_depth;
	uint32_t teams[PROF_OTF2_MAX_TEAMS];
	uint32_t task_count;
	uint64_t tasks[PROF_OTF2_MAX_TASKS]; /* that have begun here and not ended */
};

void prof_otf2_links_start(struct prof_otf2_links *links, const struct prof_otf2_ranks *ranks,
			   const struct prof_otf2_def *location);
/* The location at the other side of a message, or NULL. */
const struct prof_otf2_def *prof_otf2_links_peer(struct prof_otf2_links *links,
						 const struct prof_otf2_event *event);
/* These append to the attrs of each mark, with its peer if it has one, and of each enter. */
void prof_otf2_link_mark(struct prof_otf2_links *links, const struct prof_otf2_event *event,
			 const struct prof_otf2_def *peer, struct prof_buf *attrs);
void prof_otf2_link_region(struct prof_otf2_links *links, const struct prof_otf2_def *region,
			   struct prof_buf *attrs);
void prof_otf2_links_free(struct prof_otf2_links *links);
#endif
