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

/* Pairs the messages, and raises each of the shifts, which are by process, as far as it must.
 * Returns 0, -1, or 1 if no shifts can do it: then they are as they were, and *paradox says why. */
int prof_causal_shifts(struct prof_messages *messages, struct prof_num *shifts, uint32_t count,
		       struct prof_paradox *paradox, struct prof_error *err);
#endif
