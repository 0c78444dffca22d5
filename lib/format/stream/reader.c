#include <endian.h>

#include "base/pipeline.h"
#include "format/blocks.h"
#include "format/dialect.h"
#include "format/index/walk.h"
#include "format/stream/line-reader.h"
#include "format/stream/stream.h"
#include "record/meta.h"

struct repairs {
	uint64_t exponents, ignored_sites;
	uint64_t unclosed; /* inputs with one bound */
	bool is_open;
};

/* A block's notes have one of these for each such line. */
enum {
	HEADER_NOTE,
	BOUND_NOTE,
};

/* PROF_KIND_COUNT if the word, which has padding behind it, is no kind. Kinds alternate at random,
 * so this does not branch on them. */
static inline enum prof_kind kind_named(struct prof_text word)
{
#define CODE(first, third) (((first) ^ (third)) & 31)
	static const unsigned char by_code[32] = {
		[CODE('s', 'm')] = PROF_SAMPLE, [CODE('a', 'c')] = PROF_ARC,
		[CODE('e', 't')] = PROF_ENTER,	[CODE('l', 'a')] = PROF_LEAVE,
		[CODE('m', 'r')] = PROF_MARK,	[CODE('m', 't')] = PROF_META,
		[CODE('e', 'r')] = PROF_ERROR,
	};
	uint64_t letters, expected;
	if (word.len >= sizeof letters)
		return PROF_KIND_COUNT;
	enum prof_kind kind = by_code[CODE(word.data[0], word.data[2])];
	memcpy(&letters, word.data, sizeof letters);
	memcpy(&expected, prof_kind_names[kind], sizeof expected);
	letters = le64toh(letters) & ~(UINT64_MAX << 8 * word.len);
	return letters == le64toh(expected) ? kind : PROF_KIND_COUNT;
}

/* Comments, blank lines and headers. cat can leave a byte order mark in front of one. */
static int read_other_line(struct prof_text line, struct prof_block *block, struct prof_sink *sink,
			   struct prof_error *err)
{
	prof_text_skip(&line, PROF_UTF8_BOM);
	if (prof_text_starts(line, PROF_STREAM_BOUND_MAGIC))
		prof_buf_putc(block->notes, BOUND_NOTE);
	if (prof_text_skip(&line, PROF_STREAM_MAGIC " ")) {
		struct prof_text version = prof_text_trim(prof_text_cut(&line, ':'));
		if (!prof_text_is(version, "1") && !prof_text_is(version, "2"))
			return prof_fail(
				err, "the stream has version %.*s, and this program reads 1 and 2",
				PROF_QUOTE(version));
		prof_buf_putc(block->notes, HEADER_NOTE);
		return block->is_first && block->lines == 1 ? 0 : prof_sink_end_input(sink, err);
	}
	line = prof_text_trim(line);
	if (!line.len || line.data[0] == '#')
		return 0;
	struct prof_text rest = line, word = prof_text_cut(&rest, ' ');
	if (rest.data && kind_named(word) != PROF_KIND_COUNT)
		return prof_fail(err, "columns must be separated by tabs (give awk -v OFS='\\t')");
	word = prof_text_cut(&line, '\t');
	return prof_fail(err, "unknown kind of record '%.*s'", PROF_QUOTE(word));
}

static int fail_as_producer(struct prof_line_reader *reader, struct prof_error *err)
{
	const struct prof_record *rec = &reader->rec;
	struct prof_buf scratch = { 0 };
	struct prof_text message = prof_attrs_text(rec->attrs, "message", &scratch);
	message = message.data ? message : rec->attrs;
	int result = prof_fail(err, "%s failed: %.*s",
			       rec->depth ? rec->stack[0]->name->text.data : "the producer",
			       (int)PROF_MIN(message.len, sizeof err->cause), message.data);
	prof_buf_free(&scratch);
	return result;
}

static int read_line(struct prof_line_reader *reader, struct prof_text text,
		     struct prof_block *block, struct prof_sink *sink, struct prof_error *err)
{
	struct prof_line line;
	prof_line_split(text, &line);
	enum prof_kind kind = kind_named(line.columns[PROF_KIND_COLUMN]);
	if (kind == PROF_KIND_COUNT)
		return read_other_line(text, block, sink, err);
	if (line.has_more_columns)
		return prof_fail(err, "the line has more than 8 columns");
	if (prof_line_read(reader, kind, line.columns, sink, err) < 0)
		return -1;
	if (kind == PROF_ERROR)
		return fail_as_producer(reader, err);
	if (kind >= PROF_MARK && sink->wants & PROF_WANT_NO_VERBATIM &&
	    prof_is_verbatim(&reader->rec))
		return 0;
	if (kind != PROF_META)
		return prof_sink_put(sink, &reader->rec, err);
	if (prof_meta_is(&reader->rec, "warning"))
		prof_meta_repeat_warning(&reader->rec, sink->wants);
	return prof_put_upgraded(sink, &reader->rec, err);
}

