/* Recognises a trace, and reads what surrounds its events. */
#include <inttypes.h>

#include "base/json-scan.h"
#include "base/json.h"
#include "format/chrome/array.h"
#include "format/chrome/chrome.h"
#include "format/chrome/dialect.h"
#include "format/chrome/inputs.h"
#include "format/chrome/links.h"
#include "format/chrome/systrace.h"
#include "format/chrome/vocabulary.h"
#include "record/meta.h"

#define EVENTS_KEY "\"traceEvents\""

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
		may_go_on_with(&rest, ',');
		if (may_go_on_with(&rest, ']'))
			return in->ended && !rest.len;
		return !lacks_phases(in, rest) && may_go_on_with(&rest, '{') &&
		       (may_go_on_with(&rest, '"') || may_go_on_with(&rest, '}'));
	}
	for (size_t i = 0; i < PROF_COUNT_OF(telling_keys); i++)
		if (prof_json_find(window, telling_keys[i], NULL))
			return true;
	/* A member before the events may be malformed. */
	if (prof_text_starts(rest, "{") && prof_text_holds(window, EVENTS_KEY))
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
	struct prof_sink *sink;
	struct prof_chrome_trace trace;
	struct prof_buf key, attrs, scratch;
	bool has_events, is_cut, is_left_open;
	uint64_t huge_members, malformed_members;
	struct prof_error first_fault; /* of the members */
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
	return ending;
}

static int read_other_member(struct decoder *decoder, struct prof_text key, struct prof_error *err)
{
	decoder->key.len = decoder->attrs.len = 0;
	prof_buf_put_text(&decoder->key, key);
	int is_done = prof_text_is(key, PROF_CHROME_SYSTRACE_KEY)
			      ? prof_chrome_read_systrace(&decoder->trace, &decoder->json, err)
			      : 0;
	if (is_done)
		return PROF_MIN(is_done, 0);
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
	is_done = prof_chrome_read_input_member(decoder->sink, key, value, err);
	if (is_done)
		return PROF_MIN(is_done, 0);
	if (prof_text_is(key, PROF_CHROME_SAMPLES))
		prof_buf_put_text(&decoder->trace.samples, value);
	if (prof_text_is(key, "stackFrames"))
		prof_buf_put_text(&decoder->trace.stack_frames, value);
	if (decoder->trace.timeline.sink->wants & PROF_WANT_NO_VERBATIM &&
	    prof_chrome_is_verbatim_member(key))
		return 0;
	prof_chrome_add_member(&decoder->attrs, key, value, false, &decoder->scratch);
	const char *name = prof_chrome_meta_of_member(&decoder->attrs);
	struct prof_interval meta = {
		.kind = PROF_INTERVAL_META,
		.flags = PROF_INTERVAL_UNTIMED,
		.frame = prof_frame_named(prof_text_of(name)),
		.attrs = prof_buf_text(&decoder->attrs),
	};
	return prof_timeline_add(&decoder->trace.timeline, &meta, err);
}

/* Returns 0 after the object or where it is cut, or -1. */
static int read_members(struct decoder *decoder, struct prof_error *err)
{
	struct prof_text key;
	int more;
	while ((more = prof_json_member(&decoder->json, &key, err)) > 0) {
		more = prof_text_is(key, "traceEvents") ? read_events(decoder, err)
							: read_other_member(decoder, key, err);
		decoder->is_cut = more >= PROF_CHROME_LEFT_OPEN;
		if (more < 0 || decoder->is_cut)
			break;
	}
	return PROF_MIN(more, 0);
}

/* After a malformed member, such as a command line with bare quotes, goes on to the events: 1, or 0
 * if they have been read and this was the end of the input. */
static int skip_members(struct decoder *decoder, struct prof_error *err)
{
	decoder->first_fault = decoder->malformed_members++ ? decoder->first_fault : *err;
	*err = (struct prof_error){ 0 };
	int found = prof_json_resume_at(&decoder->json, EVENTS_KEY, err);
	if (found > 0 && decoder->has_events)
		return prof_json_fail(&decoder->json, err, PROF_JSON_SECOND_DOCUMENT);
	if (found != 0 || decoder->has_events)
		return found;
	*err = decoder->first_fault;
	return -1;
}

