/* What a side's runs say of a cost: its mean, and how far off that may be. Each side has a noise
 * of its own. */
#ifndef PROF_REPORT_GATE_NOISE_H
#define PROF_REPORT_GATE_NOISE_H
#include "report/gate/gate.h"
#include "report/gate/statistics.h"

/* Zero it and set the first four members. */
struct prof_noise {
	size_t first, count; /* the side's place in a series; count > 1 */
	struct prof_grain grain;
	double *scratch; /* a series */

	/* The typical function's variance is scale * mean ^ power, which is worth `degrees`. */
	double scale, power, degrees;
};

/* Learns the typical variance of the functions that are checked, at this pace. */
int prof_noise_learn(struct prof_noise *noise, const struct prof_verdict *verdict,
		     const double *pace, struct prof_error *err);
/* With a pace, it is taken out, and what was learnt is used. Sets *fastest to the lowest cost. */
struct prof_mean prof_noise_mean(const struct prof_noise *noise, const double *series,
				 const double *pace, double *fastest);
#endif
