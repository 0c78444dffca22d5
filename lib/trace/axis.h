/* The time axis of a trace that is written for a viewer: what has no place on it, and how far its
 * times move, since newer Perfetto drops what happens before time 0. Zeroed is empty. */
#ifndef PROF_TRACE_AXIS_H
#define PROF_TRACE_AXIS_H
#include "trace/clock.h"

struct prof_axis {
	bool is_fixed;	  /* for now, times are to stay as they are */
	uint64_t untimed; /* the writer counts here what it leaves out of this input */
	int64_t shift;	  /* nanoseconds to add to each time; the first time decides it */

	bool has_timed, has_drawn; /* this input had a time; any had */
	uint64_t early;
	struct prof_clock clock; /* the last that counts from the epoch */
};

void prof_axis_see_negative(struct prof_axis *axis, struct prof_num time);

/* Takes every record, before it is written. */
static inline void prof_axis_see(struct prof_axis *axis, const struct prof_record *rec)
{
	struct prof_clock clock;
	if (rec->has_time) {
		if (rec->time.whole < 0)
			prof_axis_see_negative(axis, rec->time);
		axis->has_timed = axis->has_drawn = true;
	}
	if (rec->kind == PROF_META && prof_clock_of(rec, &clock) && prof_clock_is_unix(clock))
		axis->clock = clock;
}

/* Warns of what was left out, and fails if that was everything. */
int prof_axis_end_input(struct prof_axis *axis, struct prof_error *err);
/* The Unix time of what is written as time 0. False if that is unknown. */
bool prof_axis_base(const struct prof_axis *axis, int64_t *nanoseconds);
#endif
