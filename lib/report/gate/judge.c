/* The statistics of the gate. METHOD in prof-gate(1) gives the reasons. */
#include <math.h>

#include "report/gate/gate.h"
#include "report/gate/statistics.h"

/* How often identical builds may be called a regression, and how often be suspected of one. */
#define WHOLE_ALARM_RISK 0.02
#define WHOLE_DOUBT_RISK 0.2
#define FUNCTION_ALARM_RISK 0.01
#define FUNCTION_DOUBT_RISK 0.08
/* What the other functions say about a function's noise is worth this many degrees of freedom. */
#define BORROWED_DEGREES 4
#define MIN_LENDERS 10
#define USUAL_RUNS 5
#define MAX_RUNS 100000

/* What chance may do to the checks of one kind, in standard errors. */
struct standard {
	double risk;
	double alarm, doubt;
	/* The largest ratio of one run's deviation to what must be resolved, if any is undecided.
	 */
	double hardest;
};

struct estimate {
	double change, error;
	double base;		/* what the change is a share of */
	double between_fastest; /* the change as a share, by each side's fastest run; or infinity */
};

struct judge {
	const struct prof_runs *runs;
	double whole;	 /* the base's mean */
	double *scratch; /* a series */
	double *pace;	 /* a series, or NULL if it is not known */
	/* The change of pace that is put down to the code, and how far off it may be. */
	double shift, shift_margin;
	double dispersion; /* the typical function's variance over its mean */
	size_t borrowed;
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

static size_t degrees_of(const struct prof_runs *runs)
{
	return prof_runs_count(runs) - 2;
}

static size_t trimmed_degrees_of(const struct prof_runs *runs)
{
	return degrees_of(runs) - runs->base_count / 5 - runs->new_count / 5;
}

static double error_of(double variance, struct prof_spread base, struct prof_spread now)
{
	return sqrt(variance / (double)base.count + variance / (double)now.count);
}

static struct standard standard_of(double risk, double doubt_risk, size_t checks, size_t degrees)
{
	double share = 1 / (double)PROF_MAX(checks, 1);
	return (struct standard){ .risk = risk * share,
				  .alarm = prof_student_quantile(risk * share, degrees),
				  .doubt = prof_student_quantile(doubt_risk * share, degrees) };
}

/* For costs that still hold the machine's noise, which only ever adds time. */
static struct estimate estimate_raw(const struct judge *judge, const double *series)
{
	const struct prof_runs *runs = judge->runs;
	double *base_runs = judge->scratch, *new_runs = base_runs + runs->base_count;
	memcpy(judge->scratch, series, prof_runs_count(runs) * sizeof *series);
	struct prof_spread base = prof_spread_trimmed(base_runs, runs->base_count);
	struct prof_spread now = prof_spread_trimmed(new_runs, runs->new_count);
	double variance = (base.squares + now.squares) / (double)trimmed_degrees_of(runs);
	return (struct estimate){
		.change = now.mean - base.mean,
		.error = error_of(variance, base, now),
		.base = base.mean,
		.between_fastest = base_runs[0] ? (new_runs[0] - base_runs[0]) / fabs(base_runs[0])
				   : new_runs[0] > 0 ? INFINITY
						     : 0,
	};
}

static void spread_at_pace(const struct judge *judge, const double *series,
			   struct prof_spread *base, struct prof_spread *now)
{
	const struct prof_runs *runs = judge->runs;
	for (size_t run = 0; run < prof_runs_count(runs); run++)
		judge->scratch[run] = series[run] / judge->pace[run];
	*base = prof_spread_of(judge->scratch, runs->base_count);
	*now = prof_spread_of(judge->scratch + runs->base_count, runs->new_count);
}

static struct estimate estimate_at_pace(const struct judge *judge, const double *series)
{
	struct prof_spread base, now;
	spread_at_pace(judge, series, &base, &now);
	/* All functions share the shift, so its margin does not grow with their number. */
	double shift_error = judge->shift_margin / judge->for_functions.alarm;
	double expected = judge->dispersion * (fabs(base.mean) + fabs(now.mean)) / 2;
	double variance = (base.squares + now.squares + (double)judge->borrowed * expected) /
			  (double)(degrees_of(judge->runs) + judge->borrowed);
	return (struct estimate){
		.change = now.mean * (1 + judge->shift) - base.mean,
		.error = hypot(error_of(variance, base, now), now.mean * shift_error),
		.base = base.mean,
		.between_fastest = INFINITY,
	};
}

static bool is_function_change(const struct prof_check *check)
{
	return check->name && !check->ceiling;
}

static int find_dispersion(struct judge *judge, const struct prof_verdict *verdict,
			   struct prof_error *err)
{
	struct prof_vote *votes = prof_alloc(verdict->count, sizeof *votes);
	if (!votes)
		return prof_fail_memory(err);
	size_t count = 0;
	for (size_t i = 0; i < verdict->count; i++) {
		const struct prof_check *check = &verdict->checks[i];
		if (!is_function_change(check) || check->base <= 0 || check->now <= 0)
			continue;
		struct prof_spread base, now;
		spread_at_pace(judge, check->series, &base, &now);
		double variance = (base.squares + now.squares) / (double)degrees_of(judge->runs);
		votes[count++] = (struct prof_vote){ 2 * variance / (check->base + check->now), 1 };
	}
	if (count >= MIN_LENDERS) {
		judge->dispersion = prof_median(votes, count);
		judge->borrowed = BORROWED_DEGREES;
	}
	free(votes);
	return 0;
}

/* A change of pace is the machine's doing, unless it is itself a regression or a clear gain. */
static void find_shift(struct judge *judge, double fail_over)
{
	struct estimate pace = estimate_raw(judge, judge->pace);
	double alarm = judge->for_whole.alarm;
	if (fabs(pace.change) <= alarm * pace.error)
		return;
	if (pace.change < 0)
		judge->shift = fmax(pace.change / pace.base, fmin(pace.between_fastest, 0));
	else if (is_over(&pace, fail_over))
		judge->shift = pace.change / pace.base;
	judge->shift_margin = fmin(alarm * pace.error / pace.base, fabs(judge->shift));
}

/* checks[0] is the whole program's change. */
static int prepare(struct judge *judge, const struct prof_verdict *verdict, double *pace,
		   struct prof_error *err)
{
	const struct prof_runs *runs = judge->runs;
	size_t functions = 0, degrees = trimmed_degrees_of(runs);
	for (size_t i = 0; i < verdict->count; i++)
		functions += is_function_change(&verdict->checks[i]);
	judge->whole = verdict->checks[0].base;
	judge->for_whole = standard_of(WHOLE_ALARM_RISK, WHOLE_DOUBT_RISK, 1, degrees);
	int has_pace = prof_runs_pace(runs, pace, err);
	if (has_pace < 0)
		return -1;
	if (has_pace) {
		judge->pace = pace;
		find_shift(judge, verdict->checks[0].fail_over);
		if (find_dispersion(judge, verdict, err))
			return -1;
		degrees = degrees_of(runs) + judge->borrowed;
	}
	judge->for_functions =
		standard_of(FUNCTION_ALARM_RISK, FUNCTION_DOUBT_RISK, functions, degrees);
	return 0;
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
	struct estimate found = check->name && judge->pace ? estimate_at_pace(judge, check->series)
							   : estimate_raw(judge, check->series);
	/* Shown against the plain mean, which is what the report calls the base. */
	double scale = found.base ? check->base / found.base : 1;
	double margin = standard->alarm * found.error;
	check->change = found.change * scale;
	check->margin = margin * scale;

