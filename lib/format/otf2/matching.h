/* Numbers a rank's MPI operations as MPI matches them: the nth send on a channel meets its nth
 * receive, and the nth collective of each member of a communicator is one operation. The order is
 * that of posting, which is mostly the order of the events. A rank of which that is in doubt is
 * read once ahead, to find the events whose turn is another. */
#ifndef PROF_FORMAT_OTF2_MATCHING_H
#define PROF_FORMAT_OTF2_MATCHING_H
#include <pthread.h>

#include "format/otf2/location.h"
#include "format/otf2/ranks.h"

/* Of an event that meets no other: a send that was cancelled, a request that was never done. */
#define PROF_OTF2_NO_TURN UINT32_MAX

#define PROF_OTF2_RING 256

struct prof_otf2_turn {
	uint32_t number;
	/* Of a collective. Its request has no such fields, and learns them from its completion. */
	uint32_t comm, root;
	uint8_t operation;
};

/* For all the locations of an archive. Threads share it. Zeroed is free. */
struct prof_otf2_matching {
	const struct prof_otf2_archive *archive;
	uint32_t count;
	struct prof_otf2_caller {
		struct prof_otf2_caller *rank; /* the location that stands for its process */
		struct prof_otf2_caller *next; /* the rank's next thread */
		struct prof_otf2_exception {
			uint64_t place; /* among the location's MPI events */
			struct prof_otf2_turn turn;
		} * exceptions;
		size_t exception_count, exception_capacity;
		/* Of a rank. */
		pthread_mutex_t lock;
		bool is_surveyed, is_read;
	} * callers; /* by the index of the location */
};

/* For the location that is being read. Zeroed is its start; free the map at its end. */
struct prof_otf2_turns {
	struct prof_map next; /* by channel */
	uint64_t place;
	size_t exception;
	bool is_surveyed, knows_exceptions;
	uint64_t posted, completed; /* receives, whose requests are in this ring */
	uint64_t requests[PROF_OTF2_RING];
};

int prof_otf2_matching_init(struct prof_otf2_matching *matching,
			    const struct prof_otf2_archive *archive,
			    const struct prof_otf2_ranks *ranks, struct prof_error *err);
void prof_otf2_matching_free(struct prof_otf2_matching *matching);

/* The index of the location that stands for this one's rank. */
static inline uint32_t prof_otf2_rank_index(const struct prof_otf2_matching *matching,
					    const struct prof_otf2_def *location)
{
	return (uint32_t)(matching->callers[location->index].rank - matching->callers);
}

/* Show it each of the location's marks, in order. */
struct prof_otf2_turn prof_otf2_take_turn(struct prof_otf2_matching *matching,
					  const struct prof_otf2_def *location,
					  struct prof_otf2_turns *turns,
					  const struct prof_otf2_event *event);
#endif
