#include "analysis/cost.h"
#include "report/annotate/annotate.h"
#include "run/run.h"
#include "symbol/disassembly.h"

static struct prof_annotate_options annotate = { .most_functions = 10,
						 .min_share = 0.005,
						 .context = 3 };

static const struct prof_option options[] = {
	{ 0, "function", "RE", prof_option_pattern, &annotate.functions,
	  "only the matching functions" },
	{ 'n', "limit", "N", prof_option_count, &annotate.most_functions,
	  "show N functions (10); 0 shows all" },
	PROF_METRIC_OPTION(&annotate.metric),
	{ 0, "by", "auto|instruction|line", prof_option_choice, &annotate.view,
	  "what a row stands for (auto)" },
	{ 0, "min-share", "PERCENT", prof_option_percent, &annotate.min_share,
	  "the share of its function that makes a row hot (0.5%)" },
	{ 'C', "context", "N", prof_option_count, &annotate.context,
	  "show N rows around a hot one (3)" },
	{ 0, "all", NULL, prof_option_flag, &annotate.shows_all, "show cold rows too" },
	{ 0, "source-root", "DIR", prof_option_string, &annotate.source_root,
	  "look for source files under DIR" },
	PROF_PREFIX_MAP_OPTION(&annotate.prefixes),
	PROF_OBJDUMP_OPTION(&annotate.objdump),
	{ 0, "format", "text|tsv", prof_option_choice, &annotate.format, "how to write it (text)" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	(void)err;
	annotate.has_one_input = run->path_count <= 1;
	if (annotate.view == PROF_ANNOTATE_AUTO &&
	    (annotate.source_root || annotate.prefixes.count || run->request.lines))
		annotate.view = PROF_ANNOTATE_LINES;
	return 0;
}

static const struct prof_command command = {
	.name = "prof-annotate",
	.summary = "show the hottest functions by instruction or by source line",
	.options = options,
	.input_options = "lines symfs",
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return prof_run(&run, prof_annotate_new(&annotate, run.out));
}
