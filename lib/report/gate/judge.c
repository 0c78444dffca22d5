/* The statistics of the gate. METHOD in prof-gate(1) gives the reasons. */
#include <math.h>

#include "report/gate/noise.h"

/* How often identical builds may be called a regression, and how often be suspected of one. The
 * risks of alarm add up to less than the 2% that is promised, since noise is not quite normal. */
#define WHOLE_ALARM_RISK 0.008
#define WHOLE_DOUBT_RISK 0.2
#define FUNCTION_ALARM_RISK 0.003
#define FUNCTION_DOUBT_RISK 0.08
#define PACE_RISK 0.002
#define GAIN_RISK 0.02
#define CEILING_RISK 0.02
/* Two runs cannot rule out any noise, but one beyond this share of a cost is not credible. */
#define MAX_NOISE 0.3
#define MAX_SKEW_CORRECTION 1.4
/* Among many functions, even two runs a side show roughly how noisy they are. */
#define MIN_LIKELY_DEGREES 6
#define USUAL_RUNS 5
#define MAX_RUNS 100000

/* What chance may do to the checks of one kind, in standard errors. */
struct standard {
	struct prof_student alarm, doubt;
	/* The largest ratio of one run's deviation to what must be resolved, if any is undecided.
	 */
	double hardest;
};

struct estimate {
	double change, error;
	/* Of the error: for any ratio of the two noises, and for equal ones. */
	double degrees, likely_degrees;
	double widest_error;	/* that is credible, however few the runs */
	double base;		/* what the change is a share of */
	double between_fastest; /* the change as a share, by each side's fastest run; or infinity */
};

struct judge {
	const struct prof_runs *runs;
	double whole;	 /* the base's mean, with idle time */
	double gain;	 /* of the whole, if it is a clear one */
	double *scratch; /* a series */
	double *pace;	 /* a series, or NULL if it is not known */
	/* The change of pace that is put down to the code, and how far off it may be. */
	double shift, shift_margin;
	struct prof_noise base_noise, new_noise;
	struct standard for_whole, for_functions, for_ceilings;
};

/* A change of exactly the limit must pass, however its product rounds. */
static bool exceeds(double amount, double limit)
{
	return amount > limit + fabs(limit) * 1e-14;
}

static bool is_over(const struct estimate *estimate, double limit)
{
	return exceeds(estimate->change, limit * fabs(estimate->base)) &&
	       exceeds(estimate->between_fastest, limit);
}

static struct standard standard_of(double risk, double doubt_risk, size_t checks)
{
	double share = 1 / (double)PROF_MAX(checks, 1);
	return (struct standard){ .alarm.tail = risk * share, .doubt.tail = doubt_risk * share };
}

static double widest_variance(const struct prof_noise *noise, struct prof_mean mean, double size)
{
	double of_sampling = 2 * size * fmax(noise->grain.step, noise->grain.least);
	double of_run = pow(MAX_NOISE * size, 2) + of_sampling;
	return fmax(of_run / (double)noise->count, 4 * mean.variance);
}

static double growth(double base, double now)
{
	if (!base)
		return now > 0 ? INFINITY : 0;
	return (now - base) / fabs(base);
}

/* Without a pace, the costs still hold the machine's noise. */
static struct estimate estimate(const struct judge *judge, const double *series, const double *pace)
{
	const struct prof_noise *base_noise = &judge->base_noise, *new_noise = &judge->new_noise;
	double base_fastest, new_fastest, shift = pace ? 1 + judge->shift : 1;
	struct prof_mean base = prof_noise_mean(base_noise, series, pace, &base_fastest);
	struct prof_mean now = prof_noise_mean(new_noise, series, pace, &new_fastest);
	now.value *= shift;
	now.variance *= shift * shift;
	/* Noise is skewed, so a base that came out low by chance also looks too quiet. */
	if (base.value > 0 && now.value > base.value)
		base.variance *= pow(fmin(now.value / base.value, MAX_SKEW_CORRECTION), 2);
	double size = fmax(fabs(base.value), fabs(now.value) / 2);
	double least_likely_degrees = pace && base_noise->scale ? MIN_LIKELY_DEGREES : 0;
	return (struct estimate){
		.change = now.value - base.value,
		.error = sqrt(base.variance + now.variance),
		.degrees = prof_degrees_of_difference(base, now),
		.likely_degrees = fmax(base.degrees + now.degrees, least_likely_degrees),
		.widest_error = sqrt(widest_variance(base_noise, base, size) +
				     widest_variance(new_noise, now, size)),
		.base = base.value,
		.between_fastest = growth(base_fastest, new_fastest * shift),
	};
}

