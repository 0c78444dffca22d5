#include "format/otf2/clock.h"

__extension__ typedef unsigned __int128 unsigned_wide;

struct prof_otf2_clock prof_otf2_clock(uint64_t resolution, uint64_t offset)
{
	uint64_t steps = 1;
	while (steps * PROF_BILLION < resolution)
		steps *= 10;
	return (struct prof_otf2_clock){ resolution, offset, steps, PROF_BILLION / steps };
}

/* magnitude * times / over, to the nearest. */
static unsigned_wide scale(unsigned_wide magnitude, uint64_t times, uint64_t over)
{
	return (magnitude * times + over / 2) / over;
}

bool prof_otf2_time_of(const struct prof_otf2_clock *clock, uint64_t tick, struct prof_num *time)
{
	bool is_early = tick < clock->offset;
	unsigned_wide steps = scale(is_early ? clock->offset - tick : tick - clock->offset,
				    clock->steps_per_ns * PROF_BILLION, clock->resolution);
	if (is_early || steps > INT64_MAX) {
		prof_wide billionths = (prof_wide)(steps * clock->billionths_per_step);
		return prof_num_from_wide(is_early ? -billionths : billionths, time);
	}
	time->whole = (int64_t)((uint64_t)steps / clock->steps_per_ns);
	time->billionths =
		(int64_t)((uint64_t)steps % clock->steps_per_ns * clock->billionths_per_step);
	return true;
}

bool prof_otf2_tick_of(const struct prof_otf2_clock *clock, struct prof_num time, uint64_t *tick)
{
	const uint64_t billionths_per_second = (uint64_t)PROF_BILLION * PROF_BILLION;
	prof_wide billionths = prof_num_to_wide(time);
	unsigned_wide magnitude = (unsigned_wide)(billionths < 0 ? -billionths : billionths);
	if (magnitude >> 64) {
		unsigned_wide product;
		if (__builtin_mul_overflow(magnitude, clock->resolution, &product) ||
		    product >> 127)
			return false;
	}
	prof_wide ticks = (prof_wide)scale(magnitude, clock->resolution, billionths_per_second);
	return !__builtin_add_overflow(billionths < 0 ? -ticks : ticks, clock->offset, tick);
}
