/* A libFuzzer target: decodes the input as the format that PROF_FUZZ_FORMAT names, into one of the
 * table's emitters, a report or a filter. Besides crashes it looks for streams that do not read
 * back. */
#include "base/hash.h"
#include "base/note.h"
#include "base/pipeline.h"
#include "filter/calls.h"
#include "filter/cut.h"
#include "filter/flatten.h"
#include "filter/merge.h"
#include "format/stream/stream.h"
#include "report/dot.h"
#include "report/flame/flame.h"
#include "report/stat.h"
#include "report/topcall/topcall.h"

#include <signal.h>

#define WITHOUT_PROGRAMS "/proc/self/fdinfo"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct prof_topcall_options reports[] = {
	{ .format = PROF_TABLE_TEXT, .latency = true },
	{ .format = PROF_TABLE_JSON, .grouping = { PROF_BY_LINE, NULL } },
	{ .format = PROF_TABLE_CSV, .imbalance = true, .sort = PROF_SORT_TOTAL },
	{ .format = PROF_TABLE_TSV, .tree = true, .most_rows = 50 },
};

enum {
	FLAME,
	CHART,
	DOT,
	STAT,
	MERGE,
	FLATTEN,
	CALLS,
	CUT,
	OTHER_COUNT
};

static struct prof_sink *other_sink(uint64_t choice, struct prof_output *out)
{
	static struct prof_flame_options flame = PROF_FLAME_DEFAULTS;
	static const struct prof_dot_options dot = PROF_DOT_DEFAULTS;
	static const struct prof_merge_options merge = { .scale = { 2, 3 } };
	static struct prof_cut_options cut = { .start = { true, true, { 10, 0 } },
					       .end = { true, true, { 5000, 0 } } };
	static struct prof_metric_choice metric;
	metric = (struct prof_metric_choice){ 0 };
	flame.chart = choice == CHART;
	switch (choice) {
	case FLAME:
	case CHART:
		return prof_cost_of_one(&metric, prof_flame_new(&flame, &metric, out));
	case DOT:
		return prof_cost_of_one(&metric, prof_dot_new(&dot, &metric, out));
	case STAT:
		return prof_stat_new(PROF_STAT_JSON, out);
	case MERGE:
		return prof_merge_new(&merge, prof_stream_writer_new(out));
	case FLATTEN:
		return prof_flatten_new((struct prof_cell_size){ { 100, 0 }, { 10, 0 } },
					prof_stream_writer_new(out));
	case CALLS:
		return prof_calls_new(prof_stream_writer_new(out));
	default:
		return prof_cut_new(&cut, prof_stream_writer_new(out));
	}
}

/* The choice runs through the emitters, the reports and the others, and round again. */
static struct prof_sink *choose_sink(uint64_t choice, struct prof_output *out)
{
	size_t emitters = 0;
	for (const struct prof_format *const *format = prof_formats; *format; format++)
		emitters += (*format)->emit != NULL;
	choice %= emitters + PROF_COUNT_OF(reports) + OTHER_COUNT;
	for (const struct prof_format *const *format = prof_formats; *format; format++)
		if ((*format)->emit && choice-- == 0)
			return (*format)->emit(out);
	if (choice < PROF_COUNT_OF(reports))
		return prof_topcall_new(&reports[choice], out);
	return other_sink(choice - PROF_COUNT_OF(reports), out);
}

/* Sets the format's flags from the bits, and keeps it away from this machine's symbols. */
static void choose_options(const struct prof_format *format, uint64_t bits)
{
	struct prof_error err;
	for (const struct prof_option *option = format->options; option && option->name;
	     option++, bits >>= 2) {
		if (option->parse == prof_option_flag)
			*(bool *)option->target = bits % 4 == 0;
		else if (strcmp(option->name, "symfs") == 0 &&
			 option->parse(option, WITHOUT_PROGRAMS, &err) < 0)
			abort();
	}
}

static int run(struct prof_text text, const struct prof_format *format, struct prof_sink *sink,
	       struct prof_error *err)
{
	struct prof_input in;
	int result = prof_input_open_memory(&in, "input", text, err);
	/* The probes read untrusted bytes too. */
	for (const struct prof_format *const *each = prof_formats; result == 0 && *each; each++)
		(*each)->probe(&in);
	if (result == 0)
		result = prof_decode(&in, format, sink, err);
	if (result == 0)
		result = prof_sink_finish(sink, err);
	prof_input_close(&in);
	prof_sink_destroy(sink);
	return result;
}

/* Of a stream that is still whole in the buffer. */
static void check_reads_back(struct prof_output *out)
{
	struct prof_error err;
	struct prof_buf written = out->buf;
	struct prof_text stream = prof_buf_text(&written);
	out->buf = (struct prof_buf){ 0 };
	if (!out->flushed && prof_text_starts(stream, PROF_STREAM_HEADER) &&
	    run(stream, &prof_stream_format, prof_stream_writer_new(out), &err) < 0) {
		fprintf(stderr, "the stream does not read back: %s\n", err.cause);
		abort();
	}
	prof_buf_free(&written);
}

/* libFuzzer takes SIGUSR1 as the request to finish. */
static void finish_fuzzing(int signal_number)
{
	(void)signal_number;
	raise(SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	return sigaction(SIGXCPU, &(struct sigaction){ .sa_handler = finish_fuzzing }, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *name = getenv("PROF_FUZZ_FORMAT");
	const struct prof_format *format = prof_format_named(name ? name : "stream");
	uint64_t choice = prof_hash(data, size);
	struct prof_error err;
	struct prof_output *out = prof_output_open("/dev/null", false, &err);
	struct prof_sink *sink = out ? choose_sink(choice, out) : NULL;
	if (!sink || !format)
		abort();
	choose_options(format, choice >> 32);
	prof_jobs_set(1);
	struct prof_text text = { (const char *)data, size };
	if (run(text, format, sink, &err) == 0)
		check_reads_back(out);
	prof_output_free(out);
	prof_notes_clear();
	prof_interned_clear();
	return 0;
}
