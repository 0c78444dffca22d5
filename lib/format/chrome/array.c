/* Blocks of the array are read on several threads. Where a block starts is a guess, which the block
 * before it confirms by ending between two events; after a wrong guess the block is read again. */
#include "format/chrome/array.h"

#include <stdatomic.h>

#include "base/json-scan.h"
#include "base/json.h"
#include "base/pipeline.h"

#define BLOCK_SIZE PROF_BUFFER_SIZE(512 << 10)
/* How many opening braces near a block's end are tried as the start of an event. */
#define GUESSES 200

enum place {
	AT_START,
	AFTER_COMMA,
	AFTER_EVENT,
	AFTER_BRACKET,
	AFTER_COMMA_AND_BRACKET,
};

/* Text that is yet to be read, with padding behind it. */
struct stretch {
	struct prof_text text;
	uint64_t offset;
	enum place place;
};

struct reader {
	struct prof_chrome_converter converter;
	struct prof_chrome_event event;
};

static struct reader *reader_new(const struct prof_chrome_trace *trace)
{
	struct reader *reader = prof_alloc(1, sizeof *reader);
	if (reader) {
		reader->converter.wants_attrs = trace->outlet.sink->wants & PROF_WANT_EVENT_ATTRS;
		reader->converter.pairs_async = trace->pairs_async;
	}
	return reader;
}

static void reader_free(struct reader *reader)
{
	if (reader)
		prof_chrome_converter_free(&reader->converter);
	free(reader);
}

static int fail_long_event(uint64_t offset, struct prof_error *err)
{
	return prof_fail_byte(err, offset, "an event is longer than %zu MiB",
			      PROF_JSON_MAX_VALUE >> 20);
}

/* Says why the stretch does not go on with a comma or an event, unless it is merely cut off. */
static int explain(const struct stretch *rest, struct prof_error *err)
{
	struct prof_json json;
	struct prof_error cause = { 0 };
	prof_json_open_text(&json, rest->text, rest->offset);
	int result = rest->place == AFTER_EVENT ? prof_json_element(&json, &cause)
						: prof_json_peek(&json, &cause);
	if (result > 0 && result != PROF_JSON_OBJECT)
		return prof_fail_byte(err, rest->offset, "an event must be an object");
	if (result > 0 && prof_json_skip(&json, &cause) == 0)
		return prof_fail_byte(err, rest->offset, "an event has more than %d members",
				      PROF_CHROME_MAX_MEMBERS);
	if (json.was_cut)
		return rest->text.len > PROF_JSON_MAX_VALUE ? fail_long_event(rest->offset, err)
							    : 0;
	*err = cause;
	return -1;
}

/* Reads up to the closing bracket, an event that is cut off, or the end. */
static int read_events(struct reader *reader, struct stretch *rest, struct prof_error *err)
{
	const char *start = rest->text.data, *end = start + rest->text.len, *p = start;
	enum place place = rest->place;
	while (place < AFTER_BRACKET && (p = prof_json_scan_space(p, end)) < end) {
		if (*p == ']') {
			place = place == AFTER_COMMA ? AFTER_COMMA_AND_BRACKET : AFTER_BRACKET;
			p++;
		} else if (place == AFTER_EVENT) {
			if (*p != ',')
				break;
			place = AFTER_COMMA;
			p++;
		} else {
			const char *after = prof_chrome_event_scan(&reader->event, p, end);
			uint64_t offset = rest->offset + (uint64_t)(p - start);
			if (!after)
				break;
			if ((size_t)(after - p) > PROF_JSON_MAX_VALUE)
				return fail_long_event(offset, err);
			if (prof_chrome_convert(&reader->converter, &reader->event, err) < 0)
				return prof_error_at(err, PROF_PLACE_BYTE, offset);
			place = AFTER_EVENT;
			p = after;
		}
	}
	*rest = (struct stretch){ prof_text_between(p, end), rest->offset + (uint64_t)(p - start),
				  place };
	return p < end && place < AFTER_BRACKET ? explain(rest, err) : 0;
}

static int ending_of(const struct stretch *rest)
{
	if (rest->place >= AFTER_BRACKET)
		return rest->place == AFTER_BRACKET ? PROF_CHROME_CLOSED
						    : PROF_CHROME_CLOSED_AFTER_COMMA;
	return rest->text.len ? PROF_CHROME_CUT : PROF_CHROME_LEFT_OPEN;
}

