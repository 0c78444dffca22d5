/* simulate-gate SEED TRIALS: judges made-up runs as prof-gate does, with its default options. Each
 * line of input is a case, and is printed with the percent of regressions and of undecided trials:
 *
 *   BASE_RUNS NEW_RUNS FUNCTIONS KIND BASE_NOISE NEW_NOISE FIRST_SLOWDOWN ALL_SLOWDOWN
 *
 * The last four are percentages. Function i costs 1/(i+3), and every fifth calls the next four. */
#include <math.h>
#include <stdio.h>

#include "report/gate/gate.h"

#define MAX_FUNCTIONS 200
#define RUN_COST 1e9

struct trial {
	size_t runs[2], functions;
	const struct kind *kind;
	double noise[2], first_slowdown, all_slowdown;
};

static double normal(void)
{
	return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* Each of these gives a factor for a cost. */
static double symmetric(double noise)
{
	return fmax(1 + noise * normal(), 0.01);
}

static double same_median(double noise)
{
	return exp(noise * normal());
}

static double same_mean(double noise)
{
	return exp(noise * normal() - noise * noise / 2);
}

static double only_slower(double noise)
{
	return 1 - noise * log(1 - drand48());
}

static double spiky(double noise)
{
	return symmetric(noise) + (drand48() < 0.1 ? 0.2 + 0.8 * drand48() : 0);
}

static const struct kind {
	const char *name;
	double (*factor)(double noise);
	double of_run, of_function; /* how much of the noise each has by itself */
	double of_every_fourth;	    /* instead, for those functions */
	double samples;		    /* in a run, if it is sampled */
	double jitter;		    /* of a sample's weight */
} kinds[] = {
	{ "normal", symmetric, 1, 0.5, 0.5, 0, 0 },
	{ "apart", symmetric, 0, 1, 1, 0, 0 },
	{ "uneven", symmetric, 0.2, 0.2, 1, 0, 0 },
	{ "same-median", same_median, 1, 0.5, 0.5, 0, 0 },
	{ "same-mean", same_mean, 1, 0.5, 0.5, 0, 0 },
	{ "only-slower", only_slower, 1, 0.5, 0.5, 0, 0 },
	{ "spiky", spiky, 1, 0.5, 0.5, 0, 0 },
	{ "5000-samples", symmetric, 1, 0, 0, 5000, 0 },
	{ "100-samples", symmetric, 1, 0, 0, 100, 0.05 },
	{ "20-samples", symmetric, 1, 0, 0, 20, 0 },
};

static double poisson(double mean)
{
	if (mean > 50)
		return round(mean + sqrt(mean) * normal());
	int count = -1;
	for (double room = exp(mean); room > 1; count++)
		room *= drand48();
	return count;
}

static double measured(const struct kind *kind, double share)
{
	if (!kind->samples)
		return share;
	double count = poisson(share * kind->samples);
	return (count + kind->jitter * sqrt(count) * normal()) / kind->samples;
}

static void make_run(const struct trial *trial, bool is_new, struct prof_graph *graph)
{
	const struct kind *kind = trial->kind;
	double noise = trial->noise[is_new] / 100, all = 0;
	double pace = kind->factor(noise * kind->of_run) * (1 + is_new * trial->all_slowdown / 100);
	for (size_t i = 0; i < trial->functions; i++)
		all += 1 / (double)(i + 3);
	graph->total = prof_num_of(0);
	for (size_t i = 0; i < trial->functions; i++) {
		double share = pace / (double)(i + 3) / all;
		share *= kind->factor(noise *
				      (i % 4 == 1 ? kind->of_every_fourth : kind->of_function));
		share *= is_new && !i ? 1 + trial->first_slowdown / 100 : 1;
		struct prof_num cost = prof_num_of(llround(measured(kind, share) * RUN_COST));
		graph->nodes[i].self = graph->nodes[i].total = cost;
		if (i % 5)
			prof_num_add(&graph->nodes[i - i % 5].total, cost);
		prof_num_add(&graph->total, cost);
	}
}

static int judge(const struct trial *trial, struct prof_graph *graph, struct prof_error *err)
{
	struct prof_runs runs = { .base_count = trial->runs[0], .new_count = trial->runs[1] };
	struct prof_rules rules = PROF_RULES_DEFAULTS;
	struct prof_verdict verdict = { 0 };
	bool failed = false;
	for (size_t run = 0; !failed && run < prof_runs_count(&runs); run++) {
		do
			make_run(trial, run >= runs.base_count, graph);
		while (graph->total.whole <= 0);
		failed = prof_runs_add(&runs, graph, err);
	}
	failed = failed || prof_gate_list_checks(&runs, &rules, &verdict, err) ||
		 prof_gate_judge(&runs, &verdict, err);
	free(verdict.checks);
	prof_runs_free(&runs);
	return failed ? -1 : (int)verdict.outcome;
}

static bool parse(char *line, struct trial *trial)
{
	*trial = (struct trial){ 0 };
	trial->runs[0] = strtoul(line, &line, 10);
	trial->runs[1] = strtoul(line, &line, 10);
	trial->functions = strtoul(line, &line, 10);
	struct prof_text kind = { line + 1, *line ? strcspn(line + 1, " ") : 0 };
	for (size_t i = 0; i < PROF_COUNT_OF(kinds); i++)
		if (prof_text_is(kind, kinds[i].name))
			trial->kind = &kinds[i];
	if (!trial->kind)
		return false;
	trial->noise[0] = strtod(line + 1 + kind.len, &line);
	trial->noise[1] = strtod(line, &line);
	trial->first_slowdown = strtod(line, &line);
	trial->all_slowdown = strtod(line, &line);
	return trial->runs[0] && trial->runs[1] && trial->functions &&
	       trial->functions <= MAX_FUNCTIONS && *line == '\n';
}

int main(int argc, char **argv)
{
	static struct prof_node nodes[MAX_FUNCTIONS];
	char line[200];
	if (argc != 3)
		return 2;
	srand48(strtol(argv[1], NULL, 10));
	long trials = strtol(argv[2], NULL, 10);
	for (size_t i = 0; i < MAX_FUNCTIONS; i++) {
		snprintf(line, sizeof line, "f%zu", i);
		nodes[i].name = prof_name(prof_text_of(line));
	}
	for (struct trial trial; fgets(line, sizeof line, stdin);) {
		if (!parse(line, &trial))
			return 2;
		struct prof_graph graph = { .nodes = nodes,
					    .node_count = (uint32_t)trial.functions };
		double percent[PROF_OUTCOME_COUNT] = { 0 };
		for (long i = 0; i < trials; i++) {
			int outcome = judge(&trial, &graph, &(struct prof_error){ 0 });
			if (outcome < 0)
				return 1;
			percent[outcome] += 100 / (double)trials;
		}
		printf("%.*s %.2f %.2f\n", (int)strcspn(line, "\n"), line, percent[PROF_REGRESSION],
		       percent[PROF_UNDECIDED]);
	}
	return 0;
}
