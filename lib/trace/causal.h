/* Corrects clocks that contradict the messages: the least that each process must move later so
 * that no message arrives before it was sent. */
#ifndef PROF_TRACE_CAUSAL_H
#define PROF_TRACE_CAUSAL_H
#include "trace/messages.h"

/* Messages that go round from `first` by way of `second` and arrive `excess` before they left.
 * Both are the same if a message goes back in time within one process. */
struct prof_paradox {
	uint32_t first, second, process_count;
	struct prof_num excess;
};

/* For each pair of processes, the most by which a message was sent after it arrived. Zeroed is
 * empty. */
struct prof_leads {
	struct prof_lead *links;
	size_t count, capacity;
	struct prof_map by_pair; /* a place plus one */
};

/* A prof_message_visit, whose context is the leads. */
int prof_leads_add(void *context, struct prof_endpoint send, struct prof_endpoint receive,
		   struct prof_error *err);
/* Raises the shifts. Where clocks drift none can mend every message: then *slack is raised to the
 * least by which some must still arrive early. */
int prof_leads_settle(const struct prof_leads *leads, struct prof_num *shifts, uint32_t count,
		      struct prof_num *slack, struct prof_error *err);
void prof_leads_free(struct prof_leads *leads);

/* Pairs the messages, and raises each of the shifts, which are by process, as far as it must.
 * Returns 0, -1, or 1 if no shifts can do it: then they are as they were, and *paradox says why. */
int prof_causal_shifts(struct prof_messages *messages, struct prof_num *shifts, uint32_t count,
		       struct prof_paradox *paradox, struct prof_error *err);
#endif
