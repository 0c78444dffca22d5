/* Names and positions refer to earlier lines, so one thread reads the whole file. */
#include "base/words.h"
#include "format/callgrind/body.h"
#include "format/callgrind/callgrind.h"
#include "format/callgrind/emit.h"
#include "record/meta.h"

#define FIRST_LINE "# callgrind format"
/* Xdebug writes it before each run when it appends to a file. */
#define NEXT_RUN "==== NEW PROFILING FILE"

struct decoder {
	struct prof_input *in;
	struct prof_sink *sink;
	uint64_t line;
	bool has_ending; /* "totals:" or "summary:" has come since the last cost */
	bool has_summary;
	bool in_body;	  /* more than header lines have come since this file or part began */
	int64_t promised; /* by a summary before the body, until "totals:" comes */
	uint64_t lacking_summaries;
	uint64_t wrong_totals;
	struct prof_callgrind_header header;
	struct prof_callgrind_body body;
};

/* Header lines, up to the list of events. */
static bool probe(const struct prof_input *in)
{
	for (struct prof_text rest = prof_input_window(in); rest.data;) {
		struct prof_text line = prof_text_trim(prof_text_cut(&rest, '\n'));
		if (prof_text_is(line, FIRST_LINE) || prof_text_starts(line, NEXT_RUN))
			return true;
		if (!line.len || line.data[0] == '#')
			continue;
		struct prof_text key = prof_callgrind_header_key(&line);
		if (prof_text_is(key, "events") || prof_text_is(key, "creator") ||
		    (prof_text_is(key, "version") && prof_text_is(line, "1")) ||
		    (prof_text_is(key, "desc") && prof_text_starts(line, "I1 cache:")))
			return true;
		if (!key.len)
			break;
	}
	return false;
}

static int begin_body(struct decoder *decoder, struct prof_error *err)
{
	decoder->in_body = true;
	if (decoder->header.is_settled)
		return 0;
	return prof_callgrind_header_settle(&decoder->header, decoder->sink, err);
}

static int end_part(struct decoder *decoder, struct prof_error *err)
{
	bool lacks_ending = decoder->header.creator && !decoder->has_ending;
	if (decoder->body.in_call)
		return prof_fail(err, "the file is cut short: a call lacks its cost line");
	/* Xdebug's summary stands in the middle, or is missing when a script was stopped. */
	if (lacks_ending && decoder->header.creator != PROF_CALLGRIND_BY_XDEBUG)
		return prof_fail(err,
				 "the file is cut short: its last line, the total, is missing");
	if (begin_body(decoder, err) < 0 || prof_callgrind_flush(&decoder->body, err) < 0)
		return -1;
	/* Other writers have no closing line. Their summary may hold some overhead, but not much.
	 */
	decoder->wrong_totals += !decoder->header.creator && decoder->promised > 0 &&
				 decoder->body.total < decoder->promised - decoder->promised / 20;
	decoder->promised = 0;
	decoder->lacking_summaries += lacks_ending && !decoder->has_summary;
	decoder->in_body = decoder->has_summary = decoder->has_ending = false;
	return 0;
}

static void start_file(struct decoder *decoder)
{
	decoder->header = (struct prof_callgrind_header){ 0 };
	decoder->body = (struct prof_callgrind_body){ .header = &decoder->header,
						      .sink = decoder->sink,
						      .functions.are_functions = true };
}

/* Files that cat or Xdebug has joined share nothing: no names, positions, events or process. */
static int next_file(struct decoder *decoder, struct prof_error *err)
{
	if (!decoder->in_body)
		return 0;
	if (end_part(decoder, err) < 0)
		return -1;
	prof_callgrind_header_free(&decoder->header);
	prof_callgrind_body_free(&decoder->body);
	start_file(decoder);
	return 0;
}

/* A header line after a body starts a file, or a part that shares the names of the one before. */
static int follow_body(struct decoder *decoder, struct prof_text key, struct prof_error *err)
{
	if (prof_text_is(key, "version") || prof_text_is(key, "creator"))
		return next_file(decoder, err);
	if (!decoder->header.creator)
		return 0;
	if (prof_text_is(key, "part") || prof_text_is(key, "pid") || prof_text_is(key, "thread"))
		return end_part(decoder, err);
	return next_file(decoder, err);
}

static int read_header_line(struct decoder *decoder, struct prof_text key, struct prof_text value,
			    struct prof_error *err)
{
	bool is_totals = prof_text_is(key, "totals");
	bool is_summary = prof_text_is(key, "summary");
	if (prof_callgrind_flush(&decoder->body, err) < 0 ||
	    (decoder->in_body && !is_totals && !is_summary && follow_body(decoder, key, err) < 0))
		return -1;
	/* Callgrind puts its summary first, and cachegrind last. */
	bool summary_is_first = decoder->header.creator == PROF_CALLGRIND_BY_CALLGRIND ||
				decoder->header.creator == PROF_CALLGRIND_BY_PROF;
	decoder->has_ending |= is_totals || (is_summary && !summary_is_first);
	decoder->has_summary |= is_summary;
	decoder->in_body |= is_totals;
	int64_t total = 0;
	bool has_total =
		(is_totals || is_summary) && prof_parse_int(prof_first_word(&value), &total);
	if (is_summary && !decoder->in_body)
		decoder->promised = total;
	if (is_totals) {
		decoder->wrong_totals += has_total && total != decoder->body.total;
		decoder->body.total = decoder->promised = 0;
	}
	return prof_callgrind_header_read(&decoder->header, key, value, decoder->sink, err);
}

