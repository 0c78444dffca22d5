/* A libFuzzer target: decodes the input as the format that PROF_FUZZ_FORMAT names, into one of the
 * table's emitters or a report. Besides crashes it looks for streams that do not read back. */
#include "base/hash.h"
#include "base/note.h"
#include "base/pipeline.h"
#include "format/stream/stream.h"
#include "report/topcall/topcall.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct prof_topcall_options reports[] = {
	{ .format = PROF_TABLE_TEXT, .latency = true },
	{ .format = PROF_TABLE_JSON, .grouping = { PROF_BY_LINE, NULL } },
	{ .format = PROF_TABLE_CSV, .imbalance = true, .sort = PROF_SORT_TOTAL },
	{ .format = PROF_TABLE_TSV, .tree = true, .most_rows = 50 },
};

/* The choice runs through the emitters, then the reports, and round again. */
static struct prof_sink *choose_sink(uint64_t choice, struct prof_output *out)
{
	size_t emitters = 0;
	for (const struct prof_format *const *format = prof_formats; *format; format++)
		emitters += (*format)->emit != NULL;
	choice %= emitters + PROF_COUNT_OF(reports);
	for (const struct prof_format *const *format = prof_formats; *format; format++)
		if ((*format)->emit && choice-- == 0)
			return (*format)->emit(out);
	return prof_topcall_new(&reports[choice], out);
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

static void check_reads_back(struct prof_text stream, struct prof_output *out)
{
	struct prof_error err;
	struct prof_buf copy = { 0 };
	prof_buf_put_text(&copy, stream);
	if (run(prof_buf_text(&copy), &prof_stream_format, prof_stream_writer_new(out), &err) < 0) {
		fprintf(stderr, "the stream does not read back: %s\n", err.cause);
		abort();
	}
	prof_buf_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *name = getenv("PROF_FUZZ_FORMAT");
	struct prof_error err;
	struct prof_output *out = prof_output_open("/dev/null", false, &err);
	struct prof_sink *sink = out ? choose_sink(prof_hash(data, size), out) : NULL;
	if (!sink)
		abort();
	prof_jobs_set(1);
	bool writes_stream = sink->takes_lent_frames;
	struct prof_text text = { (const char *)data, size };
	if (run(text, name ? prof_format_named(name) : NULL, sink, &err) == 0 && writes_stream &&
	    !out->flushed)
		check_reads_back(prof_buf_text(&out->buf), out);
	prof_output_free(out);
	prof_notes_clear();
	prof_interned_clear();
	return 0;
}
