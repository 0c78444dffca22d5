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
/* Without the highest fifth, by Yuen's method: those values count in `squares` as the highest that
 * is kept. It sorts the values. */
struct prof_spread prof_spread_trimmed(double *values, size_t count);

struct prof_vote {
	double value, weight;
};

/* The weighted median of count > 0 votes, which it sorts. */
double prof_median(struct prof_vote *votes, size_t count);

/* The value that Student's t exceeds with probability `tail`, which is below a half. */
double prof_student_quantile(double tail, size_t degrees);
#endif
