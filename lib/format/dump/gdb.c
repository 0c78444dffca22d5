/* "Thread N (...):", then lines "#N  0xADDRESS in NAME (ARGUMENTS) at FILE:LINE". */
#include <ctype.h>

#include "base/find.h"
#include "base/words.h"
#include "format/dump/dump.h"
#include "format/text-frame.h"

#define WRAP_INDENT 4 /* the locals of `bt full` have more */

struct reader {
	struct prof_dump dump;
	bool has_headings;
	struct prof_buf frame_text; /* of the latest frame, which may go on in the next line */
	struct prof_frame callee;   /* the one before, which waits to learn whether it is inlined */
};

static bool is_heading(struct prof_text line)
{
	return prof_text_skip(&line, "Thread ") && prof_text_ends(line, "):") &&
	       prof_is_digit(line.data[0]);
}

/* Takes "#N" off the line. */
static bool take_level(struct prof_text *line, uint64_t *level)
{
	struct prof_text rest = *line, word = prof_first_word(&rest);
	if (!prof_text_skip(&word, "#") || !prof_parse_uint(word, level) || !rest.len)
		return false;
	*line = prof_text_trim(rest);
	return true;
}

static bool has_heading(struct prof_text rest)
{
	struct prof_text line;
	rest.len = PROF_MIN(rest.len, PROF_PROBE_SIZE);
	for (size_t indent; prof_dump_next_line(&rest, &line, &indent);)
		if (is_heading(line))
			return true;
	return false;
}

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in), line;
	bool follows_start = false;
	uint64_t level;
	for (size_t indent; prof_dump_next_line(&rest, &line, &indent);) {
		if (indent || !line.len)
			continue;
		bool is_frame = take_level(&line, &level) &&
				(prof_text_holds(line, " (") || prof_text_starts(line, "0x"));
		if (is_frame && level <= 1 && follows_start)
			return true;
		follows_start = is_frame ? !level : is_heading(line);
	}
	return false;
}

/* After " (": "NAME=", "NAME@entry=" or "...)". */
static bool starts_arguments(struct prof_text rest)
{
	size_t len = 0;
	while (len < rest.len && rest.data[len] &&
	       (isalnum((unsigned char)rest.data[len]) || strchr("_@$#~.", rest.data[len])))
		len++;
	return prof_text_starts(rest, "...)") || (len && len < rest.len && rest.data[len] == '=');
}

static const char *find_last(struct prof_text text, const char *word)
{
	for (size_t i = text.len; i--;)
		if (text.data[i] == word[0] &&
		    prof_text_starts(prof_text_between(text.data + i, text.data + text.len), word))
			return text.data + i;
	return NULL;
}

/* Names hold blanks and parentheses too, and the arguments' strings hold anything. */
static struct prof_text without_arguments(struct prof_text call)
{
	const char *end = call.data + call.len;
	for (const char *at = call.data; (at = prof_find_word(prof_text_between(at, end), " ("));
	     at++)
		if (starts_arguments(prof_text_between(at + 2, end)))
			return prof_text_between(call.data, at);
	call.len -= prof_text_ends(call, " ()") ? 3 : 0;
	return call;
}

static struct prof_frame parse_frame(struct prof_text text)
{
	struct prof_frame frame = { 0 };
	struct prof_text rest = text, first = prof_first_word(&rest);
	if (prof_text_starts(first, "0x") && prof_text_skip(&rest, " in ") &&
	    prof_parse_hex(first, &frame.address))
		text = rest;
	const char *end = text.data + text.len;
	const char *at = prof_trailing_digits(text) ? find_last(text, ") at ") : NULL;
	const char *from = at || prof_text_ends(text, ")") ? NULL : find_last(text, ") from ");
	if (at)
		prof_frame_read_line(&frame, prof_text_between(at + strlen(") at "), end));
	if (from)
		frame.module = prof_name_or_null(prof_text_between(from + strlen(") from "), end));
	struct prof_text name = without_arguments(prof_text_between(text.data, at     ? at + 1
									       : from ? from + 1
										      : end));
	frame.name = name.len && !prof_text_is(name, "??")
			     ? prof_name(name)
			     : prof_name_unresolved(prof_name_text(frame.module));
	return frame;
}

/* A caller without an address shares that of the code which was inlined into it. */
static void end_frame(struct reader *r)
{
	if (!r->frame_text.len)
		return;
	struct prof_frame frame = parse_frame(prof_buf_text(&r->frame_text));
	r->frame_text.len = 0;
	if (r->callee.name) {
		bool is_inlined = !frame.address && frame.file && r->callee.file;
		r->callee.flags |= is_inlined ? PROF_FRAME_INLINED : 0;
		prof_dump_add(&r->dump, &r->callee);
	}
	r->callee = frame;
}

static void end_frames(struct reader *r)
{
	end_frame(r);
	if (r->callee.name)
		prof_dump_add(&r->dump, &r->callee);
	r->callee.name = NULL;
}

static int end(struct prof_dump *dump, struct prof_error *err)
{
	end_frames((struct reader *)dump);
	return prof_dump_close(dump, err);
}

static const struct prof_thread *thread_of(struct prof_text heading)
{
	struct prof_text id = prof_find_after(heading, "LWP ", ')');
	id = id.len ? id : prof_find_after(heading, "(process ", ')');
	id = id.len ? id : prof_find_after(heading, "Thread ", ' ');
	return prof_thread(PROF_TEXT(""), prof_first_word(&id),
			   prof_find_after(heading, " \"", '"'));
}

static int read_frame(struct reader *r, struct prof_text line, uint64_t level,
		      struct prof_error *err)
{
	struct prof_dump *dump = &r->dump;
	end_frame(r);
	if (!level && (r->callee.name || dump->depth)) {
		/* On opening a core, gdb prints the current frame outside any heading. */
		dump->is_open &= dump->depth || dump->thread;
		if (end(dump, err) < 0)
			return -1;
	}
	dump->is_open |= !level && !r->has_headings;
	if (dump->is_open)
		prof_buf_put_text(&r->frame_text, line);
	return 0;
}

static int read_line(struct prof_dump *dump, struct prof_text line, size_t indent,
		     struct prof_error *err)
{
	struct reader *r = (struct reader *)dump;
	uint64_t level;
	if (take_level(&line, &level))
		return read_frame(r, line, level, err);
	if (is_heading(line)) {
		if (end(dump, err) < 0)
			return -1;
		dump->is_open = r->has_headings = true;
		dump->thread = thread_of(line);
	} else if (indent && indent <= WRAP_INDENT && r->frame_text.len && line.len) {
		prof_buf_put(&r->frame_text, " ",
			     !prof_text_ends(prof_buf_text(&r->frame_text), "("));
		prof_buf_put_text(&r->frame_text, line);
	} else if (prof_text_starts(line, "(More stack frames follow") && dump->is_open) {
		end_frames(r);
		prof_dump_add_truncated(dump);
	} else if (line.len) {
		end_frame(r);
	}
	return 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	static const struct prof_dump_syntax syntax = { "samples:count", "backtrace", read_line,
							end };
	struct reader r = { .has_headings = has_heading(prof_input_window(in)) };
	int result = prof_dump_read(&r.dump, &syntax, in, sink, err);
	prof_buf_free(&r.frame_text);
	return result;
}

const struct prof_format prof_gdb_format = {
	.name = "gdb",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