/* How much text to have before trying again an event of which `len` bytes were too few. */
static size_t next_try(size_t len)
{
	return len < BLOCK_SIZE / 8 ? len + 1 : PROF_MIN(2 * len, PROF_JSON_MAX_VALUE + 1);
}

/* Hands on each event as soon as it has arrived. */
static int read_live(struct prof_input *in, struct prof_chrome_trace *trace, struct prof_error *err)
{
	struct reader *reader = reader_new(trace);
	if (!reader)
		return prof_fail_memory(err);
	reader->converter.deliver = prof_chrome_trace_add;
	reader->converter.context = trace;
	reader->converter.tally = trace->tally;
	struct stretch rest = { .place = AT_START };
	int result = 0;
	while (result >= 0) {
		rest = (struct stretch){ prof_input_window(in), prof_input_offset(in), rest.place };
		result = read_events(reader, &rest, err);
		in->at = rest.text.data;
		if (result < 0 || rest.place >= AFTER_BRACKET || in->ended)
			break;
		result = prof_input_fill(in, next_try(rest.text.len), err);
	}
	trace->tally = reader->converter.tally;
	reader_free(reader);
	return result < 0 ? -1 : ending_of(&rest);
}

struct slot {
	struct prof_buf text;
	struct stretch rest; /* the whole block, then what reading has left of it */
	struct prof_chrome_batch batch;
	struct prof_chrome_tally tally;
	bool failed;
};

struct blocks {
	struct prof_input *in;
	struct prof_chrome_trace *trace;
	struct prof_buf carried; /* the start of the next block */

	/* What the committed blocks have left: part of an event, or what follows the array. */
	struct prof_buf unread;
	struct stretch rest;
	size_t next_try;
	atomic_bool is_closed;

	struct reader *readers[PROF_MAX_JOBS + 1]; /* the last is for commits */
	struct slot slots[PROF_MAX_SLOTS];
};

/* The last place that seems to start an event: an object with a phase, after "},". */
static const char *guess_boundary(struct prof_text text)
{
	const char *end = text.data + text.len, *brace = end;
	for (int i = 0;
	     i < GUESSES && (brace = memrchr(text.data, '{', (size_t)(brace - text.data))); i++) {
		struct prof_text before = prof_text_trim(prof_text_between(text.data, brace));
		if (!prof_text_ends(before, ","))
			continue;
		before.len--;
		if (prof_text_ends(prof_text_trim(before), "}") &&
		    prof_json_find(prof_text_between(brace, end), "ph", NULL))
			return brace;
	}
	return end;
}

static int take(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct blocks *blocks = context;
	struct prof_input *in = blocks->in;
	struct slot *slot = &blocks->slots[task->slot];
	struct prof_buf *text = &slot->text;
	if (blocks->is_closed)
		return 0;
	text->len = 0;
	if (!prof_buf_reserve(text, BLOCK_SIZE))
		return prof_fail_memory(err);
	prof_buf_put_text(text, prof_buf_text(&blocks->carried));
	ptrdiff_t got = 1;
	while (text->len < BLOCK_SIZE && got) {
		if ((got = prof_input_read(in, text->data + text->len, BLOCK_SIZE - text->len,
					   err)) < 0)
			return -1;
		text->len += (size_t)got;
	}
	memset(text->data + text->len, 0, PROF_PADDING);
	const char *end = text->data + text->len;
	const char *boundary = got ? guess_boundary(prof_buf_text(text)) : end;
	slot->rest = (struct stretch){ prof_text_between(text->data, boundary),
				       prof_input_offset(in) - text->len,
				       task->number ? AFTER_COMMA : AT_START };
	text->len = slot->rest.text.len;
	blocks->carried.len = 0;
	prof_buf_put_text(&blocks->carried, prof_text_between(boundary, end));
	return text->len > 0;
}

static int read_into_slot(struct blocks *blocks, unsigned worker, struct slot *slot,
			  struct prof_error *err)
{
	struct reader **reader = &blocks->readers[worker];
	if (!*reader && !(*reader = reader_new(blocks->trace)))
		return prof_fail_memory(err);
	struct prof_chrome_converter *converter = &(*reader)->converter;
	converter->deliver = prof_chrome_batch_add;
	converter->context = &slot->batch;
	converter->tally = PROF_CHROME_NO_TALLY;
	prof_batch_clear(&slot->batch.events);
	prof_batch_clear(&slot->batch.async_edges);
	int result = read_events(*reader, &slot->rest, err);
	prof_batch_sort(&slot->batch.events);
	prof_batch_sort(&slot->batch.async_edges);
	slot->tally = converter->tally;
	return result;
}