static int read_object(struct decoder *decoder, struct prof_error *err)
{
	if (prof_json_object(&decoder->json, err) < 0)
		return -1;
	while (read_members(decoder, err) < 0) {
		int more = decoder->json.was_malformed ? skip_members(decoder, err) : -1;
		if (more <= 0)
			return more;
	}
	if (decoder->is_cut)
		return 0;
	if (!decoder->has_events && !decoder->trace.systrace.events)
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
	decoder->is_left_open = ending == PROF_CHROME_LEFT_OPEN;
	if (ending < 0 || ending >= PROF_CHROME_LEFT_OPEN)
		return ending < 0 ? -1 : 0;
	return prof_json_end(&decoder->json, err);
}

static int put_warnings(const struct decoder *decoder, struct prof_error *err)
{
	struct prof_sink *sink = decoder->trace.timeline.sink;
	const struct prof_input *in = decoder->in;
	const struct prof_chrome_tally *tally = &decoder->trace.tally;
	/* An array may be left open, but a writer that finished has closed its spans. */
	bool is_cut = decoder->is_cut || in->was_cut ||
		      (decoder->is_left_open && decoder->trace.timeline.unclosed);
	if (decoder->is_left_open && !is_cut &&
	    prof_put_meta(sink, "unended", NULL, PROF_TEXT(PROF_CHROME_UNENDED), err) < 0)
		return -1;
	if (prof_put_warning(sink, in->name, "truncated", is_cut, err,
			     "cut off at byte %" PRIu64 "; every complete event was read",
			     in->end_offset) < 0 ||
	    prof_put_warning(sink, in->name, "lost", tally->malformed, err,
			     "byte %" PRIu64 ": %s; %" PRIu64 " of %" PRIu64 " events skipped",
			     tally->first_fault.position, tally->first_fault.cause,
			     tally->malformed, tally->malformed + tally->events) < 0 ||
	    prof_put_warning(sink, in->name, "lost", decoder->malformed_members, err,
			     "byte %" PRIu64 ": %s; members beside traceEvents were skipped",
			     decoder->first_fault.position, decoder->first_fault.cause) < 0)
		return -1;
	return prof_put_warning(
		sink, in->name, "lost", decoder->huge_members, err,
		"a member beside traceEvents is longer than %zu MiB and was skipped",
		PROF_JSON_MAX_VALUE >> 20);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct decoder decoder = { .in = in, .sink = sink };
	in->allow_cut = true;
	struct prof_chrome_links links;
	prof_chrome_trace_init(&decoder.trace, in->name,
			       prof_chrome_links_init(&links, sink, request->file_order));
	decoder.trace.flow_events = &links.events;
	decoder.trace.timeline.is_live = request->file_order;
	decoder.trace.timeline.end = request->end;
	decoder.trace.pairs_async = request->async;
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
	decoder.trace.is_whole = !decoder.is_cut && !decoder.is_left_open && !in->was_cut;
	const struct prof_chrome_tally *tally = &decoder.trace.tally;
	if (result == 0 && tally->malformed && !tally->events) {
		*err = tally->first_fault;
		result = -1;
	}
	if (result == 0 &&
	    (prof_chrome_trace_replay(&decoder.trace, err) < 0 || put_warnings(&decoder, err) < 0))
		result = prof_error_at(err, PROF_PLACE_NONE, 0);
	prof_chrome_trace_free(&decoder.trace);
	prof_chrome_links_free(&links);
	return result;
}

const struct prof_format prof_chrome_format = {
	.name = "chrome",
	.probe = probe,
	.decode = decode,
	.emit = prof_chrome_emitter_new,
	.options = "file-order async",
	.live = true,
	.file_names = "*.json",
	.what = "JSON",
	.extension = "json",
};
