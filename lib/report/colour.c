#include "report/colour.h"

#include <math.h>

#define HALF_SEEN 0.015 /* of the whole: such a change gets half its colour */

uint32_t prof_colour_between(uint32_t from, uint32_t to, double share)
{
	uint32_t colour = 0;
	share = fmin(fmax(share, 0), 1);
	for (int shift = 0; shift < 24; shift += 8) {
		double a = from >> shift & 255, b = to >> shift & 255;
		colour |= (uint32_t)lround(a + (b - a) * share) << shift;
	}
	return colour;
}

uint32_t prof_colour_of_change(double change)
{
	/* A change of a fifth gets half of the colour, while one of a hundredth stays faint. */
	double strength = 1.33 * fabs(change) / (fabs(change) + 0.33);
	return prof_colour_between(PROF_COLOUR_NEUTRAL, change < 0 ? 0x4f9bf7 : 0xf9544a, strength);
}

uint32_t prof_colour_of_costs(double base, double now, double whole)
{
	if (base == now)
		return PROF_COLOUR_NEUTRAL;
	double share = fabs(now - base) / fmax(whole, fabs(now - base));
	return prof_colour_between(
		PROF_COLOUR_NEUTRAL,
		prof_colour_of_change((now - base) / fmax(fabs(base), fabs(now))),
		share * (1 + HALF_SEEN) / (share + HALF_SEEN));
}
