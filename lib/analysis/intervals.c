#include "analysis/intervals.h"

struct watch {
	struct prof_sink sink;
	struct prof_time_range *range;
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	if (!rec->has_time && rec->kind <= PROF_ARC)
		return prof_fail(err,
				 "this %s has no time, so it is in no interval: record a trace, "
				 "or use perf record",
				 prof_kind_names[rec->kind]);
	prof_time_range_add(((struct watch *)sink)->range, rec);
	return prof_sink_put(sink->next, rec, err);
}

struct prof_sink *prof_intervals_watch(struct prof_intervals *intervals, struct prof_sink *next)
{
	struct watch *self = prof_filter_new(sizeof *self, &(struct prof_sink){ .put = put }, next);
	if (!self)
		return NULL;
	self->range = &intervals->range;
	return &self->sink;
}

int prof_intervals_move(struct prof_intervals *intervals, struct prof_num time,
			struct prof_error *err)
{
	prof_wide first = prof_num_to_wide(intervals->range.first);
	prof_wide length = prof_num_to_wide(intervals->length);
	prof_wide index = (prof_num_to_wide(time) - first) / length;
	if (index > INT64_MAX || !prof_num_from_wide(first + index * length, &intervals->start) ||
	    !prof_num_from_wide(first + (index + 1) * length, &intervals->end))
		return prof_fail(err, "an interval's end does not fit in 64 bits");
	intervals->index = (uint64_t)index;
	return 0;
}
