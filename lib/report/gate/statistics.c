#include "report/gate/statistics.h"

#include <math.h>

#include "base/memory.h"

/* More degrees of freedom than this change a quantile by less than 1%. */
#define MAX_DEGREES 1000

static double mean_of(const double *values, size_t count)
{
	/* Measured from the first, so that equal values have exactly that mean. */
	double sum = 0;
	for (size_t i = 0; i < count; i++)
		sum += values[i] - values[0];
	return values[0] + sum / (double)count;
}

struct prof_spread prof_spread_of(const double *values, size_t count)
{
	struct prof_spread spread = { count, mean_of(values, count), 0 };
	for (size_t i = 0; i < count; i++)
		spread.squares += (values[i] - spread.mean) * (values[i] - spread.mean);
	return spread;
}

/* Also orders votes, which start with their value. */
static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return PROF_ORDER(a, b);
}

struct prof_spread prof_spread_trimmed(double *values, size_t count)
{
	qsort(values, count, sizeof *values, ascending);
	size_t kept = count - count / 5;
	for (size_t i = kept; i < count; i++)
		values[i] = values[kept - 1];
	return (struct prof_spread){ kept, mean_of(values, kept),
				     prof_spread_of(values, count).squares };
}

double prof_median(struct prof_vote *votes, size_t count)
{
	qsort(votes, count, sizeof *votes, ascending);
	double rest = 0;
	for (size_t i = 0; i < count; i++)
		rest += votes[i].weight / 2;
	size_t at = 0;
	while (at + 1 < count && votes[at].weight < rest)
		rest -= votes[at++].weight;
	return votes[at].value;
}

/* P(|t| < sqrt(degrees) * tan(angle)), by the finite series for whole degrees of freedom. */
static double central_probability(double angle, size_t degrees)
{
	double cosine = cos(angle), term = degrees % 2 ? cosine : 1, sum = 0;
	for (size_t k = degrees % 2; k + 2 <= degrees; k += 2) {
		sum += term;
		term *= cosine * cosine * (double)(k + 1) / (double)(k + 2);
	}
	return degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double prof_student_quantile(double tail, size_t degrees)
{
	degrees = PROF_MIN(degrees, MAX_DEGREES);
	double low = 0, high = M_PI_2;
	for (int step = 0; step < 50; step++) {
		double middle = (low + high) / 2;
		if (central_probability(middle, degrees) < 1 - 2 * tail)
			low = middle;
		else
			high = middle;
	}
	return sqrt((double)degrees) * tan(low);
}
