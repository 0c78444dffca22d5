#include "analysis/cost.h"
#include "view/session.h"

static struct prof_session session;
static const char *base, *metric;

static const struct prof_option options[] = {
	{ 0, "base", "FILE", prof_option_string, &base, "show what changed since this profile" },
	PROF_METRIC_OPTION(&metric),
	{ 0 },
};

/* The pipelines that it prints need the input options too. */
static int check(struct prof_run *run, struct prof_error *err)
{
	const struct prof_request_options input = prof_request_options(&run->request);
	for (size_t i = 0; i < run->unused.count; i++)
		for (const struct prof_option *row = input.rows; row->name; row++)
			if (strcmp(row->name, run->unused.items[i].name) == 0)
				session.input_options.items[session.input_options.count++] =
					run->unused.items[i];
	return base && run->path_count > 1 ? prof_fail(err, "--base goes with one other file") : 0;
}

static const struct prof_command command = {
	.name = "prof-view",
	.summary = "explore a profile or trace in the terminal",
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	session.run = &run;
	session.subject = (struct prof_subject){ .paths = run.paths, .path_count = run.path_count };
	session.base = (struct prof_subject){ .paths = &base, .path_count = base != NULL };
	session.choice.metric = metric ? prof_name(prof_text_of(metric)) : NULL;
	return prof_run_end(&run, prof_session_run(&session));
}