	double deviation =
		found.error / sqrt(0.5 / (double)runs->base_count + 0.5 / (double)runs->new_count);
	double tolerance = fmax(check->fail_over, 0.05);
	double must_see = tolerance * fmax(4 * fabs(found.base), judge->whole);
	bool over = is_over(&found, check->fail_over);
	if (over && found.change > margin)
		check->outcome = PROF_REGRESSION;
	else if (over && found.change > standard->doubt * found.error)
		leave_undecided(check, standard, deviation, found.change / 1.5);
	else if (margin > must_see && found.change + margin > must_see)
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
	double margin = judge->for_ceilings.alarm * deviation / sqrt((double)count);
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

static size_t runs_needed(const struct standard *standard, size_t at_least)
{
	size_t count = at_least;
	while (standard->hardest && count < MAX_RUNS &&
	       prof_student_quantile(standard->risk, 2 * count - 2) * standard->hardest >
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
	int order = prof_text_compare(prof_name_text(a->name), prof_name_text(b->name));
	return order ? order : !b->ceiling - !a->ceiling;
}

static void judge_all(struct judge *judge, struct prof_verdict *verdict)
{
	const struct prof_runs *runs = judge->runs;
	judge->for_ceilings = standard_of(WHOLE_ALARM_RISK, WHOLE_DOUBT_RISK, 1,
					  PROF_MAX(runs->new_count - 1, 1));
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
