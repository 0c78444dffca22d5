/* When an input begins and ends: the least and greatest time of its records, metas apart. */
#ifndef PROF_ANALYSIS_TIME_RANGE_H
#define PROF_ANALYSIS_TIME_RANGE_H
#include "record/record.h"

#define PROF_EARLIEST ((struct prof_num){ INT64_MIN, 0 })
#define PROF_LATEST ((struct prof_num){ INT64_MAX, PROF_BILLION - 1 })

struct prof_moment {
	bool given;
	bool relative; /* to the least time in the input */
	struct prof_num time;
};

/* In an input that begins at `first`. `otherwise` stands for a moment that was not given. */
static inline struct prof_num prof_moment_time(struct prof_moment moment, struct prof_num first,
					       struct prof_num otherwise)
{
	if (!moment.given)
		return otherwise;
	if (moment.relative && !prof_num_add(&moment.time, first))
		return PROF_LATEST;
	return moment.time;
}

/* Zeroed is empty. */
struct prof_time_range {
	bool known;
	struct prof_num first, last;
};

static inline void prof_time_range_add(struct prof_time_range *range, const struct prof_record *rec)
{
	if (!rec->has_time || rec->kind == PROF_META)
		return;
	if (!range->known || prof_num_less(rec->time, range->first))
		range->first = rec->time;
	if (!range->known || prof_num_less(range->last, rec->time))
		range->last = rec->time;
	range->known = true;
}
#endif
