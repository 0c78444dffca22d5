#include "format/pprof/emit.h"
#include "run/run.h"

static struct prof_pprof_split split;

static const struct prof_option options[] = {
	{ 0, "split", "DIR", prof_option_string, &split.directory,
	  "write a file for each process into DIR, and list them" },
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	if (!split.directory)
		return 0;
	if (run->output_path)
		return prof_fail(err, "--split and -o exclude each other");
	if (!*split.directory)
		return prof_fail(err, "--split needs a directory");
	run->product = PROF_WRITES_FILES;
	return 0;
}

static const struct prof_command command = {
	.name = "prof-emit-pprof",
	.summary = "write a profile for pprof and for Go's profile-guided optimisation",
	.product = PROF_WRITES_GZIP,
	.options = options,
	.check = check,
};

static int run_split(struct prof_run *run)
{
	struct prof_sink *sink = prof_pprof_splitter_new(&split);
	int result = prof_run_read_all(run, sink);
	if (result == 0 && (result = prof_run_finish(run, sink)) == 0)
		result = prof_files_commit(&split.files, &run->error);
	prof_sink_destroy(sink);
	prof_files_free(&split.files);
	return prof_run_end(run, result);
}

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	return split.directory ? run_split(&run) : prof_run(&run, prof_pprof_emitter_new(run.out));
}