static double margin_of(const struct estimate *found, struct prof_student *student)
{
	return fmin(prof_student_quantile(student, found->degrees) * found->error,
		    prof_student_quantile(student, INFINITY) * found->widest_error);
}

/* An alarm must hold for any noise. For a doubt, the likeliest will do. */
static double likely_margin_of(const struct estimate *found, struct prof_student *student)
{
	return fmin(prof_student_quantile(student, found->likely_degrees) * found->error,
		    margin_of(found, student));
}

/* A change of pace is the machine's doing, unless it is itself a regression or a clear gain. */
static void find_shift(struct judge *judge, double fail_over)
{
	struct estimate pace = estimate(judge, judge->pace, NULL);
	struct prof_student gain = { .tail = GAIN_RISK }, loss = { .tail = PACE_RISK };
	double margin = pace.change < 0 ? likely_margin_of(&pace, &gain) : margin_of(&pace, &loss);
	if (fabs(pace.change) <= margin)
		return;
	if (pace.change < 0)
		judge->shift = fmax(pace.change / pace.base, fmin(pace.between_fastest, 0));
	else if (is_over(&pace, fail_over))
		judge->shift = pace.change / pace.base;
	judge->shift_margin = fmin(margin / pace.base, fabs(judge->shift));
}

/* checks[0] is the whole program's change. */
static int prepare(struct judge *judge, const struct prof_verdict *verdict, double *pace,
		   struct prof_error *err)
{
	const struct prof_runs *runs = judge->runs;
	size_t functions = 0;
	for (size_t i = 0; i < verdict->count; i++)
		functions += prof_check_is_function_change(&verdict->checks[i]);
	judge->whole = verdict->checks[0].base + runs->idle / (double)prof_runs_count(runs);
	judge->for_whole = standard_of(WHOLE_ALARM_RISK, WHOLE_DOUBT_RISK, 1);
	judge->for_functions = standard_of(FUNCTION_ALARM_RISK, FUNCTION_DOUBT_RISK, functions);
	judge->base_noise = (struct prof_noise){
		.count = runs->base_count,
		.scratch = judge->scratch,
	};
	judge->new_noise = judge->base_noise;
	judge->new_noise.first = runs->base_count;
	judge->new_noise.count = runs->new_count;
	int has_pace = prof_runs_pace(runs, pace, err);
	if (has_pace > 0) {
		judge->pace = pace;
		find_shift(judge, verdict->checks[0].fail_over);
	}
	/* Only now, since a pace is no cost and has no grain. */
	judge->base_noise.grain = judge->new_noise.grain = prof_runs_grain(runs);
	if (has_pace <= 0)
		return has_pace;
	if (prof_noise_learn(&judge->base_noise, verdict, pace, err))
		return -1;
	return prof_noise_learn(&judge->new_noise, verdict, pace, err);
}

/* `deviation` is such that n runs a side give a standard error of deviation / sqrt(n). */
static void leave_undecided(struct prof_check *check, struct standard *standard, double deviation,
			    double to_resolve)
{
	check->outcome = PROF_UNDECIDED;
	standard->hardest = fmax(standard->hardest, deviation / to_resolve);
}

static void judge_change(struct judge *judge, struct prof_check *check)
{
	const struct prof_runs *runs = judge->runs;
	struct standard *standard = check->name ? &judge->for_functions : &judge->for_whole;
	struct estimate found = estimate(judge, check->series, check->name ? judge->pace : NULL);
	/* All functions share the shift, so its margin does not grow with their number. */
	if (check->name && judge->shift_margin) {
		double alarm = prof_student_quantile(&standard->alarm, found.degrees);
		double unshifted = (found.base + found.change) / (1 + judge->shift);
		found.error = hypot(found.error, unshifted * judge->shift_margin / alarm);
	}
	/* Shown against the plain mean, which is what the report calls the base. */
	double scale = found.base ? check->base / found.base : 1;
	double margin = margin_of(&found, &standard->alarm);
	check->change = found.change * scale;
	check->margin = margin * scale;

	double deviation =
		found.error / sqrt(0.5 / (double)runs->base_count + 0.5 / (double)runs->new_count);
	double tolerance = fmax(check->fail_over, 0.05);
	double must_see = tolerance * fmax(4 * fabs(found.base), check->name ? judge->whole : 0);
	must_see = fmax(must_see, judge->gain);
	double hidden = likely_margin_of(&found, &standard->alarm);
	if (!check->name && found.change < -hidden)
		judge->gain = -found.change;
	bool over = is_over(&found, check->fail_over);
	if (over && found.change > margin)
		check->outcome = PROF_REGRESSION;
	else if (over && found.change > likely_margin_of(&found, &standard->doubt))
		leave_undecided(check, standard, deviation, found.change / 1.5);
	else if (hidden > must_see && found.change + hidden > must_see)
		leave_undecided(check, standard, deviation, must_see);
}

