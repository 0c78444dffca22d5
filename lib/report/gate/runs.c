#include "report/gate/runs.h"

#include <math.h>

#include "report/gate/statistics.h"

#define MIN_VOTER_SHARE 0.001
#define MAX_SAMPLE_SHARE 0.01

static int64_t function_named(struct prof_runs *runs, const struct prof_name *name)
{
	uint64_t found = prof_map_get(&runs->by_name, name->id);
	if (found)
		return (int64_t)found - 1;
	size_t count = runs->function_count + 1;
	if (!PROF_GROW(runs->names, runs->name_capacity, count) ||
	    !PROF_GROW(runs->costs, runs->cost_capacity,
		       count * PROF_MEASURE_COUNT * prof_runs_count(runs)) ||
	    !prof_map_put(&runs->by_name, name->id, count))
		return -1;
	runs->names[runs->function_count] = name;
	return (int64_t)runs->function_count++;
}

int prof_runs_add(struct prof_runs *runs, const struct prof_graph *graph, struct prof_error *err)
{
	if (!prof_num_less(prof_num_of(0), graph->total))
		return prof_fail(err, "the run's cost, without idle time, is not above zero; "
				      "--metric chooses another");
	if (!runs->wholes)
		runs->wholes = prof_alloc(prof_runs_count(runs), sizeof *runs->wholes);
	if (!runs->wholes)
		return prof_fail_memory(err);
	size_t run = runs->added++;
	runs->wholes[run] = prof_num_to_double(graph->total);
	for (uint32_t i = 0; i < graph->node_count; i++) {
		const struct prof_node *node = &graph->nodes[i];
		int64_t function = function_named(runs, node->name);
		if (function < 0)
			return prof_fail_memory(err);
		prof_runs_series(runs, function, PROF_SELF)[run] = prof_num_to_double(node->self);
		prof_runs_series(runs, function, PROF_TOTAL)[run] = prof_num_to_double(node->total);
	}
	return 0;
}

void prof_runs_normalize(struct prof_runs *runs)
{
	runs->grain = prof_runs_grain(runs);
	runs->is_normalized = true;
	double whole = prof_spread_of(runs->wholes, runs->base_count).mean;
	for (size_t run = 0; run < prof_runs_count(runs); run++) {
		for (size_t function = 0; function < runs->function_count; function++)
			for (enum prof_measure measure = 0; measure < PROF_MEASURE_COUNT;
			     measure++) {
				double *cost = &prof_runs_series(runs, function, measure)[run];
				*cost = *cost / runs->wholes[run] * whole;
			}
		runs->wholes[run] = whole;
	}
}

void prof_runs_free(struct prof_runs *runs)
{
	free(runs->wholes);
	free(runs->names);
	free(runs->costs);
	prof_map_free(&runs->by_name);
}

/* A function that has a say in the pace: its self costs, and their mean on each side. */
struct voter {
	const double *series;
	double base, now;
};

static size_t find_voters(const struct prof_runs *runs, struct voter *voters)
{
	double least = MIN_VOTER_SHARE * prof_spread_of(runs->wholes, runs->base_count).mean;
	size_t count = 0;
	for (size_t function = 0; function < runs->function_count; function++) {
		const double *series = prof_runs_series(runs, function, PROF_SELF);
		size_t run = 0;
		while (run < prof_runs_count(runs) && series[run] > 0)
			run++;
		double base = prof_spread_of(series, runs->base_count).mean;
		double now = prof_spread_of(series + runs->base_count, runs->new_count).mean;
		if (run == prof_runs_count(runs) && base >= least)
			voters[count++] = (struct voter){ series, base, now };
	}
	return count;
}

/* A voter weighs the root of its cost: large functions are measured better, but one of them must
 * not pass off its own slowdown as the machine's. */
static bool vote(const struct prof_runs *runs, const struct voter *voters, size_t count,
		 struct prof_vote *votes, double *pace)
{
	double all = 0, heaviest = 0;
	for (size_t i = 0; i < count; i++) {
		votes[i] =
			(struct prof_vote){ voters[i].now / voters[i].base, sqrt(voters[i].base) };
		all += votes[i].weight;
		heaviest = fmax(heaviest, votes[i].weight);
	}
	if (count < 5 || heaviest > 0.4 * all)
		return false;
	double shift = prof_median(votes, count);
	for (size_t run = 0; run < prof_runs_count(runs); run++) {
		for (size_t i = 0; i < count; i++) {
			double usual =
				run < runs->base_count ? voters[i].base : voters[i].now / shift;
			votes[i] = (struct prof_vote){ voters[i].series[run] / usual,
						       sqrt(voters[i].base) };
		}
		pace[run] = prof_midmean(votes, count);
	}
	return true;
}

int prof_runs_pace(const struct prof_runs *runs, double *pace, struct prof_error *err)
{
	struct voter *voters = prof_alloc(runs->function_count, sizeof *voters);
	struct prof_vote *votes = prof_alloc(runs->function_count, sizeof *votes);
	int result = voters && votes ? vote(runs, voters, find_voters(runs, voters), votes, pace)
				     : prof_fail_memory(err);
	free(voters);
	free(votes);
	return result;
}

static double common_divisor(double a, double b)
{
	while (b > 0) {
		double rest = fmod(a, b);
		a = b;
		b = rest;
	}
	return a;
}

struct prof_grain prof_runs_grain(const struct prof_runs *runs)
{
	if (runs->is_normalized)
		return runs->grain;
	struct prof_grain grain = { .least = MAX_SAMPLE_SHARE * runs->wholes[0] };
	bool varies = false;
	for (size_t function = 0; function < runs->function_count; function++) {
		const double *series = prof_runs_series(runs, function, PROF_SELF);
		for (size_t run = 0; run < prof_runs_count(runs); run++) {
			varies |= run && run != runs->base_count && series[run] != series[run - 1];
			grain.step = common_divisor(fabs(series[run]), grain.step);
			if (series[run] > 0)
				grain.least = fmin(grain.least, series[run]);
		}
	}
	return varies ? grain : (struct prof_grain){ 0 };
}
