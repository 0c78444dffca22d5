#include "analysis/intervals.h"

#include "analysis/lanes.h"

struct prof_intervals {
	struct prof_spool spool;
};

struct prof_intervals *prof_intervals_new(void)
{
	return prof_alloc(1, sizeof(struct prof_intervals));
}

void prof_intervals_free(struct prof_intervals *intervals)
{
	if (intervals)
		prof_spool_free(&intervals->spool);
	free(intervals);
}

int prof_intervals_add(struct prof_intervals *intervals, const struct prof_thread *thread,
		       struct prof_num start, struct prof_num end, const struct prof_frame *frame,
		       struct prof_text attrs, struct prof_error *err)
{
	struct prof_interval span = { .times = { start, end }, .frame = frame, .attrs = attrs };
	return prof_spool_add(&intervals->spool, thread, &span, err);
}

int prof_intervals_replay(struct prof_intervals *intervals, int64_t rounding,
			  struct prof_sink *sink, struct prof_error *err)
{
	struct prof_spool *spool = &intervals->spool;
	struct prof_outlet outlet = { .sink = sink };
	struct prof_lanes lanes = { .outlet = &outlet, .rounding = rounding };
	int result = prof_spool_flush(spool, err);
	for (size_t i = 0; i < spool->held.track_count && result == 0; i++) {
		const struct prof_spool_track *track = &spool->held.tracks[i];
		result = prof_lanes_replay(&lanes, spool, track, track->key, 0, err);
	}
	prof_lanes_free(&lanes);
	return result;
}
