/* A heading with a thread's name in quotes, then its state and its "at" lines. */
#include "base/find.h"
#include "base/words.h"
#include "format/dump/dump.h"
#include "format/text-frame.h"
#include "record/attrs.h"

#define DUMP_HEADING "Full thread dump"
#define STATE "java.lang.Thread.State: "
#define MOST_FRAMES 1024 /* that HotSpot prints */

struct reader {
	struct prof_dump dump;
	int64_t dump_number;
	size_t carrier_depth; /* of the frames that are printed before a virtual thread's */
	bool has_state;
};

struct heading {
	struct prof_text name, number, rest;
};

/* `"NAME" ...`, or jcmd's `#N "NAME" ...`. A report of deadlocks has `"NAME":`, and repeats. */
static bool parse_heading(struct prof_text line, struct heading *heading)
{
	heading->number = prof_text_skip(&line, "#") ? prof_first_word(&line) : PROF_TEXT("");
	line = prof_text_trim(line);
	const char *quote = prof_text_skip(&line, "\"") ? memrchr(line.data, '"', line.len) : NULL;
	if (!quote)
		return false;
	heading->name = prof_text_between(line.data, quote);
	heading->rest = prof_text_between(quote + 1, line.data + line.len);
	return heading->rest.len ? heading->rest.data[0] == ' ' : prof_is_digits(heading->number);
}

/* "CLASS.METHOD(PLACE)", perhaps with more after it. jcmd may leave out the "at". */
static bool is_frame(struct prof_text *line)
{
	bool has_at = prof_text_skip(line, "at ");
	struct prof_text place = *line, name = prof_text_cut(&place, '(');
	return place.data && prof_text_holds(name, ".") &&
	       (has_at || (prof_text_ends(place, ")") && !prof_text_holds(name, " ")));
}

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in), line;
	struct heading heading;
	bool has_heading = false;
	for (size_t indent; prof_dump_next_line(&rest, &line, &indent);) {
		if (prof_text_starts(line, DUMP_HEADING " ") ||
		    (has_heading && indent && (prof_text_starts(line, STATE) || is_frame(&line))))
			return true;
		has_heading = line.len ? parse_heading(line, &heading) : has_heading;
	}
	return false;
}

static void add_frame(struct prof_dump *dump, struct prof_text line)
{
	struct prof_text rest = line, name = prof_text_cut(&rest, '(');
	struct prof_text file = prof_text_base_name(prof_text_cut(&rest, ')'));
	/* JMX puts "LOADER/MODULE/" first. A hidden class has a slash too, before its number. */
	for (size_t i = name.len - 1; i--;) {
		if (name.data[i] == '/' && !prof_is_digit(name.data[i + 1])) {
			name = prof_text_between(name.data + i + 1, name.data + name.len);
			break;
		}
	}
	const char *dot = memrchr(name.data, '.', name.len), *method = dot ? dot + 1 : name.data;
	int32_t number = prof_cut_position(&file);
	struct prof_frame frame =
		prof_java_frame(prof_text_between(name.data, dot ? dot : name.data),
				prof_text_between(method, name.data + name.len),
				number ? file : PROF_TEXT(""), &dump->scratch);
	frame.line = number;
	prof_dump_add(dump, &frame);
}

/* That of the system where it is given, else Java's own. */
static const struct prof_thread *thread_of(const struct heading *heading)
{
	struct prof_text id = prof_find_after(heading->rest, " nid=", ' ');
	char digits[PROF_NUMBER_ROOM];
	uint64_t number;
	if (prof_text_starts(id, "0x") && prof_parse_hex(id, &number))
		id = prof_text_between(digits, prof_format_uint(digits, number));
	id = id.len ? id : prof_find_after(heading->rest, " t@", ' ');
	id = id.len ? id : prof_find_after(heading->rest, " Id=", ' ');
	id = id.len ? id : prof_find_after(heading->rest, " #", ' ');
	id = id.len ? id : heading->number;
	if (!id.len && !heading->name.len)
		return NULL;
	return prof_thread(PROF_TEXT(""), id.len ? id : heading->name, heading->name);
}

static void note_state(struct reader *r, struct prof_text words)
{
	static const char *const states[] = { "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING" };
	for (struct prof_text word; !r->has_state && (word = prof_first_word(&words)).len;) {
		for (size_t i = 0; i < PROF_COUNT_OF(states) && !r->has_state; i++)
			r->has_state = prof_text_is(word, states[i]);
		if (r->has_state)
			prof_attrs_add_text(&r->dump.attrs, PROF_TEXT("state"), word);
	}
}

static int end(struct prof_dump *dump, struct prof_error *err)
{
	struct reader *r = (struct reader *)dump;
	if (r->carrier_depth)
		prof_dump_raise(dump, r->carrier_depth);
	else if (dump->depth == MOST_FRAMES)
		prof_dump_add_truncated(dump);
	r->carrier_depth = 0;
	r->has_state = false;
	return prof_dump_close(dump, err);
}

static int read_line(struct prof_dump *dump, struct prof_text line, size_t indent,
		     struct prof_error *err)
{
	struct reader *r = (struct reader *)dump;
	struct heading heading;
	if (!line.len)
		return 0;
	if (dump->is_open && (indent || prof_text_starts(line, "at ")) && is_frame(&line)) {
		add_frame(dump, line);
	} else if (dump->is_open && prof_text_skip(&line, STATE)) {
		note_state(r, line);
	} else if (parse_heading(line, &heading)) {
		if (end(dump, err) < 0)
			return -1;
		dump->is_open = true;
		dump->thread = thread_of(&heading);
		prof_attrs_add_int(&dump->attrs, PROF_TEXT("dump"), PROF_MAX(r->dump_number, 1));
		note_state(r, heading.rest);
	} else if (prof_text_starts(line, "Mounted virtual thread")) {
		r->carrier_depth = dump->depth;
	} else if (prof_text_is(line, "...") && dump->is_open) {
		prof_dump_add_truncated(dump);
	} else if (!indent && line.data[0] != '-') {
		r->dump_number += prof_text_holds(line, DUMP_HEADING);
		return end(dump, err);
	}
	return 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	static const struct prof_dump_syntax syntax = { "samples:count", "Java thread with a frame",
							read_line, end };
	struct reader r = { 0 };
	return prof_dump_read(&r.dump, &syntax, in, sink, err);
}

const struct prof_format prof_jstack_format = {
	.name = "jstack",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
