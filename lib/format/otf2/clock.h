/* Between an archive's ticks and the stream's nanoseconds since the global offset. A time has as
 * many decimals as it needs to give its tick back. */
#ifndef PROF_FORMAT_OTF2_CLOCK_H
#define PROF_FORMAT_OTF2_CLOCK_H
#include "base/number.h"

#define PROF_OTF2_MAX_RESOLUTION UINT64_C(1000000000000000000)

struct prof_otf2_clock {
	uint64_t resolution, offset;
	uint64_t steps_per_ns; /* a power of ten; a step is no longer than a tick */
	uint64_t billionths_per_step;
};

/* 0 < resolution <= PROF_OTF2_MAX_RESOLUTION, in ticks per second. */
struct prof_otf2_clock prof_otf2_clock(uint64_t resolution, uint64_t offset);
/* Both are false if the result does not fit. */
bool prof_otf2_time_of(const struct prof_otf2_clock *clock, uint64_t tick, struct prof_num *time);
bool prof_otf2_tick_of(const struct prof_otf2_clock *clock, struct prof_num time, uint64_t *tick);
#endif
