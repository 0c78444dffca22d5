/* Recognises a trace, and reads what surrounds its events. */
#include <inttypes.h>

#include "base/json-scan.h"
#include "base/json.h"
#include "format/chrome/array.h"
#include "format/chrome/chrome.h"
#include "format/chrome/vocabulary.h"
#include "record/meta.h"

static bool file_order, async;

static const struct prof_option options[] = {
	{ 0, "file-order", NULL, prof_option_flag, &file_order,
	  "Chrome: take events in file order, as they arrive" },
	{ 0, "async", NULL, prof_option_flag, &async, "Chrome: make spans of async pairs" },
	{ 0, "sort-memory", "SIZE", prof_option_size, &prof_spool_budget,
	  "sort this much in memory, the rest in TMPDIR" },
	{ 0 },
};

/* Passes white space and the byte. True too if the text ends first. */
static bool may_go_on_with(struct prof_text *rest, char byte)
{
	const char *end = rest->data + rest->len, *p = prof_json_scan_space(rest->data, end);
	bool matches = p == end || *p == byte;
	if (matches)
		*rest = prof_text_between(p + (p < end), end);
	return matches;
}

/* True for some other array of objects: its first is complete, and none in sight has a phase. */
static bool lacks_phases(const struct prof_input *in, struct prof_text elements)
{
	struct prof_json json;
	struct prof_error ignored;
	prof_json_open_text(&json, elements, 0);
	return (in->ended || prof_input_window(in).len >= PROF_PROBE_SIZE) &&
	       !prof_text_holds(elements, "\"ph\"") && memchr(elements.data, ':', elements.len) &&
	       prof_json_skip(&json, &ignored) == 0;
}

static bool probe(const struct prof_input *in)
{
	/* Members that some writers put before the events; a file may be cut within them. */
	static const char *const telling_keys[] = { "traceEvents", "displayTimeUnit", "otherData",
						    "deviceProperties", "systemTraceEvents" };
	struct prof_text window = prof_input_window(in), rest = prof_text_trim(window);
	if (prof_text_skip(&rest, "[")) {
		if (may_go_on_with(&rest, ']'))
			return in->ended && !rest.len;
		return !lacks_phases(in, rest) && may_go_on_with(&rest, '{') &&
		       (may_go_on_with(&rest, '"') || may_go_on_with(&rest, '}'));
	}
	for (size_t i = 0; i < PROF_COUNT_OF(telling_keys); i++)
		if (prof_json_find(window, telling_keys[i], NULL))
			return true;
	/* The events may lie beyond the window. The other JSON formats have been asked before. */
	struct prof_json json;
	struct prof_error ignored;
	prof_json_open_text(&json, window, 0);
	return window.len >= PROF_PROBE_SIZE && prof_text_starts(rest, "{") &&
	       prof_json_skip(&json, &ignored) < 0 && json.was_cut;
}

struct decoder {
	struct prof_input *in;
	struct prof_json json;
	struct prof_chrome_trace trace;
	struct prof_buf key, attrs, scratch;
	bool has_events, is_cut;
	uint64_t stray_commas, huge_members;
};

/* Returns how the array ends, or -1. */
static int read_events(struct decoder *decoder, struct prof_error *err)
{
	if (prof_json_array(&decoder->json, err) < 0)
		return -1;
	prof_json_close(&decoder->json);
	int ending = prof_chrome_read_array(decoder->in, &decoder->trace, err);
	prof_json_open(&decoder->json, decoder->in);
	decoder->has_events = true;
	decoder->stray_commas += ending == PROF_CHROME_CLOSED_AFTER_COMMA;
	return ending;
}

