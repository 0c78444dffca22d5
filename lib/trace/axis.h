/* The time axis of a trace that is written for a viewer: what has no place on it, and how far its
 * times move, since newer Perfetto drops what happens before time 0. Zeroed is empty. */
#ifndef PROF_TRACE_AXIS_H
#define PROF_TRACE_AXIS_H
#include "trace/clock.h"

struct prof_axis {
	bool is_fixed;	  /* for now, times are to stay as they are */
	bool holds_dates; /* the format has the digits for times that count from the epoch */
	uint64_t untimed; /* the writer counts here what it leaves out of this input */
	int64_t shift;	  /* nanoseconds to add to each time; the first time decides it */

	bool has_timed, has_drawn; /* this input had a time; any had */
	uint64_t early;
	struct prof_clock clock; /* the last that counts from the epoch */
};

/* For the first time of all, and those that are negative. */
void prof_axis_place(struct prof_axis *axis, const struct prof_record *rec);

/* Takes every record, before it is written. */
static inline void prof_axis_see(struct prof_axis *axis, const struct prof_record *rec)
{
	struct prof_clock clock;
	if (rec->has_time) {
		if (rec->time.whole < 0 || !axis->has_drawn)
			prof_axis_place(axis, rec);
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
