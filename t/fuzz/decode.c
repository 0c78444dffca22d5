/* Besides crashes, this looks for streams that do not read back. */
#include <sys/stat.h>
#include <zlib.h>

#include "base/hash.h"
#include "base/sorter.h"
#include "format/lnt/lnt.h"
#include "format/otf2/otf2.h"
#include "format/stream/stream.h"
#include "fuzz.h"
#include "symbol/locate.h"

#define NEXT_FILE "--next file--"

static struct prof_request request;

/* Sets the flags from the bits, and lets a program be found only by its build id. */
static void choose_options(uint64_t bits)
{
	prof_symfs = "/proc/self/fdinfo";
	prof_sort_budget = bits % 4 ? 1 << 20 : 1;
	const struct prof_request_options options = prof_request_options(&request);
	for (const struct prof_option *option = options.rows; option->name; option++)
		if (option->parse == prof_option_flag)
			*(bool *)option->target = (bits >>= 2) % 4 == 0;
}

/* An archive's files follow one another in the input. Returns the anchor. */
static const char *unpack_archive(struct prof_text rest)
{
	static const char *const paths[] = {
		"a.otf2",  "a.def",   "a/0.def", "a/0.evt", "a/1.def",
		"a/1.evt", "a/2.def", "a/2.evt", "a/3.def", "a/3.evt"
	};
	mkdir("a", S_IRWXU);
	for (size_t i = 0; i < PROF_COUNT_OF(paths); i++) {
		const char *end = rest.data + rest.len;
		const char *mark = memmem(rest.data, rest.len, NEXT_FILE, strlen(NEXT_FILE));
		fuzz_write_file(paths[i], prof_text_between(rest.data, mark ? mark : end));
		rest = prof_text_between(mark ? mark + strlen(NEXT_FILE) : end, end);
	}
	return paths[0];
}

/* LNT V1 is a packed pickle, and hardly any change would get past its checksum. */
static struct prof_text pack_pickle(struct prof_text input, struct prof_buf *packed)
{
	if (!prof_text_starts(input, "\x80") && !prof_text_starts(input, "(d"))
		return input;
	uLongf len = compressBound(input.len);
	Bytef *to = (Bytef *)prof_buf_reserve(packed, len);
	if (!to || compress2(to, &len, (const Bytef *)input.data, input.len, Z_NO_COMPRESSION))
		abort();
	packed->len = len;
	return prof_buf_text(packed);
}

static int run(struct prof_text text, const struct prof_format *format, struct prof_sink *sink,
	       struct prof_error *err)
{
	struct prof_input in;
	int result = format == &prof_otf2_format ? prof_input_open(&in, unpack_archive(text), err)
						 : prof_input_open_memory(&in, "input", text, err);
	/* The probes read untrusted bytes too. */
	for (const struct prof_format *const *each = prof_formats; result == 0 && *each; each++)
		(*each)->probe(&in);
	request.format = format;
	if (result == 0 && !prof_decode(&in, &request, sink, err))
		result = -1;
	if (result == 0)
		result = prof_sink_finish(sink, err);
	prof_input_close(&in);
	prof_sink_destroy(sink);
	return result;
}

/* As in prof-decode, every stack is read. */
static struct prof_sink *checker_new(struct prof_output *out)
{
	struct prof_sink *writer = prof_stream_writer_new(out);
	if (!writer)
		abort();
	writer->allows = 0;
	return writer;
}

/* Of a stream that is still whole in the buffer. A filter may pass on unread what its input got
 * wrong. */
static void check_reads_back(struct prof_output *out, const struct prof_format *format,
			     struct prof_text input)
{
	struct prof_error err;
	struct prof_buf written = out->buf;
	struct prof_text stream = prof_buf_text(&written);
	out->buf = (struct prof_buf){ 0 };
	if (!out->flushed && prof_text_starts(stream, PROF_STREAM_HEADER) &&
	    run(stream, &prof_stream_format, checker_new(out), &err) < 0 &&
	    run(input, format, checker_new(out), &err) == 0) {
		fprintf(stderr, "the stream does not read back: %s\n", err.cause);
		abort();
	}
	prof_buf_free(&written);
}

void fuzz_format(const struct prof_format *format, struct prof_text input)
{
	uint64_t choice = prof_hash(input.data, input.len);
	struct prof_error err;
	struct prof_output *out = prof_output_open("/dev/null", false, &err);
	choose_options(choice >> 32);
	struct prof_sink *sink = out ? fuzz_sink_new(choice, out) : NULL;
	if (!sink)
		abort();
	struct prof_buf packed = { 0 };
	if (format == &prof_lnt_format)
		input = pack_pickle(input, &packed);
	if (run(input, format, sink, &err) == 0)
		check_reads_back(out, format, input);
	prof_buf_free(&packed);
	fuzz_sink_clear();
	prof_output_free(out);
}