static int read_other_member(struct decoder *decoder, struct prof_text key, struct prof_error *err)
{
	decoder->key.len = decoder->attrs.len = 0;
	prof_buf_put_text(&decoder->key, key);
	struct prof_text value;
	if (prof_json_raw_if_short(&decoder->json, &value, err) < 0)
		return -1;
	if (!value.data) {
		decoder->huge_members++;
		return 0;
	}
	/* A number that the input ends in may have lost digits. */
	if (decoder->in->ended && decoder->json.at == decoder->json.end && *value.data != '"' &&
	    *value.data <= '9')
		return 0;
	key = prof_buf_text(&decoder->key);
	if (prof_text_is(key, PROF_CHROME_SAMPLES))
		prof_buf_put_text(&decoder->trace.samples, value);
	if (prof_text_is(key, "stackFrames"))
		prof_buf_put_text(&decoder->trace.stack_frames, value);
	prof_chrome_add_member(&decoder->attrs, key, value, false, &decoder->scratch);
	struct prof_interval meta = {
		.kind = PROF_INTERVAL_META,
		.flags = PROF_INTERVAL_UNTIMED | PROF_INTERVAL_DETAIL,
		.frame = prof_frame_named(PROF_TEXT(PROF_CHROME_TRACE_META)),
		.attrs = prof_buf_text(&decoder->attrs),
	};
	return prof_chrome_trace_add(&decoder->trace, PROF_CHROME_TO_FRONT, NULL, &meta, err);
}

static int read_object(struct decoder *decoder, struct prof_error *err)
{
	struct prof_text key;
	int more = prof_json_object(&decoder->json, err);
	while (more >= 0 && (more = prof_json_member(&decoder->json, &key, err)) > 0) {
		if (!prof_text_is(key, "traceEvents")) {
			more = read_other_member(decoder, key, err);
		} else if ((more = read_events(decoder, err)) >= PROF_CHROME_LEFT_OPEN) {
			decoder->is_cut = true;
			return 0;
		}
	}
	if (more < 0)
		return -1;
	if (!decoder->has_events)
		return prof_json_fail(&decoder->json, err,
				      "this JSON has no traceEvents, and is no other known format");
	return prof_json_end(&decoder->json, err);
}

static int read_document(struct decoder *decoder, struct prof_error *err)
{
	int type = prof_json_peek(&decoder->json, err);
	if (type != PROF_JSON_ARRAY)
		return type < 0 ? -1 : read_object(decoder, err);
	int ending = read_events(decoder, err);
	decoder->is_cut = ending == PROF_CHROME_CUT;
	if (ending < 0 || ending >= PROF_CHROME_LEFT_OPEN)
		return ending < 0 ? -1 : 0;
	return prof_json_end(&decoder->json, err);
}

static int put_warnings(const struct decoder *decoder, struct prof_error *err)
{
	struct prof_sink *sink = decoder->trace.outlet.sink;
	const struct prof_input *in = decoder->in;
	if (prof_put_warning(sink, in->name, "truncated", decoder->is_cut || in->was_cut, err,
			     "cut off at byte %" PRIu64 "; every complete event was read",
			     in->end_offset) < 0 ||
	    prof_put_warning(sink, in->name, "repaired", decoder->stray_commas, err,
			     "a comma after the last event was ignored") < 0)
		return -1;
	return prof_put_warning(
		sink, in->name, "lost", decoder->huge_members, err,
		"a member beside traceEvents is longer than %zu MiB and was skipped",
		PROF_JSON_MAX_VALUE >> 20);
}

static int decode(struct prof_input *in, struct prof_sink *sink, struct prof_error *err)
{
	struct decoder decoder = { .in = in };
	in->allow_cut = true;
	prof_chrome_trace_init(&decoder.trace, in->name, sink);
	decoder.trace.in_file_order = file_order;
	decoder.trace.pairs_async = async;
	prof_json_open(&decoder.json, in);
	int result = read_document(&decoder, err);
	if (result < 0 && decoder.json.was_cut) {
		*err = (struct prof_error){ 0 };
		decoder.is_cut = true;
		result = 0;
	}
	prof_json_close(&decoder.json);
	prof_buf_free(&decoder.key);
	prof_buf_free(&decoder.attrs);
	prof_buf_free(&decoder.scratch);
	if (result == 0 &&
	    (prof_chrome_trace_replay(&decoder.trace, err) < 0 || put_warnings(&decoder, err) < 0))
		result = prof_error_at(err, PROF_PLACE_NONE, 0);
	prof_chrome_trace_free(&decoder.trace);
	return result;
}

const struct prof_format prof_chrome_format = {
	.name = "chrome",
	.probe = probe,
	.decode = decode,
	.emit = prof_chrome_emitter_new,
	.options = options,
	.live = true,
};
