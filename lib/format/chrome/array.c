/* Blocks of the array are read on several threads. Where a block starts is a guess, which the block
 * before it confirms by ending between two events; after a wrong guess the block is read again. */
#include "format/chrome/array.h"

#include <stdatomic.h>

#include "base/cutter.h"
#include "base/json-scan.h"
#include "base/json.h"
#include "base/pipeline.h"
#include "format/chrome/damage.h"

#define BLOCK_SIZE PROF_BUFFER_SIZE(512 << 10)
/* How many opening braces near a block's end are tried as the start of an event. */
#define GUESSES 200

/* Text that is yet to be read, with padding behind it. */
struct stretch {
	struct prof_text text;
	uint64_t offset;
	bool is_closed; /* it follows the closing bracket */
	bool is_last;	/* the input ends with it */
};

struct reader {
	struct prof_chrome_converter converter;
	struct prof_chrome_event event;
};

static struct reader *reader_new(const struct prof_chrome_trace *trace)
{
	struct reader *reader = prof_alloc(1, sizeof *reader);
	if (reader) {
		reader->converter.wants_attrs = trace->timeline.sink->wants & PROF_WANT_EVENT_ATTRS;
		reader->converter.wants_verbatim =
			!(trace->timeline.sink->wants & PROF_WANT_NO_VERBATIM);
		reader->converter.pairs_async = trace->pairs_async;
		reader->converter.pairs_headers = !trace->timeline.is_live;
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

/* Deals with text that starts with no whole event. Sets *after to the end of a malformed one, which
 * is to be skipped, and leaves it alone if more text is needed. */
PROF_OUT_OF_LINE static int pass_damage(struct reader *reader, const struct stretch *rest,
					const char **after, struct prof_error *err)
{
	struct prof_text text = rest->text;
	if (*text.data == '[' || prof_json_find(text, "traceEvents", NULL))
		return prof_fail_byte(err, rest->offset, PROF_JSON_SECOND_DOCUMENT);
	struct prof_json json;
	struct prof_error cause = { 0 };
	prof_json_open_text(&json, text, rest->offset);
	/* Other text may be the rest of an event that a bare quote and a brace ended early. */
	bool is_object = *text.data == '{';
	if (!is_object)
		(void)prof_fail_byte(&cause, rest->offset, "an event must be an object");
	else if (prof_json_skip(&json, &cause) == 0)
		return prof_fail_byte(err, rest->offset, "an event has more than %d members",
				      PROF_CHROME_MAX_MEMBERS);
	if (json.was_cut)
		return text.len > PROF_JSON_MAX_VALUE ? fail_long_event(rest->offset, err) : 0;
	bool is_damage = json.was_malformed || !is_object;
	if (is_damage)
		*after = prof_chrome_end_of_damage(text, rest->is_last, &reader->event);
	if (is_damage && prof_text_holds(*after ? prof_text_between(text.data, *after) : text,
					 "\"traceEvents\""))
		return prof_fail_byte(err, cause.position, PROF_JSON_SECOND_DOCUMENT);
	if (!*after) {
		if (is_damage && text.len <= PROF_JSON_MAX_VALUE && (is_object || !rest->is_last))
			return 0;
		*err = cause;
		return -1;
	}
	struct prof_chrome_tally *tally = &reader->converter.tally;
	if (!tally->malformed++)
		tally->first_fault = cause;
	return 0;
}

/* Reads up to the closing bracket, an event that is cut off, or the end. Commas say nothing here,
 * so there may be too many or too few. */
static int read_events(struct reader *reader, struct stretch *rest, struct prof_error *err)
{
	const char *start = rest->text.data, *end = start + rest->text.len, *p = start;
	uint64_t first_offset = rest->offset;
	while ((p = prof_json_scan_space(p, end)) < end) {
		if (*p == ',') {
			p++;
			continue;
		}
		if (*p == ']') {
			rest->is_closed = true;
			p++;
			break;
		}
		const char *after = prof_chrome_event_scan(&reader->event, p, end);
		uint64_t offset = first_offset + (uint64_t)(p - start);
		if (!after) {
			const char *sound = NULL;
			rest->text = prof_text_between(p, end);
			rest->offset = offset;
			if (pass_damage(reader, rest, &sound, err) < 0)
				return -1;
			if (!(after = sound))
				break;
		} else if ((size_t)(after - p) > PROF_JSON_MAX_VALUE) {
			return fail_long_event(offset, err);
		} else if (prof_chrome_convert(&reader->converter, &reader->event, err) < 0) {
			return prof_error_at(err, PROF_PLACE_BYTE, offset);
		}
		p = after;
	}
	rest->text = prof_text_between(p, end);
	rest->offset = first_offset + (uint64_t)(p - start);
	return 0;
}

static int ending_of(const struct stretch *rest)
{
	if (rest->is_closed)
		return PROF_CHROME_CLOSED;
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
	reader->converter.timeline = &trace->timeline;
	reader->converter.flow_events = trace->flow_events;
	reader->converter.tally = trace->tally;
	struct stretch rest = { 0 };
	int result = 0;
	while (result >= 0) {
		rest = (struct stretch){ prof_input_window(in), prof_input_offset(in), false,
					 in->ended };
		result = read_events(reader, &rest, err);
		in->at = rest.text.data;
		if (result < 0 || rest.is_closed || in->ended)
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
	struct prof_timeline_batch batch;
	struct prof_chrome_flow_events flow_events;
	struct prof_chrome_tally tally;
	bool failed;
};

struct blocks {
	struct prof_input *in;
	struct prof_chrome_trace *trace;
	struct prof_cutter cutter;

	/* What the committed blocks have left: part of an event, or what follows the array. */
	struct prof_buf unread;
	struct stretch rest;
	size_t next_try;
	atomic_bool is_closed;

	struct reader *readers[PROF_MAX_JOBS + 1]; /* the last is for commits */
	struct slot slots[PROF_MAX_SLOTS];
};

/* The last place that seems to start an event: an object with a phase, after "},". */
static size_t guess_boundary(const void *context, struct prof_text text)
{
	(void)context;
	const char *end = text.data + text.len, *brace = end;
	for (int i = 0;
	     i < GUESSES && (brace = memrchr(text.data, '{', (size_t)(brace - text.data))); i++) {
		struct prof_text before = prof_text_trim(prof_text_between(text.data, brace));
		if (!prof_text_ends(before, ","))
			continue;
		before.len--;
		if (prof_text_ends(prof_text_trim(before), "}") &&
		    prof_json_find(prof_text_between(brace, end), "ph", NULL))
			return (size_t)(brace - text.data);
	}
	return text.len;
}

static int take(void *context, const struct prof_task *task, struct prof_error *err)
{
	struct blocks *blocks = context;
	struct slot *slot = &blocks->slots[task->slot];
	struct prof_buf *text = &slot->text;
	if (blocks->is_closed)
		return 0;
	int cut = prof_cutter_take(&blocks->cutter, text, err);
	uint64_t end = prof_input_offset(blocks->in) - blocks->cutter.carried.len;
	slot->rest = (struct stretch){ prof_buf_text(text), end - text->len, false, false };
	return cut < 0 ? -1 : text->len || cut == PROF_CUT_IDLE;
}

static int read_into_slot(struct blocks *blocks, unsigned worker, struct slot *slot,
			  struct prof_error *err)
{
	struct reader **reader = &blocks->readers[worker];
	if (!*reader && !(*reader = reader_new(blocks->trace)))
		return prof_fail_memory(err);
	struct prof_chrome_converter *converter = &(*reader)->converter;
	converter->batch = &slot->batch;
	converter->flow_events = &slot->flow_events;
	converter->tally = PROF_CHROME_NO_TALLY;
	prof_chrome_flow_events_clear(&slot->flow_events);
	prof_timeline_batch_clear(&slot->batch);
	int result = read_events(*reader, &slot->rest, err);
	prof_timeline_batch_sort(&slot->batch);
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
	prof_chrome_tally_add(&blocks->trace->tally, &slot->tally);
	prof_chrome_flow_events_add(blocks->trace->flow_events, &slot->flow_events);
	struct prof_buf unread = { 0 };
	prof_buf_put_text(&unread, slot->rest.text);
	prof_buf_free(&blocks->unread);
	blocks->unread = unread;
	blocks->rest = slot->rest;
	blocks->rest.text = prof_buf_text(&unread);
	blocks->next_try = next_try(unread.len);
	blocks->is_closed = slot->rest.is_closed;
	return prof_timeline_take(&blocks->trace->timeline, &slot->batch, err);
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
	if (!slot->failed && !blocks->unread.len && !blocks->is_closed)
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
	prof_buf_put_text(&window, prof_buf_text(&blocks->cutter.carried));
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
	blocks.cutter = (struct prof_cutter){ .in = in,
					      .size = BLOCK_SIZE,
					      .whole_records = guess_boundary };
	struct prof_pipeline pipeline = { &blocks, take, work, commit };
	int result = prof_pipeline_run(&pipeline, err);
	blocks.rest.is_last = true;
	if (result == 0 && !blocks.is_closed)
		result = read_unread(&blocks, blocks.slots, err);
	if (result == 0 && blocks.is_closed)
		give_back(&blocks);
	for (size_t i = 0; i < PROF_COUNT_OF(blocks.readers); i++)
		reader_free(blocks.readers[i]);
	for (size_t i = 0; i < PROF_MAX_SLOTS; i++) {
		prof_buf_free(&blocks.slots[i].text);
		free(blocks.slots[i].flow_events.all);
		prof_timeline_batch_free(&blocks.slots[i].batch);
	}
	prof_buf_free(&blocks.cutter.carried);
	prof_buf_free(&blocks.unread);
	return result < 0 || prof_memory_check(err) < 0 ? -1 : ending_of(&blocks.rest);
}

int prof_chrome_read_array(struct prof_input *in, struct prof_chrome_trace *trace,
			   struct prof_error *err)
{
	return trace->timeline.is_live ? read_live(in, trace, err) : read_blocks(in, trace, err);
}