static void judge_ceiling(struct judge *judge, struct prof_check *check, bool is_exact)
{
	const struct prof_runs *runs = judge->runs;
	const double *costs = check->series + runs->base_count;
	const double *wholes = runs->wholes + runs->base_count;
	size_t count = runs->new_count;
	for (size_t run = 0; run < count; run++)
		judge->scratch[run] = costs[run] / (check->ceiling->is_share ? wholes[run] : 1);
	struct prof_spread spread = prof_spread_of(judge->scratch, count);
	double deviation = is_exact || count < 2 ? 0 : sqrt(spread.squares / (double)(count - 1));
	double margin =
		prof_student_quantile(&judge->for_ceilings.alarm, fmax((double)count - 1, 1)) *
		deviation / sqrt((double)count);
	double excess = spread.mean - check->ceiling->value;
	check->change = check->now - check->base;
	check->margin = spread.mean ? margin * check->now / spread.mean : 0;
	if (!exceeds(spread.mean, check->ceiling->value))
		return;
	if (excess > margin)
		check->outcome = PROF_REGRESSION;
	else
		leave_undecided(check, &judge->for_ceilings, deviation, excess / 1.5);
}

static void judge_without_spread(struct prof_check *check, bool is_exact)
{
	check->change = check->now - check->base;
	if (!is_exact)
		check->outcome = PROF_UNDECIDED;
	else if (exceeds(check->change, check->fail_over * fabs(check->base)))
		check->outcome = PROF_REGRESSION;
}

static size_t runs_needed(struct standard *standard, size_t at_least)
{
	size_t count = at_least;
	while (standard->hardest && count < MAX_RUNS &&
	       prof_student_quantile(&standard->alarm, 1.5 * (double)(count - 1)) *
			       standard->hardest >
		       sqrt((double)count))
		count += 1 + count / 10;
	return count;
}

static int worst_first(const void *left, const void *right)
{
	const struct prof_check *a = left, *b = right;
	if (!a->name != !b->name)
		return a->name ? 1 : -1;
	if (a->outcome != b->outcome)
		return a->outcome > b->outcome ? -1 : 1;
	if (a->measure != b->measure)
		return a->measure < b->measure ? -1 : 1;
	if (a->name && a->change != b->change)
		return a->change > b->change ? -1 : 1;
	int order =
		a->name ? prof_text_compare(prof_name_label(a->name), prof_name_label(b->name)) : 0;
	return order ? order : !b->ceiling - !a->ceiling;
}

static void judge_all(struct judge *judge, struct prof_verdict *verdict)
{
	const struct prof_runs *runs = judge->runs;
	judge->for_ceilings = (struct standard){ .alarm.tail = CEILING_RISK };
	for (size_t i = 0; i < verdict->count; i++) {
		struct prof_check *check = &verdict->checks[i];
		if (check->ceiling)
			judge_ceiling(judge, check, verdict->is_exact);
		else if (verdict->is_exact || verdict->lacks_spread)
			judge_without_spread(check, verdict->is_exact);
		else
			judge_change(judge, check);
		verdict->outcome = PROF_MAX(verdict->outcome, check->outcome);
	}
	size_t fewest =
		runs->base_count ? PROF_MIN(runs->base_count, runs->new_count) : runs->new_count;
	size_t needed = verdict->lacks_spread ? USUAL_RUNS : fewest + 1;
	needed = runs_needed(&judge->for_whole, needed);
	needed = runs_needed(&judge->for_functions, needed);
	verdict->runs_needed = runs_needed(&judge->for_ceilings, needed);
	if (verdict->count)
		qsort(verdict->checks, verdict->count, sizeof *verdict->checks, worst_first);
}

int prof_gate_judge(const struct prof_runs *runs, struct prof_verdict *verdict,
		    struct prof_error *err)
{
	size_t count = prof_runs_count(runs);
	struct judge judge = { .runs = runs, .scratch = prof_alloc(2 * count, sizeof(double)) };
	if (!judge.scratch)
		return prof_fail_memory(err);
	bool by_spread = runs->base_count && !verdict->is_exact;
	verdict->lacks_spread = by_spread && (runs->base_count < 2 || runs->new_count < 2);
	int result = 0;
	if (by_spread && !verdict->lacks_spread)
		result = prepare(&judge, verdict, judge.scratch + count, err);
	if (!result)
		judge_all(&judge, verdict);
	free(judge.scratch);
	return result;
}