static int work(void *context, const struct prof_task *task, struct prof_error *err)
{
	(void)err;
	struct blocks *blocks = context;
	struct slot *slot = &blocks->slots[task->slot];
	struct prof_error ignored = { 0 }; /* the commit finds it again, if it is real */
	slot->failed = read_into_slot(blocks, task->worker, slot, &ignored) < 0;
	return 0;
}

/* Takes what was read into the slot, and keeps the rest of its text. */
static int accept_slot(struct blocks *blocks, struct slot *slot, struct prof_error *err)
{
	struct prof_chrome_tally *tally = &blocks->trace->tally;
	tally->rounding = PROF_MIN(tally->rounding, slot->tally.rounding);
	tally->untimed_spans += slot->tally.untimed_spans;
	tally->negative_spans += slot->tally.negative_spans;
	struct prof_buf unread = { 0 };
	prof_buf_put_text(&unread, slot->rest.text);
	prof_buf_free(&blocks->unread);
	blocks->unread = unread;
	blocks->rest = slot->rest;
	blocks->rest.text = prof_buf_text(&unread);
	blocks->next_try = next_try(unread.len);
	blocks->is_closed = slot->rest.place >= AFTER_BRACKET;
	return prof_chrome_trace_take(blocks->trace, &slot->batch, err);
}

static int read_unread(struct blocks *blocks, struct slot *slot, struct prof_error *err)
{
	slot->rest = blocks->rest;
	slot->rest.text =
		(struct prof_text){ prof_buf_string(&blocks->unread), blocks->unread.len };
	if (prof_memory_check(err) < 0 || read_into_slot(blocks, PROF_MAX_JOBS, slot, err) < 0)
		return -1;
	return accept_slot(blocks, slot, err);
}

static int commit(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct blocks *blocks = context;
	struct slot *slot = &blocks->slots[task->slot];
	enum place guessed = task->number ? AFTER_COMMA : AT_START;
	if (!slot->failed && !blocks->unread.len && blocks->rest.place == guessed)
		return accept_slot(blocks, slot, err);
	prof_buf_put_text(&blocks->unread, prof_buf_text(&slot->text));
	if (blocks->is_closed || blocks->unread.len < blocks->next_try)
		return 0;
	return read_unread(blocks, slot, err);
}

/* Makes the input's window start with what was read beyond the array. */
static void give_back(struct blocks *blocks)
{
	struct prof_input *in = blocks->in;
	struct prof_buf window = blocks->unread;
	prof_buf_put_text(&window, prof_buf_text(&blocks->carried));
	prof_buf_put_text(&window, prof_input_window(in));
	blocks->unread = in->window;
	in->at = prof_buf_string(&window);
	in->end = in->at + window.len;
	in->window = window;
}

static int read_blocks(struct prof_input *in, struct prof_chrome_trace *trace,
		       struct prof_error *err)
{
	struct blocks blocks = { .in = in, .trace = trace, .rest.offset = prof_input_offset(in) };
	struct prof_pipeline pipeline = { &blocks, take, work, commit };
	int result = prof_pipeline_run(&pipeline, err);
	if (result == 0 && !blocks.is_closed)
		result = read_unread(&blocks, blocks.slots, err);
	if (result == 0 && blocks.is_closed)
		give_back(&blocks);
	for (size_t i = 0; i < PROF_COUNT_OF(blocks.readers); i++)
		reader_free(blocks.readers[i]);
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++) {
		prof_buf_free(&blocks.slots[i].text);
		prof_batch_free(&blocks.slots[i].batch.events);
		prof_batch_free(&blocks.slots[i].batch.async_edges);
	}
	prof_buf_free(&blocks.carried);
	prof_buf_free(&blocks.unread);
	return result < 0 || prof_memory_check(err) < 0 ? -1 : ending_of(&blocks.rest);
}

int prof_chrome_read_array(struct prof_input *in, struct prof_chrome_trace *trace,
			   struct prof_error *err)
{
	return trace->in_file_order ? read_live(in, trace, err) : read_blocks(in, trace, err);
}
