#include "filter/merge/merge.h"
#include "format/one-clock.h"
#include "format/stream/stream.h"
#include "run/path-list.h"
#include "trace/apart.h"

static struct prof_merge_options merge = { .scale = { 1, 1 } };
static const char *list;
static bool timeline;
static const struct prof_format *format = &prof_stream_format;
static struct prof_arena listed_paths;

static const struct prof_option options[] = {
	{ 0, "files-from", "FILE", prof_option_string, &list, "read the inputs that FILE lists" },
	{ 0, "keep", "WHAT,...", prof_option_keep, &merge.keep,
	  "keep apart by thread, process, input, attr:KEY or all attrs" },
	{ 0, "scale", "FACTOR", prof_option_ratio, &merge.scale, "multiply the sums, by 1/3 say" },
	{ 0, "no-sites", NULL, prof_option_flag, &merge.no_sites,
	  "go by names alone, without files, lines and addresses" },
	{ 0, "timeline", NULL, prof_option_flag, &timeline,
	  "keep the events, and give each input its own processes" },
	PROF_TO_OPTION(&format),
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	prof_run_write_as(run, format);
	if (timeline &&
	    (merge.scale.times != merge.scale.over || merge.no_sites || merge.keep.thread ||
	     merge.keep.process || merge.keep.input || prof_keeps_attrs(&merge.keep)))
		return prof_fail(
			err,
			"--timeline sums nothing, so it takes no --keep, --scale or --no-sites");
	if (!timeline &&
	    (format == prof_format_named("chrome") || format == prof_format_named("perfetto")))
		return prof_fail(err, "sums have no times, so a trace needs --timeline");
	return 0;
}

static const struct prof_command command = {
	.name = "prof-merge",
	.summary = "sum profiles, or put traces on one timeline",
	.product = PROF_WRITES_STREAM,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	if (list && prof_run_add_listed(&run, list, &listed_paths))
		return prof_run_end(&run, -1);
	struct prof_sink *sink = format->emit(run.out);
	sink = timeline ? prof_one_clock_new(prof_inputs_apart_new(PROF_APART_NAME_ALL, sink))
			: prof_merge_new(&merge, sink);
	return prof_run(&run, sink);
}
