/* Go prints its goroutines in two ways: one by one, as in a panic, or counted by stack. */
#include "base/json.h"
#include "base/words.h"
#include "format/dump/dump.h"
#include "format/text-frame.h"
#include "record/attrs.h"

#define COUNTED_HEADING " profile: total "
#define MOST_ADDRESSES 128 /* in a counted stack, unless GODEBUG says otherwise */

struct reader {
	struct prof_dump dump;

	/* One by one, a frame is a call, and its place on the next line. */
	const struct prof_name *called;
	bool is_inlined, is_past_frames;

	uint64_t count, expected, counted;
	struct prof_buf addresses;
};

/* "goroutine N [STATE, N minutes]:", perhaps with more words. */
static bool parse_heading(struct prof_text line, struct prof_text *number, struct prof_text *state)
{
	if (!prof_text_skip(&line, "goroutine ") || !prof_text_ends(line, ":"))
		return false;
	*number = prof_first_word(&line);
	prof_text_cut(&line, '[');
	if (!line.data)
		return false;
	struct prof_text inside = prof_text_cut(&line, ']');
	*state = prof_text_cut(&inside, ',');
	return prof_is_digits(*number) && line.data;
}

/* "NAME profile: total N", which Go writes for any profile of counts. */
static bool parse_total(struct prof_text line, struct prof_text *name, uint64_t *total)
{
	*name = prof_first_word(&line);
	return prof_text_skip(&line, COUNTED_HEADING) && prof_parse_uint(line, total);
}

static bool starts_counted(const struct prof_input *in, struct prof_text *name)
{
	struct prof_text rest = prof_text_trim(prof_input_window(in));
	return parse_total(prof_text_trim(prof_text_cut(&rest, '\n')), name, &(uint64_t){ 0 });
}

static bool probe(const struct prof_input *in)
{
	struct prof_text rest = prof_input_window(in), line, number, state;
	for (size_t indent; prof_dump_next_line(&rest, &line, &indent);)
		if (parse_heading(line, &number, &state))
			return true;
	return starts_counted(in, &line);
}

/* "FILE:LINE +0xOFFSET fp=..." */
static bool read_place(struct prof_text line, struct prof_frame *frame)
{
	for (struct prof_text rest = line, word; (word = prof_last_word(&rest)).len; line = rest)
		if (!prof_text_starts(word, "+0x") && !prof_text_holds(word, "=0x"))
			break;
	line = prof_text_trim(line);
	struct prof_text file = line;
	int32_t number = prof_cut_position(&file);
	if (file.len == line.len)
		return false;
	prof_frame_set_line(frame, prof_name_or_null(file), number);
	return true;
}

/* A goroutine that runs on another thread has no frames, and counts too. */
static int end_single(struct prof_dump *dump, struct prof_error *err)
{
	struct reader *r = (struct reader *)dump;
	r->called = NULL;
	r->is_past_frames = false;
	return dump->is_open ? prof_dump_put(dump, prof_num_of(1), err) : 0;
}

static int read_single(struct prof_dump *dump, struct prof_text line, size_t indent,
		       struct prof_error *err)
{
	(void)indent;
	struct reader *r = (struct reader *)dump;
	struct prof_text number, state;
	if (parse_heading(line, &number, &state)) {
		if (end_single(dump, err) < 0)
			return -1;
		dump->is_open = true;
		dump->thread = prof_thread(PROF_TEXT(""), number, PROF_TEXT(""));
		prof_attrs_add_text(&dump->attrs, PROF_TEXT("state"), state);
		return 0;
	}
	if (!line.len || !dump->is_open || r->is_past_frames)
		return 0;
	struct prof_frame frame = { .name = r->called,
				    .flags = r->is_inlined ? PROF_FRAME_INLINED : 0 };
	const char *open = prof_text_ends(line, ")") ? memrchr(line.data, '(', line.len) : NULL;
	r->called = NULL;
	if (frame.name && read_place(line, &frame)) {
		prof_dump_add(dump, &frame);
	} else if (prof_text_skip(&line, "created by ")) {
		prof_attrs_add_text(&dump->attrs, PROF_TEXT("created_by"), prof_first_word(&line));
		r->is_past_frames = true;
	} else if (open && open > line.data) {
		r->called = prof_name(prof_text_between(line.data, open));
		r->is_inlined = prof_text_ends(line, "(...)");
	} else if (prof_text_ends(line, " frames elided...")) {
		prof_dump_add_truncated(dump);
	} else {
		r->is_past_frames = prof_text_starts(line, "[originating ") ||
				    prof_text_is(line, "runtime stack:");
	}
	return 0;
}

