#include "filter/input-tags.h"
#include "filter/split/split.h"
#include "format/one-clock.h"
#include "format/stream/stream.h"
#include "run/messages.h"

static struct prof_num every = { .whole = -1 };
static uint64_t max_size = UINT64_MAX;
static enum {
	BY_THREAD,
	BY_PROCESS,
	BY_NEITHER
} by = BY_NEITHER;
static const struct prof_format *format = &prof_stream_format;

static const struct prof_option options[] = {
	{ 0, "every", "DURATION", prof_option_duration, &every, "a piece for each interval" },
	{ 0, "max-size", "BYTES", prof_option_size, &max_size, "pieces of at most this size" },
	{ 0, "by", "thread|process", prof_option_choice, &by, "a piece for each of these" },
	PROF_TO_OPTION(&format),
	{ 0 },
};

static int check(struct prof_run *run, struct prof_error *err)
{
	if ((every.whole >= 0) + (max_size != UINT64_MAX) + (by != BY_NEITHER) != 1)
		return prof_fail(err, "give one of --every, --max-size and --by");
	if (prof_num_is_zero(every))
		return prof_fail(err, "--every must be more than zero");
	if (max_size != UINT64_MAX && format != &prof_stream_format)
		return prof_fail(err, "--max-size measures streams, so it writes no other format");
	if (run->output_path && !strcmp(run->output_path, "-"))
		return prof_fail(err, "the pieces are files, so -o cannot be standard output");
	return 0;
}

static const struct prof_command command = {
	.name = "prof-split",
	.summary = "split the input into files that each stand alone",
	.product = PROF_WRITES_FILES,
	.options = options,
	.check = check,
};

int main(int argc, char **argv)
{
	struct prof_run run;
	if (!prof_run_parse(&run, &command, argc, argv))
		return run.status;
	struct prof_pieces pieces = { 0 };
	struct prof_sink *sink = by != BY_NEITHER ? prof_split_by_thread(&pieces, by == BY_PROCESS)
				 : every.whole >= 0 ? prof_split_by_time(&pieces, every)
						    : prof_split_by_size(&pieces, max_size);
	sink = prof_one_clock_new(prof_later_input_tags_new(&pieces.inputs, sink));
	bool failed = prof_run_read_all(&run, sink) || prof_run_finish(&run, sink) ||
		      prof_pieces_write(&pieces, run.output_path, format, &run.error) ||
		      prof_run_check_strict(&run) || prof_files_commit(&pieces.files, &run.error);
	prof_sink_destroy(sink);
	prof_pieces_free(&pieces);
	return prof_run_end(&run, -failed);
}