static int decode_block(void *context, void *state, struct prof_block *block,
			struct prof_sink *sink, struct prof_error *err)
{
	(void)context;
	struct prof_line_reader *reader = state;
	prof_stack_reader_start_block(&reader->stacks);
	for (const char *at = block->text.data, *end = at + block->text.len; at < end;) {
		struct prof_text text = prof_text_between(at, memchr(at, '\n', (size_t)(end - at)));
		at += text.len + 1;
		text.len -= prof_text_ends(text, "\r");
		reader->rec.line = ++block->lines;
		int result = prof_line_recall_span(reader, text)
				     ? prof_sink_put(sink, &reader->rec, err)
				     : read_line(reader, text, block, sink, err);
		if (result < 0)
			return -1;
	}
	return 0;
}

static void pair_bounds(void *context, struct prof_text notes)
{
	struct repairs *repairs = context;
	for (size_t i = 0; i < notes.len; i++) {
		repairs->unclosed += repairs->is_open && notes.data[i] == HEADER_NOTE;
		repairs->is_open = !repairs->is_open && notes.data[i] == BOUND_NOTE;
	}
}

static void release(void *context, void *state)
{
	struct repairs *repairs = context;
	struct prof_line_reader *reader = state;
	repairs->exponents += reader->exponents;
	repairs->ignored_sites += reader->stacks.ignored_sites;
	prof_line_reader_free(reader);
}

static int decode_blocks(struct prof_input *in, const struct prof_request *request,
			 struct prof_block_decoder *decoder, struct prof_sink *sink,
			 struct prof_error *err)
{
	struct prof_index_walk walk;
	int has_index = prof_index_open(&walk, in, request, err);
	if (has_index > 0)
		decoder->source = prof_index_source(&walk);
	int result = has_index < 0 ? -1 : prof_decode_blocks(in, decoder, sink, err);
	prof_index_close(&walk);
	return result;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct repairs repairs = { 0 };
	struct prof_block_decoder decoder = {
		.context = &repairs,
		.state_size = sizeof(struct prof_line_reader),
		.decode = decode_block,
		.take_notes = pair_bounds,
		.release = release,
	};
	/* Writing a stream takes about as long as reading it. */
	if (!in->is_regular)
		prof_jobs_share();
	if (decode_blocks(in, request, &decoder, sink, err) < 0 ||
	    prof_put_warning(sink, in->name, "repaired", repairs.exponents, err,
			     "a value has an exponent, so it may have been rounded") < 0 ||
	    prof_put_warning(sink, in->name, "repaired", repairs.ignored_sites, err,
			     PROF_IGNORED_SITES) < 0)
		return -1;
	if (repairs.unclosed + repairs.is_open)
		return prof_put_warning(sink, in->name, "truncated",
					repairs.unclosed + repairs.is_open, err,
					"a part of the stream is missing: its producer was killed, "
					"or it was cut");
	return prof_put_warning(sink, in->name, "truncated", in->line_unended, err,
				"the last line has no newline, so it may be cut");
}

static bool probe(const struct prof_input *in)
{
	for (struct prof_text rest = prof_input_window(in); rest.data;) {
		struct prof_text line = prof_text_trim(prof_text_cut(&rest, '\n'));
		if (prof_text_starts(line, PROF_STREAM_MAGIC " ") ||
		    prof_text_starts(line, PROF_STREAM_BOUND_MAGIC))
			return true;
		if (!line.len || line.data[0] == '#')
			continue;
		if (kind_named(prof_text_cut(&line, '\t')) == PROF_KIND_COUNT || !line.data)
			return false;
		/* simpleperf's text for a program named "sample" goes on with PID/TID. */
		struct prof_text time = prof_text_cut(&line, '\t');
		return !memchr(time.data, '/', time.len);
	}
	return false;
}

const struct prof_format prof_stream_format = {
	.name = "stream",
	.probe = probe,
	.decode = decode,
	.emit = prof_stream_writer_new,
	.live = true,
	.is_lines = true,
	.file_names = "*.prof",
	.extension = "prof",
};
