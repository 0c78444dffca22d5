/* Makes intervals of a line's events. */
#ifndef PROF_FORMAT_XSPACE_EVENTS_H
#define PROF_FORMAT_XSPACE_EVENTS_H
#include "format/xspace/plane.h"
#include "trace/riders.h"

/* Events that were summed, and so have no time. */
struct prof_xevent_sum {
	const struct prof_frame *frame;
	const struct prof_thread *thread;
	struct prof_num duration;
	uint64_t count;
};

/* What a run of events gives. Zeroed is empty. */
struct prof_xevents {
	struct prof_ride_batch batch;
	struct prof_xevent_sum *sums;
	size_t sum_count, sum_capacity;
	uint64_t backward, nameless;
	struct prof_buf stats, metric;
};

struct prof_xevents_request {
	const struct prof_xplane *plane;
	unsigned wants;
	bool async;
};

/* `bytes` are those of the run. */
int prof_xevents_read(struct prof_xevents *events, const struct prof_xevents_request *request,
		      const struct prof_xrun *run, struct prof_text bytes, struct prof_error *err);
void prof_xevents_free(struct prof_xevents *events);
#endif
