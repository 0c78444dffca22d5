#ifndef PROF_REPORT_GATE_STATISTICS_H
#define PROF_REPORT_GATE_STATISTICS_H
#include <stddef.h>

struct prof_spread {
	size_t count;
	double mean;
	double squares; /* the sum of squared distances from the mean */
};

/* count > 0. */
struct prof_spread prof_spread_of(const double *values, size_t count);
/* Without the values, at most a fifth, that lie far above the rest: so far that ordinary
 * noise loses one with probability `risk`. It sorts the values. */
struct prof_spread prof_spread_without_spikes(double *values, size_t count, double risk);

struct prof_vote {
	double value, weight;
};

/* The weighted median of count > 0 votes, which it sorts. */
double prof_median(struct prof_vote *votes, size_t count);
/* Likewise, the weighted mean of their middle half. */
double prof_midmean(struct prof_vote *votes, size_t count);

/* A mean, how far off it may be, and how well that is known. */
struct prof_mean {
	double value;
	double variance; /* of the mean, not of one value */
	double degrees;	 /* of freedom, at least 1 */
};

/* The degrees of freedom of the difference, for unequal variances. Fewer than Welch's, which are
 * too many whenever a few values lie close by chance. */
double prof_degrees_of_difference(struct prof_mean a, struct prof_mean b);

/* More degrees of freedom count as this many, which changes a quantile by a few percent. */
#define PROF_MAX_DEGREES 100

/* Student's t at one risk, which is below a half. Zero the rest. */
struct prof_student {
	double tail;
	double known[PROF_MAX_DEGREES + 1];
};

/* The value that t exceeds with probability `tail`. degrees >= 1. */
double prof_student_quantile(struct prof_student *student, double degrees);
#endif