static int read_other_line(struct decoder *decoder, struct prof_text line, struct prof_error *err)
{
	prof_text_skip(&line, PROF_UTF8_BOM);
	if (!line.len || line.data[0] == '\r')
		return 0;
	if (prof_text_starts(line, FIRST_LINE) || prof_text_starts(line, NEXT_RUN))
		return next_file(decoder, err);
	if (line.data[0] == '#') {
		if (decoder->header.creator == PROF_CALLGRIND_BY_PROF) {
			decoder->body.skip_call |= prof_text_starts(line, PROF_CALLGRIND_NO_CALL);
			decoder->body.skip_count |= prof_text_starts(line, PROF_CALLGRIND_NO_COUNT);
			decoder->body.is_recursive |=
				prof_text_starts(line, PROF_CALLGRIND_RECURSIVE);
		}
		return 0;
	}
	if (decoder->body.in_call)
		return prof_fail(err, "a call lacks its cost line");
	struct prof_text key = prof_callgrind_header_key(&line);
	if (key.len)
		return read_header_line(decoder, key, line, err);
	if (begin_body(decoder, err) < 0)
		return -1;
	return prof_callgrind_read_spec(&decoder->body, line, err);
}

/* Whole lines, each with its LF. */
static int read_lines(struct decoder *decoder, const char *at, const char *end,
		      struct prof_error *err)
{
	while (at < end) {
		decoder->line++;
		while (prof_is_blank(*at))
			at++;
		if (prof_callgrind_is_cost(*at)) {
			if (begin_body(decoder, err) < 0)
				return -1;
			decoder->has_ending = false;
			at = prof_callgrind_read_costs(&decoder->body, at, end, &decoder->line,
						       err);
			if (!at)
				return -1;
			continue;
		}
		const char *newline = memchr(at, '\n', (size_t)(end - at));
		if (read_other_line(decoder, prof_text_between(at, newline), err) < 0)
			return -1;
		at = newline + 1;
	}
	return 0;
}

/* Reads up to the last newline, and leaves what follows it in the window. */
static int read_whole_lines(struct decoder *decoder, struct prof_error *err)
{
	struct prof_input *in = decoder->in;
	for (size_t searched = 0;;) {
		struct prof_text window = prof_input_window(in);
		const char *newline = memrchr(window.data + searched, '\n', window.len - searched);
		if (newline) {
			if (read_lines(decoder, in->at, newline + 1, err) < 0)
				return -1;
			in->at = newline + 1;
		}
		searched = prof_input_window(in).len;
		if (searched > PROF_MAX_LINE)
			return prof_fail_line(err, decoder->line + 1, "line is longer than %zu MiB",
					      PROF_MAX_LINE >> 20);
		int more = prof_input_fill(in, searched + 1, err);
		if (more <= 0)
			return more;
	}
}

static int read_unended_line(struct decoder *decoder, struct prof_text text, struct prof_error *err)
{
	if (decoder->header.creator && !prof_text_starts(text, "totals:") &&
	    !prof_text_starts(text, "summary:") && !decoder->has_ending)
		return prof_fail_line(err, decoder->line + 1,
				      "the file is cut short in the middle of a line");
	struct prof_buf line = { 0 };
	prof_buf_put_text(&line, text);
	prof_buf_putc(&line, '\n');
	int result = prof_memory_check(err) < 0
			     ? -1
			     : read_lines(decoder, line.data, line.data + line.len, err);
	prof_buf_free(&line);
	return result;
}

static int finish(struct decoder *decoder, bool unended, struct prof_error *err)
{
	const char *name = decoder->in->name;
	struct prof_sink *sink = decoder->sink;
	unended &= !decoder->has_ending;
	if (end_part(decoder, err) < 0)
		return -1;
	if (decoder->lacking_summaries)
		return prof_put_warning(sink, name, "truncated", decoder->lacking_summaries, err,
					"the summary is missing: the script did not end, or the "
					"file is cut short");
	if (unended)
		return prof_put_warning(sink, name, "truncated", 1, err,
					"the last line has no newline, so it may be cut");
	return prof_put_warning(sink, name, "truncated", decoder->wrong_totals, err,
				"the costs do not add up to the file's total");
}

static int read_file(struct decoder *decoder, struct prof_error *err)
{
	if (read_whole_lines(decoder, err) < 0)
		return -1;
	struct prof_text last = prof_text_trim(prof_input_window(decoder->in));
	if (last.len && read_unended_line(decoder, last, err) < 0)
		return -1;
	decoder->in->at = decoder->in->end;
	return finish(decoder, last.len, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct decoder *decoder = prof_alloc(1, sizeof *decoder);
	if (!decoder)
		return prof_fail_memory(err);
	decoder->in = in;
	decoder->sink = sink;
	start_file(decoder);
	int result = read_file(decoder, err);
	if (result < 0)
		prof_error_at(err, PROF_PLACE_LINE, decoder->line);
	prof_callgrind_header_free(&decoder->header);
	prof_callgrind_body_free(&decoder->body);
	free(decoder);
	return result;
}

static struct prof_sink *emit(struct prof_output *out)
{
	static const struct prof_callgrind_options defaults;
	return prof_callgrind_writer_new(out, &defaults);
}

const struct prof_format prof_callgrind_format = {
	.name = "callgrind",
	.probe = probe,
	.decode = decode,
	.emit = emit,
	.is_lines = true,
	.file_names = "@(*.callgrind|?(*.)callgrind.out?(.+([!.])))",
	.what = "a callgrind file",
	.extension = "callgrind.out",
};
