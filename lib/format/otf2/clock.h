/* Between an archive's ticks and the stream's nanoseconds since the global offset. A time has as
 * many decimals as it needs to give its tick back. */
#ifndef PROF_FORMAT_OTF2_CLOCK_H
#define PROF_FORMAT_OTF2_CLOCK_H
#include "base/number.h"

#define PROF_OTF2_MAX_RESOLUTION UINT64_C(1000000000000000)

__extension__ typedef unsigned __int128 prof_otf2_wide;

struct prof_otf2_clock {
	uint64_t resolution, offset;
	/* A tick in nanoseconds, with 128 bits of fraction, so that no event costs a division. */
	uint64_t tick_whole, tick_high, tick_low;
	uint64_t steps_per_ns; /* a power of ten; a step is no longer than a tick */
	uint64_t billionths_per_step;
	uint64_t half_step; /* as 64 bits of fraction */
};

/* 0 < resolution <= PROF_OTF2_MAX_RESOLUTION, in ticks per second. */
struct prof_otf2_clock prof_otf2_clock(uint64_t resolution, uint64_t offset);
/* This and the rest are false if the result does not fit. */
bool prof_otf2_tick_of(const struct prof_otf2_clock *clock, struct prof_num time, uint64_t *tick);

bool prof_otf2_time_of(const struct prof_otf2_clock *clock, uint64_t tick, struct prof_num *time);

static inline bool prof_otf2_duration_of(const struct prof_otf2_clock *clock, prof_otf2_wide ticks,
					 struct prof_num *duration)
{
	prof_otf2_wide part =
		ticks * clock->tick_high + (ticks * clock->tick_low >> 64) + clock->half_step;
	prof_otf2_wide whole = ticks * clock->tick_whole + (part >> 64);
	uint64_t steps = (uint64_t)((prof_otf2_wide)(uint64_t)part * clock->steps_per_ns >> 64);
	*duration =
		(struct prof_num){ (int64_t)whole, (int64_t)(steps * clock->billionths_per_step) };
	return whole <= INT64_MAX;
}

/* Also false for a tick before the offset, which is rare. */
static inline bool prof_otf2_time_since_offset(const struct prof_otf2_clock *clock, uint64_t tick,
					       struct prof_num *time)
{
	return tick >= clock->offset && prof_otf2_duration_of(clock, tick - clock->offset, time);
}
#endif