static int put_counted(struct reader *r, struct prof_error *err)
{
	struct prof_dump *dump = &r->dump;
	if (!dump->is_open)
		return 0;
	bool has_names = dump->depth;
	size_t count = 0;
	for (struct prof_text rest = prof_buf_text(&r->addresses), word;
	     (word = prof_first_word(&rest)).len; count++)
		if (!has_names)
			prof_dump_add_symbol(dump, word, PROF_TEXT(""));
	if (count == MOST_ADDRESSES)
		prof_dump_add_truncated(dump);
	r->counted += r->count;
	return prof_dump_put(dump, prof_num_of((int64_t)r->count), err);
}

static void read_labels(struct prof_dump *dump, struct prof_text object)
{
	struct prof_json json;
	struct prof_error ignored;
	struct prof_text key, value;
	prof_json_open_text(&json, object, 0);
	for (int more = prof_json_object(&json, &ignored);
	     more >= 0 && prof_json_member(&json, &key, &ignored) > 0;) {
		dump->scratch.len = 0;
		prof_buf_puts(&dump->scratch, "label.");
		prof_buf_put_text(&dump->scratch, key);
		if ((more = prof_json_string(&json, &value, &ignored)) == 0)
			prof_attrs_add_text(&dump->attrs, prof_buf_text(&dump->scratch), value);
	}
	prof_json_close(&json);
}

static int read_counted(struct prof_dump *dump, struct prof_text line, size_t indent,
			struct prof_error *err)
{
	(void)indent;
	struct reader *r = (struct reader *)dump;
	struct prof_frame frame;
	struct prof_text name;
	uint64_t total;
	if (dump->is_open && prof_text_skip(&line, "# labels:")) {
		read_labels(dump, line);
	} else if (dump->is_open && prof_go_frame(line, &frame)) {
		prof_dump_add(dump, &frame);
	} else if (parse_total(line, &name, &total)) {
		r->expected += total;
	} else if (line.len && line.data[0] != '#') {
		if (put_counted(r, err) < 0)
			return -1;
		if (!prof_parse_uint(prof_first_word(&line), &r->count) || r->count > INT64_MAX ||
		    !prof_text_is(prof_first_word(&line), "@"))
			return prof_fail(err, "expected COUNT @ ADDRESSES");
		dump->is_open = true;
		r->addresses.len = 0;
		prof_buf_put_text(&r->addresses, line);
	}
	return 0;
}

static int end_counted(struct prof_dump *dump, struct prof_error *err)
{
	struct reader *r = (struct reader *)dump;
	int result = put_counted(r, err);
	dump->is_cut = r->counted < r->expected;
	return result;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct prof_dump_syntax syntax = { "goroutine:count", "goroutine", read_single,
					   end_single };
	struct prof_text name;
	if (starts_counted(in, &name))
		syntax = (struct prof_dump_syntax){
			prof_metric(name, PROF_TEXT("count"))->column.data, "stack", read_counted,
			end_counted
		};
	struct reader r = { 0 };
	int result = prof_dump_read(&r.dump, &syntax, in, sink, err);
	prof_buf_free(&r.addresses);
	return result;
}

const struct prof_format prof_goroutine_format = {
	.name = "goroutine",
	.probe = probe,
	.decode = decode,
	.is_lines = true,
};
