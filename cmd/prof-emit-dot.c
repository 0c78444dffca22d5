#include "function/filter.h"
#include "report/dot.h"
#include "report/groups.h"
#include "run/run.h"

static struct prof_dot_options dot = PROF_DOT_DEFAULTS;
static struct prof_metric_choice choice;

static const struct prof_option options[] = {
	PROF_METRIC_OPTION(&choice.wanted),
	PROF_GROUPING_OPTION(&dot.grouping),
	{ 'n', "limit", "N", prof_option_count, &dot.max_nodes,
	  "draw at most N nodes (80); 0 draws all" },
	{ 0, "min-node", "PERCENT", prof_option_percent, &dot.min_node,
	  "drop cheaper nodes (0.5%)" },
	{ 0, "min-edge", "PERCENT", prof_option_percent, &dot.min_edge,
	  "drop cheaper edges (0.1%)" },
	{ 0 },
};
static const struct prof_command command = {
	.name = "prof-emit-dot",
	.summary = "write the call graph for Graphviz",
	.product = PROF_WRITES_TEXT,
	.options = options,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	struct prof_sink *sink =
		prof_groups_new(&dot.grouping, prof_dot_new(&dot, &choice, run.out));
	return prof_run(&run,
			prof_if_by_function(&dot.grouping, NULL, prof_cost_of_one(&choice, sink)));
}
