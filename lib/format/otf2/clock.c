#include "format/otf2/clock.h"

struct prof_otf2_clock prof_otf2_clock(uint64_t resolution, uint64_t offset)
{
	uint64_t steps = 1;
	while (steps * PROF_BILLION < resolution)
		steps *= 10;
	prof_otf2_wide high = (prof_otf2_wide)(PROF_BILLION % resolution) << 64;
	prof_otf2_wide low = high % resolution << 64;
	return (struct prof_otf2_clock){
		.resolution = resolution,
		.offset = offset,
		.tick_whole = PROF_BILLION / resolution,
		.tick_high = (uint64_t)(high / resolution),
		.tick_low = (uint64_t)(low / resolution),
		.steps_per_ns = steps,
		.billionths_per_step = PROF_BILLION / steps,
		.half_step = (UINT64_C(1) << 63) / steps,
	};
}

bool prof_otf2_tick_of(const struct prof_otf2_clock *clock, struct prof_num time, uint64_t *tick)
{
	if (clock->resolution == PROF_BILLION && !time.billionths)
		return !__builtin_add_overflow(time.whole, clock->offset, tick);
	const uint64_t second = (uint64_t)PROF_BILLION * PROF_BILLION;
	prof_wide product;
	if (__builtin_mul_overflow(prof_num_to_wide(time), clock->resolution, &product))
		return false;
	prof_otf2_wide magnitude = product < 0 ? -(prof_otf2_wide)product : (prof_otf2_wide)product;
	prof_wide ticks = (prof_wide)((magnitude + second / 2) / second);
	return !__builtin_add_overflow(product < 0 ? -ticks : ticks, clock->offset, tick);
}

bool prof_otf2_time_of(const struct prof_otf2_clock *clock, uint64_t tick, struct prof_num *time)
{
	if (tick >= clock->offset)
		return prof_otf2_time_since_offset(clock, tick, time);
	struct prof_num before;
	*time = prof_num_of(0);
	return prof_otf2_duration_of(clock, clock->offset - tick, &before) &&
	       prof_num_subtract(time, before);
}
