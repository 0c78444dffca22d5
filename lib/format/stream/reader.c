/* Splits the stream into lines and columns. */
#include "base/note.h"
#include "base/scan.h"
#include "format/stream/line-reader.h"
#include "format/stream/stream.h"
#include "record/blocks.h"
#include "record/meta.h"

#define STRIDE (4 * PROF_VECTOR_SIZE)

struct line {
	struct prof_text columns[PROF_STREAM_COLUMNS];
	struct prof_text whole;
	size_t column_count;
};

struct repairs {
	uint64_t exponents, ignored_sites;
};

/* A bit for each tab and newline among the next STRIDE bytes. */
static inline uint64_t find_separators(const char *p)
{
	uint64_t bits = 0;
#pragma GCC unroll 4
	for (unsigned at = 0; at < STRIDE; at += PROF_VECTOR_SIZE) {
		prof_vector bytes = prof_vector_at(p + at);
		bits |= (uint64_t)prof_vector_bits((bytes == '\t') | (bytes == '\n')) << at;
	}
	return bits;
}

/* Over a long column, memchr's wider vectors are faster. The line is known to end before `end`. */
static const char *skip_to_separator(const char *p, const char *end, const char **newline)
{
	if (!*newline)
		*newline = memchr(p, '\n', (size_t)(end - p));
	const char *tab = memchr(p, '\t', (size_t)(*newline - p));
	return tab ? tab : *newline;
}

static inline void add_column(struct line *line, const char *start, const char *end)
{
	size_t len = (size_t)(end - start);
	if (line->column_count < PROF_STREAM_COLUMNS)
		line->columns[line->column_count] =
			(struct prof_text){ start, len - (len == 1 && *start == '-') };
	line->column_count++;
}

/* Returns the start of the next line. */
static inline const char *split_line(const char *start, const char *end, struct line *line)
{
	const char *column = start, *newline = NULL;
	line->column_count = 0;
	for (const char *p = start;;) {
		uint64_t bits = find_separators(p);
		if (!bits) {
			p = skip_to_separator(p + STRIDE, end, &newline);
			continue;
		}
		for (; bits; bits &= bits - 1) {
			const char *separator = p + __builtin_ctzll(bits);
			if (*separator == '\t') {
				add_column(line, column, separator);
				column = separator + 1;
				continue;
			}
			const char *last =
				separator - (separator > column && separator[-1] == '\r');
			add_column(line, column, last);
			for (size_t i = line->column_count; i < PROF_STREAM_COLUMNS; i++)
				line->columns[i] = (struct prof_text){ last, 0 };
			line->whole = prof_text_between(start, last);
			return separator + 1;
		}
		p += STRIDE;
	}
}

/* Comments, blank lines and headers. cat can leave a byte order mark in front of one. */
static int read_other_line(struct prof_text line, struct prof_sink *sink, struct prof_error *err)
{
	prof_text_skip(&line, PROF_UTF8_BOM);
	if (prof_text_skip(&line, PROF_STREAM_MAGIC " ")) {
		struct prof_text version = prof_text_trim(prof_text_cut(&line, ':'));
		if (!prof_text_is(version, "1"))
			return prof_fail(err,
					 "the stream has version %.*s, and this program reads 1",
					 PROF_QUOTE(version));
		return sink ? prof_sink_end_input(sink, err) : 0;
	}
	line = prof_text_trim(line);
	if (!line.len || line.data[0] == '#')
		return 0;
	struct prof_text rest = line, word = prof_text_cut(&rest, ' ');
	if (rest.data && prof_kind_named(word) != PROF_KIND_COUNT)
		return prof_fail(err, "columns must be separated by tabs (give awk -v OFS='\\t')");
	return prof_fail(err, "unknown kind of record '%.*s'",
			 PROF_QUOTE(prof_text_cut(&line, '\t')));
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

static int decode_block(void *context, void *state, struct prof_block *block,
			struct prof_sink *sink, struct prof_error *err)
{
	(void)context;
	struct prof_line_reader *reader = state;
	struct line line;
	for (const char *at = block->text.data, *end = at + block->text.len; at < end;) {
		at = split_line(at, end, &line);
		reader->rec.line = ++block->lines;
		enum prof_kind kind = prof_kind_named(line.columns[PROF_KIND_COLUMN]);
		if (kind == PROF_KIND_COUNT) {
			bool opens_file = block->is_first && block->lines == 1;
			if (read_other_line(line.whole, opens_file ? NULL : sink, err) < 0)
				return -1;
			continue;
		}
		if (line.column_count > PROF_STREAM_COLUMNS)
			return prof_fail(err, "the line has %zu columns, and a record has 8",
					 line.column_count);
		if (prof_line_read(reader, kind, line.columns, sink, err) < 0)
			return -1;
		if (kind == PROF_ERROR)
			return fail_as_producer(reader, err);
		if (kind == PROF_META && prof_meta_is(&reader->rec, "warning"))
			prof_meta_repeat_warning(&reader->rec, sink->wants);
		if (prof_sink_put(sink, &reader->rec, err) < 0)
			return -1;
	}
	return 0;
}

static void release(void *context, void *state)
{
	struct repairs *repairs = context;
	struct prof_line_reader *reader = state;
	repairs->exponents += reader->exponents;
	repairs->ignored_sites += reader->stacks.ignored_sites;
	prof_line_reader_free(reader);
}

static int decode(struct prof_input *in, struct prof_sink *sink, struct prof_error *err)
{
	struct repairs repairs = { 0 };
	struct prof_block_decoder decoder = {
		.context = &repairs,
		.state_size = sizeof(struct prof_line_reader),
		.decode = decode_block,
		.release = release,
	};
	if (prof_decode_blocks(in, &decoder, sink, err) < 0 ||
	    prof_put_warning(sink, in->name, "repaired", repairs.exponents, err,
			     "a value has an exponent, so it may have been rounded") < 0 ||
	    prof_put_warning(sink, in->name, "repaired", repairs.ignored_sites, err,
			     "a sites column without one entry per frame was ignored") < 0)
		return -1;
	return prof_put_warning(sink, in->name, "truncated", in->line_unended, err,
				"the last line has no newline, so it may be cut");
}

static bool probe(const struct prof_input *in)
{
	for (struct prof_text rest = prof_input_window(in); rest.data;) {
		struct prof_text line = prof_text_trim(prof_text_cut(&rest, '\n'));
		if (prof_text_starts(line, PROF_STREAM_MAGIC " "))
			return true;
		if (!line.len || line.data[0] == '#')
			continue;
		if (prof_kind_named(prof_text_cut(&line, '\t')) == PROF_KIND_COUNT || !line.data)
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
};
