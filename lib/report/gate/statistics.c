#include "report/gate/statistics.h"

#include <math.h>

#include "base/memory.h"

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

double prof_midmean(struct prof_vote *votes, size_t count)
{
	qsort(votes, count, sizeof *votes, ascending);
	double all = 0, below = 0, sum = 0;
	for (size_t i = 0; i < count; i++)
		all += votes[i].weight;
	for (size_t i = 0; i < count; below += votes[i++].weight) {
		double inside = fmin(below + votes[i].weight, 0.75 * all) - fmax(below, 0.25 * all);
		sum += fmax(inside, 0) * (votes[i].value - votes[0].value);
	}
	return votes[0].value + 2 * sum / all;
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

struct prof_spread prof_spread_without_spikes(double *values, size_t count, double risk)
{
	qsort(values, count, sizeof *values, ascending);
	/* By logarithms, or else the tail of ordinary skewed noise would be cut off. */
	double mean = 0, squares = 0;
	for (size_t kept = 0; count >= 5 && values[0] > 0 && kept < count; kept++) {
		double step = log(values[kept] / values[0]) - mean, n = (double)kept;
		/* Equal values, as small counts often are, say nothing of how far is far. */
		if (kept >= count - count / 5 && squares > 0) {
			double angle = atan2(step, sqrt(squares * (1 + 1 / n)));
			if ((1 - central_probability(angle, kept - 1)) / 2 * (double)count < risk)
				return prof_spread_of(values, kept);
		}
		mean += step / (n + 1);
		squares += step * step * n / (n + 1);
	}
	return prof_spread_of(values, count);
}

/* How low a variance comes out one time in ten: chi-squared, by Wilson and Hilferty. */
static double low_by_chance(double degrees)
{
	double ninth = 2 / (9 * degrees);
	return pow(1 - ninth - 1.28 * sqrt(ninth), 3);
}

static double welch_degrees(struct prof_mean a, struct prof_mean b)
{
	double share = a.variance ? a.variance / (a.variance + b.variance) : 0;
	return 1 / (share * share / a.degrees + (1 - share) * (1 - share) / b.degrees);
}

double prof_degrees_of_difference(struct prof_mean a, struct prof_mean b)
{
	struct prof_mean few = a.degrees < b.degrees ? a : b, many = a.degrees < b.degrees ? b : a;
	double degrees = welch_degrees(few, many);
	few.variance *= low_by_chance(many.degrees) / low_by_chance(few.degrees);
	return fmin(degrees, welch_degrees(few, many));
}

static double whole_quantile(struct prof_student *student, size_t degrees)
{
	if (student->known[degrees])
		return student->known[degrees];
	double low = 0, high = M_PI_2;
	for (int step = 0; step < 36; step++) {
		double middle = (low + high) / 2;
		if (central_probability(middle, degrees) < 1 - 2 * student->tail)
			low = middle;
		else
			high = middle;
	}
	return student->known[degrees] = sqrt((double)degrees) * tan(low);
}

/* Between whole degrees, the logarithm is nearly linear in their inverse. */
double prof_student_quantile(struct prof_student *student, double degrees)
{
	if (degrees >= PROF_MAX_DEGREES)
		return whole_quantile(student, PROF_MAX_DEGREES);
	size_t below = (size_t)fmax(degrees, 1);
	double from = whole_quantile(student, below), to = whole_quantile(student, below + 1);
	return from * pow(to / from, (degrees - (double)below) * (double)(below + 1) / degrees);
}
