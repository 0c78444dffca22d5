/* Makes nested enter and leave records of one thread's sorted intervals. A span goes under the
 * latest open span that holds it. One that crosses another's end takes an extra lane of the
 * thread, so no span is lost and no self time is negative. */
#ifndef PROF_TRACE_LANES_H
#define PROF_TRACE_LANES_H
#include "trace/outlet.h"

/* On the leave of a span that was clipped: the time at which its source ends it. */
#define PROF_CLIPPED_FROM "clipped_from"
/* Beside it, if more was clipped than rounding explains: the leave's time, to show if it has moved.
 */
#define PROF_CLIPPED_TO "clipped_to"
/* Sums up an input's clipping, in `spans` and `time`. */
#define PROF_CLIPPED_META "clipped"

/* The longest overlap that is clipped at this time. Many writers hold times in doubles. */
static inline int64_t prof_clip_limit(int64_t rounding, struct prof_num time)
{
	return PROF_MAX(rounding, time.whole >> 52);
}

/* Zeroed but for its first three members. */
struct prof_lanes {
	struct prof_outlet *outlet;
	/* An overlap of this many nanoseconds comes from rounding, and is clipped. */
	int64_t rounding;
	bool children_first; /* of spans with equal times, the innermost comes first */

	uint32_t count;		/* of the lanes that the last track needed */
	uint64_t clipped_spans; /* in all tracks */
	struct prof_num clipped_time;

	const struct prof_thread *thread;
	uint32_t first_number, rover;
	struct prof_lane *lanes, *newest;
	size_t capacity;
	uint32_t *by_group;
	struct prof_buf attrs;
};

/* Puts the records of the track that the thread's identity owns, from its lane `first_number` on.
 * What is no span stays on that first lane. */
int prof_lanes_put(struct prof_lanes *lanes, const struct prof_sorter *sorter,
		   const struct prof_thread *thread, uint32_t first_number, struct prof_error *err);
/* Puts the meta, if anything was clipped. */
int prof_lanes_put_clipped(struct prof_lanes *lanes, struct prof_error *err);
void prof_lanes_free(struct prof_lanes *lanes);
#endif
