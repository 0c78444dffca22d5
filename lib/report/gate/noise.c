#include "report/gate/noise.h"

#include <math.h>

/* How often ordinary noise may lose a run as a spike. Losing one of the base favours an alarm. */
#define BASE_SPIKE_RISK 0.004
#define NEW_SPIKE_RISK 0.05
#define MIN_LENDERS 10
#define MAX_BORROWED_DEGREES 8

static struct prof_spread spread_of(const struct prof_noise *noise, const double *series,
				    const double *pace)
{
	for (size_t i = 0, run = noise->first; i < noise->count; i++, run++)
		noise->scratch[i] = series[run] / (pace ? pace[run] : 1);
	/* Many runs dilute a spike, and would show the least bias from losing it as a change. */
	double base_risk = BASE_SPIKE_RISK * pow(5 / (double)noise->count, 6);
	return prof_spread_without_spikes(noise->scratch, noise->count,
					  noise->first ? NEW_SPIKE_RISK : base_risk);
}

/* A function's mean and variance, as logarithms. */
struct lender {
	double mean, variance;
};

/* Sampling makes the variance grow as the mean, and a machine's moods as its square. */
static void fit(struct prof_noise *noise, const struct lender *lenders, size_t count)
{
	struct lender centre = { 0 };
	for (size_t i = 0; i < count; i++) {
		centre.mean += lenders[i].mean / (double)count;
		centre.variance += lenders[i].variance / (double)count;
	}
	double xx = 0, xy = 0, yy = 0;
	for (size_t i = 0; i < count; i++) {
		double x = lenders[i].mean - centre.mean, y = lenders[i].variance - centre.variance;
		xx += x * x;
		xy += x * y;
		yy += y * y;
	}
	double power = noise->power = fmin(fmax(xx ? xy / xx : 1, 1), 2);
	/* By chance alone, the logarithm of a variance is low by `bias` and scatters by `chance`:
	 * series for the digamma and trigamma functions. The more they scatter beyond that, the
	 * less the functions say about each other (Smyth's moderated t). */
	double own = (double)noise->count - 1;
	double bias = 1 / own + 0.3 / (own * own), chance = (2 + (2 + 1 / own) / own) / own;
	double scatter = (yy - 2 * power * xy + power * power * xx) / (double)(count - 2);
	double excess = scatter * (1 + 1 / sqrt((double)count)) - chance;
	noise->scale = exp(centre.variance - power * centre.mean + bias);
	noise->degrees =
		fmin(excess > 0 ? 2 / excess : INFINITY, fmin(2 * own, MAX_BORROWED_DEGREES));
}

int prof_noise_learn(struct prof_noise *noise, const struct prof_verdict *verdict,
		     const double *pace, struct prof_error *err)
{
	struct lender *lenders = prof_alloc(verdict->count, sizeof *lenders);
	if (!lenders)
		return prof_fail_memory(err);
	size_t count = 0;
	for (size_t i = 0; i < verdict->count; i++) {
		if (!prof_check_is_function_change(&verdict->checks[i]))
			continue;
		struct prof_spread spread = spread_of(noise, verdict->checks[i].series, pace);
		double variance = spread.squares / (double)(spread.count - 1);
		/* Less than this is the rounding error of equal costs. */
		if (spread.mean > 0 && variance > 1e-20 * spread.mean * spread.mean)
			lenders[count++] = (struct lender){ log(spread.mean), log(variance) };
	}
	if (count >= MIN_LENDERS)
		fit(noise, lenders, count);
	free(lenders);
	return 0;
}

struct prof_mean prof_noise_mean(const struct prof_noise *noise, const double *series,
				 const double *pace, double *fastest)
{
	struct prof_spread spread = spread_of(noise, series, pace);
	*fastest = noise->scratch[0];
	double degrees = (double)spread.count - 1, variance = spread.squares / degrees;
	if (pace && noise->degrees && spread.mean > 0) {
		double typical = noise->scale * pow(spread.mean, noise->power);
		double blend =
			(spread.squares + noise->degrees * typical) / (degrees + noise->degrees);
		/* The others say little about one that is much noisier than they are. */
		degrees += noise->degrees * (variance > 2 * typical ? 2 * typical / variance : 1);
		variance = fmax(variance, blend);
	}
	/* Runs can agree by chance where a cost is a few samples. */
	double grain = *fastest ? noise->grain.step : fmax(noise->grain.step, noise->grain.least);
	variance = fmax(variance, grain * grain / 4);
	return (struct prof_mean){ spread.mean, variance / (double)spread.count, degrees };
}
