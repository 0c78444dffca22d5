/* Equal intervals of time, counted from the least time in the input. */
#ifndef PROF_ANALYSIS_INTERVALS_H
#define PROF_ANALYSIS_INTERVALS_H
#include "analysis/time-range.h"
#include "record/sink.h"

/* Zero it and set the length. Add every record to the range before seeking. */
struct prof_intervals {
	struct prof_num length;
	struct prof_time_range range;

	/* The one that was last sought: from start up to, but without, end. */
	uint64_t index;
	struct prof_num start, end;
};

/* A filter that adds to the range, and fails for a sample or arc without a time. */
struct prof_sink *prof_intervals_watch(struct prof_intervals *intervals, struct prof_sink *next);

int prof_intervals_move(struct prof_intervals *intervals, struct prof_num time,
			struct prof_error *err);

/* Finds the interval that holds a time of the range. 1 if it is another than the last, or 0. */
static inline int prof_intervals_seek(struct prof_intervals *intervals, struct prof_num time,
				      struct prof_error *err)
{
	if (!prof_num_less(time, intervals->start) && prof_num_less(time, intervals->end))
		return 0;
	return prof_intervals_move(intervals, time, err) < 0 ? -1 : 1;
}
#endif
