/* The input is a stream. Blocks are small here, so its index has several levels. */
#include <unistd.h>

#include "base/hash.h"
#include "base/temporary.h"
#include "filter/cut/cut.h"
#include "format/index/walk.h"
#include "format/stream/stream.h"
#include "fuzz.h"
#include "view/bands.h"

#define INDEXED "indexed.zst"
#define SKIPPABLE_HEADER 8
#define TIGHT_LEVEL 6

/* Reads the path, or without one the text. */
static int pass(const char *path, struct prof_text text, const struct prof_request *request,
		struct prof_sink *sink)
{
	struct prof_error err = { 0 };
	struct prof_input in;
	if (!sink)
		abort();
	int result = path ? prof_input_open(&in, path, &err)
			  : prof_input_open_memory(&in, "input", text, &err);
	if (result == 0)
		result = prof_decode(&in, request, sink, &err) ? prof_sink_finish(sink, &err) : -1;
	prof_input_close(&in);
	prof_sink_destroy(sink);
	return result;
}

/* Through a file without a name, since no file that a run has written may be read by it. */
static int capture(const char *path, struct prof_text text, struct prof_cut_options *cut,
		   bool is_indexed, struct prof_buf *to)
{
	struct prof_error err = { 0 };
	struct prof_output out = { .name = "output", .fd = prof_spill_open(&err) };
	struct prof_request request = { .format = &prof_stream_format };
	struct prof_sink *sink =
		(is_indexed ? prof_indexed_writer_new : prof_stream_writer_new)(&out);
	if (cut) {
		request.start = cut->start;
		request.end = cut->end;
		sink = prof_cut_new(cut, sink);
	} else if (sink) {
		sink->allows = 0;
	}
	int result = pass(path, text, &request, sink) < 0 ? -1 : prof_output_flush(&out, &err);
	size_t len = (size_t)lseek(out.fd, 0, SEEK_END);
	if (!prof_buf_reserve(to, len) || prof_spill_read(out.fd, 0, to->data, len, &err) < 0)
		abort();
	to->len = len;
	close(out.fd);
	prof_buf_free(&out.buf);
	return result;
}

static void draw(uint64_t choice)
{
	struct prof_error err = { 0 };
	struct prof_bands bands = { 0 };
	struct prof_event event = { 0 };
	if (prof_bands_open(&bands, INDEXED, &err) == 0 && bands.count) {
		struct prof_band *band = &bands.items[choice % bands.count];
		prof_bands_paint(&bands, &band, 1, 0, bands.length, 1 + (uint32_t)(choice % 300),
				 &err);
		prof_bands_inspect(&bands, band, prof_name(PROF_TEXT("a")), 0,
				   (double)bands.length / 2, 1, &event, &err);
	}
	prof_buf_free(&event.attrs);
	prof_bands_free(&bands);
}

/* A checksum would stop any change, so a node is changed unpacked, and packed tighter to fit. */
static void change_node(char *frame, size_t size, uint64_t choice)
{
	ZSTD_DCtx *context = NULL;
	struct prof_buf node = { 0 }, packed = { 0 };
	if (!prof_index_unpack(&context, (struct prof_text){ frame, size }, 1 << 30, &node) ||
	    !prof_buf_reserve(&packed, size))
		abort();
	for (uint64_t count = choice % 3 + 1; count--; choice = prof_hash_int(choice + 1))
		node.data[(choice >> 16) % node.len] =
			(char)(choice >> 8 & (choice & 1 ? 0xff : 7));
	size_t len = ZSTD_compress(packed.data, size, node.data, node.len, TIGHT_LEVEL);
	if (!ZSTD_isError(len) && (len == size || len + SKIPPABLE_HEADER <= size)) {
		const uint32_t filler[] = { ZSTD_MAGIC_SKIPPABLE_START,
					    (uint32_t)(size - len - SKIPPABLE_HEADER) };
		memcpy(mempcpy(frame, packed.data, len), filler, len < size ? sizeof filler : 0);
	}
	ZSTD_freeDCtx(context);
	prof_buf_free(&node);
	prof_buf_free(&packed);
}

static void change_nodes(struct prof_buf *file, uint64_t choice)
{
	for (size_t at = 0, size; at + PROF_INDEX_TRAILER_SIZE < file->len; at += size) {
		size = ZSTD_findFrameCompressedSize(file->data + at, file->len - at);
		choice = prof_hash_int(choice + 1);
		if (file->data[at + 1] == '\x2a' && choice >> 63)
			change_node(file->data + at + SKIPPABLE_HEADER, size - SKIPPABLE_HEADER,
				    choice);
	}
}

void fuzz_index(struct prof_text input)
{
	uint64_t choice = prof_hash(input.data, input.len);
	int64_t start = (int64_t)(choice >> 8 & 0xfff);
	struct prof_cut_options cut = {
		.start = { true, choice & 1, prof_num_of(start) },
		.end = { true, choice & 1,
			 prof_num_of(start + 1 + (int64_t)(choice >> 24 & 0x7f)) },
	};
	struct prof_buf plain = { 0 }, file = { 0 }, expected = { 0 }, actual = { 0 };
	if (capture(NULL, input, NULL, false, &plain) == 0) {
		if (capture(NULL, input, NULL, true, &file) < 0)
			abort();
		fuzz_write_file(INDEXED, prof_buf_text(&file));
		int result = capture(NULL, prof_buf_text(&plain), &cut, false, &expected);
		if (capture(INDEXED, input, &cut, false, &actual) != result ||
		    (result == 0 &&
		     !prof_text_equal(prof_buf_text(&expected), prof_buf_text(&actual)))) {
			fprintf(stderr, "the index changes the window from %jd\n", (intmax_t)start);
			abort();
		}
		draw(choice);
		change_nodes(&file, choice);
		fuzz_write_file(INDEXED, prof_buf_text(&file));
		capture(INDEXED, input, &cut, false, &actual);
		draw(choice);
	}
	prof_buf_free(&plain);
	prof_buf_free(&file);
	prof_buf_free(&expected);
	prof_buf_free(&actual);
}
