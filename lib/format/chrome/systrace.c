#include "format/chrome/systrace.h"

#include "base/json-scan.h"
#include "format/chrome/dialect.h"
#include "format/ftrace/line.h"
#include "record/attrs.h"

/* The string may have any length, and so is unescaped in pieces of about this size. */
#define PIECE_SIZE PROF_BUFFER_SIZE(64 << 10)

struct string {
	struct prof_input *in; /* at the next piece */
	bool is_closed, is_kept;
	struct prof_buf quoted, scratch, kept;
	struct prof_text piece; /* what is left of it, with padding behind */
};

static bool starts_pair(const char *escape, const char *after)
{
	return after - escape == PROF_JSON_LONGEST_ESCAPE && (escape[2] | ' ') == 'd' &&
	       strchr("89abAB", escape[3]);
}

/* Unescapes the piece that starts `skipped` bytes into the window, and returns its length there. */
static ptrdiff_t look_at_piece(struct string *string, size_t skipped, struct prof_error *err)
{
	struct prof_input *in = string->in;
	if (prof_input_fill(in, skipped + PIECE_SIZE + 3 * PROF_JSON_LONGEST_ESCAPE, err) < 0)
		return -1;
	const char *start = in->at + skipped, *p = start;
	const char *limit = start + PROF_MIN((size_t)(in->end - start), PIECE_SIZE);
	while (p < limit && (p = prof_json_scan_plain(p, limit)) < limit && *p != '"') {
		const char *stop = p;
		unsigned traits = 0;
		p = prof_json_scan_stop(stop, in->end, &traits);
		if (starts_pair(stop, p) && p < in->end && *p == '\\')
			p = prof_json_scan_stop(p, in->end, &traits);
		else if (traits & PROF_JSON_VERBATIM && in->end - stop < PROF_JSON_LONGEST_ESCAPE)
			limit = p = stop; /* the input ends within it */
	}
	string->quoted.len = 0;
	prof_buf_putc(&string->quoted, '"');
	prof_buf_put_text(&string->quoted, prof_text_between(start, p));
	prof_buf_putc(&string->quoted, '"');
	if (prof_memory_check(err) < 0)
		return -1;
	string->piece = prof_json_unquote(prof_buf_text(&string->quoted), &string->scratch);
	return p - start;
}

static int take_piece(struct string *string, struct prof_error *err)
{
	struct prof_input *in = string->in;
	ptrdiff_t len = look_at_piece(string, 0, err);
	if (len < 0)
		return -1;
	in->at += len;
	string->is_kept &= string->kept.len + string->piece.len <= PROF_JSON_MAX_VALUE;
	if (string->is_kept)
		prof_buf_put_text(&string->kept, string->piece);
	else
		prof_buf_free(&string->kept);
	if (len)
		return 0;
	string->is_closed = in->at < in->end && *in->at == '"';
	in->at = string->is_closed ? in->at + 1 : in->end;
	return 0;
}

static ptrdiff_t read_text(void *context, char *to, size_t len, struct prof_error *err)
{
	struct string *string = context;
	if (!string->piece.len && !string->is_closed && take_piece(string, err) < 0)
		return -1;
	len = PROF_MIN(len, string->piece.len);
	memcpy(to, string->piece.data, len);
	string->piece = (struct prof_text){ string->piece.data + len, string->piece.len - len };
	return (ptrdiff_t)len;
}

/* Viewers draw more of the text than we read, so it is kept to be written back. */
static int keep(struct prof_chrome_trace *trace, struct string *string, struct prof_error *err)
{
	string->scratch.len = 0;
	prof_attrs_add_text(&string->scratch, PROF_TEXT(PROF_CHROME_SYSTRACE_KEY),
			    prof_buf_text(&string->kept));
	prof_buf_free(&string->kept);
	const struct prof_interval meta = {
		.kind = PROF_INTERVAL_META,
		.flags = PROF_INTERVAL_UNTIMED,
		.frame = prof_frame_named(PROF_TEXT(PROF_CHROME_SYSTRACE_META)),
		.attrs = prof_buf_text(&string->scratch),
	};
	return prof_timeline_add(&trace->timeline, &meta, err);
}

static int read_string(struct prof_chrome_trace *trace, struct string *string,
		       struct prof_error *err)
{
	if (look_at_piece(string, 1, err) < 0)
		return -1;
	if (!prof_is_ftrace_text(string->piece))
		return 0;
	string->in->at++;
	string->piece.len = 0;
	unsigned wants = trace->timeline.sink->wants;
	string->is_kept = !(wants & PROF_WANT_NO_VERBATIM);
	trace->systrace.wants = wants;
	trace->systrace.where = PROF_CHROME_SYSTRACE_KEY ", ";
	trace->systrace.kernel.file = trace->file;
	trace->systrace.kernel.pairs_async = trace->pairs_async;
	trace->systrace.kernel.attrs = PROF_CHROME_FROM_SYSTRACE;
	if (prof_ftrace_read_part(&trace->systrace, read_text, string, false, err) < 0)
		return -1;
	return string->is_kept && keep(trace, string, err) < 0 ? -1 : 1;
}

int prof_chrome_read_systrace(struct prof_chrome_trace *trace, struct prof_json *json,
			      struct prof_error *err)
{
	int type = prof_json_peek(json, err);
	if (type != PROF_JSON_STRING)
		return PROF_MIN(type, 0);
	struct string string = { .in = json->in };
	prof_json_close(json);
	int result = read_string(trace, &string, err);
	prof_json_open(json, string.in);
	prof_buf_free(&string.quoted);
	prof_buf_free(&string.scratch);
	prof_buf_free(&string.kept);
	return result;
}

/* The text seldom says which process a thread is in, but the other events do. */
int prof_chrome_add_systrace(struct prof_chrome_trace *trace, struct prof_error *err)
{
	struct prof_kernel *kernel = &trace->systrace.kernel;
	if (!trace->systrace.events)
		return 0;
	for (size_t i = 0; i < trace->timeline.thread_count; i++) {
		const struct prof_thread *thread = prof_timeline_thread(&trace->timeline, i);
		uint64_t pid, tid;
		if (prof_parse_uint(thread->pid->text, &pid) && pid <= INT32_MAX &&
		    prof_parse_uint(thread->tid->text, &tid) && tid <= INT32_MAX)
			prof_kernel_describe(kernel, (uint32_t)tid, (uint32_t)pid, PROF_TEXT(""));
	}
	return prof_kernel_add_to(kernel, &trace->timeline, err);
}
