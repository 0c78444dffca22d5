/* The first sample sets the default metric, so each chunk's events are put metric by metric, and
 * those of lesser metrics wait a while for a chunk that measures time. */
#include <stdlib.h>

#include "analysis/cost.h"
#include "base/note.h"
#include "base/set.h"
#include "format/jfr/constants.h"
#include "format/jfr/events.h"
#include "format/jfr/jfr.h"
#include "record/attrs.h"
#include "record/meta.h"
#include "record/queue.h"

#define MAX_HELD PROF_BUFFER_SIZE(100000)

struct reader {
	struct prof_input *in;
	const struct prof_request *request;
	struct prof_sink *sink;
	const struct prof_metric *metrics[JFR_METRICS];
	bool is_declared[JFR_METRICS], has_default, has_samples;
	struct prof_store store;
	struct prof_queue held[JFR_METRICS];
	size_t held_count;

	struct prof_jfr_settings settings;
	const struct prof_name *pid;
	const struct prof_frame *truncated;
	uint64_t truncated_count, lost_bytes, lost_samples;
	struct prof_set unread;
	uint64_t *unread_counts;
	size_t unread_capacity;

	struct prof_jfr_chunk chunk;
	struct prof_jfr_constants constants;
	enum prof_jfr_metric *metric_of_type;
	size_t type_capacity;
	struct prof_buf attrs;
};

static bool probe(const struct prof_input *in)
{
	struct prof_text start = prof_input_window(in);
	return start.len > PROF_JFR_MAGIC.len && !start.data[PROF_JFR_MAGIC.len] &&
	       memcmp(start.data, PROF_JFR_MAGIC.data, PROF_JFR_MAGIC.len) == 0;
}

static int read_event(struct reader *r, struct prof_jfr_event at, struct prof_jfr_object *event,
		      struct prof_error *err)
{
	struct prof_jfr_cursor cursor = prof_jfr_at(&r->chunk, at.offset);
	prof_jfr_read(&r->chunk, &cursor, &r->chunk.types.types[at.type], event);
	return cursor.failed ? prof_fail_byte(err, prof_input_offset(r->in) + at.offset,
					      "an event is malformed")
			     : 0;
}

static int release_held(struct reader *r, struct prof_error *err)
{
	r->has_default = true;
	for (size_t i = 0; i < JFR_METRICS; i++)
		if (prof_queue_drain(&r->store, &r->held[i], r->sink, err) < 0)
			return -1;
	return 0;
}

static int put_or_hold(struct reader *r, enum prof_jfr_metric metric, const struct prof_record *rec,
		       struct prof_error *err)
{
	r->has_samples = true;
	if (r->has_default)
		return prof_sink_put(r->sink, rec, err);
	if (prof_queue_add(&r->store, &r->held[metric], rec, err) < 0)
		return -1;
	return metric <= JFR_LEAST_OF_TIME || ++r->held_count == MAX_HELD ? release_held(r, err)
									  : 0;
}

/* 1, or 0 if --event leaves it out. */
static int set_values(struct reader *r, const struct prof_jfr_weights *weights,
		      struct prof_value *values, struct prof_error *err)
{
	bool is_wanted = !r->request->event;
	for (uint32_t i = 0; i < weights->count; i++) {
		if (weights->amounts[i] != (int64_t)weights->amounts[i])
			return prof_fail(err, "an event's weight does not fit in 64 bits");
		values[i] = (struct prof_value){ r->metrics[weights->metrics[i]],
						 prof_num_of((int64_t)weights->amounts[i]) };
		is_wanted = is_wanted || prof_metric_is(values[i].metric, r->request->event);
	}
	for (uint32_t i = 0; is_wanted && i < weights->count; i++) {
		if (!r->is_declared[weights->metrics[i]] &&
		    prof_put_meta_metric(r->sink, values[i].metric, err) < 0)
			return -1;
		r->is_declared[weights->metrics[i]] = true;
	}
	return is_wanted;
}

static struct prof_text attrs_of(struct reader *r, const struct prof_jfr_object *event,
				 const struct prof_name *state)
{
	const struct prof_name *class_name = prof_jfr_label(&r->constants, event, JFR_CLASS);
	r->attrs.len = 0;
	if (state && !prof_text_is(state->text, "DEFAULT"))
		prof_attrs_add_text(&r->attrs, PROF_TEXT("state"), state->text);
	if (class_name)
		prof_attrs_add_text(&r->attrs, PROF_TEXT("class"), class_name->text);
	return prof_buf_text(&r->attrs);
}

static int put_event(struct reader *r, enum prof_jfr_metric metric,
		     const struct prof_jfr_object *event, struct prof_error *err)
{
	const struct prof_name *state = prof_jfr_label(&r->constants, event, JFR_STATE);
	struct prof_jfr_weights weights =
		prof_jfr_weigh(&r->chunk, &r->settings, metric, event, state);
	struct prof_value values[PROF_COUNT_OF(weights.metrics)];
	int is_wanted = set_values(r, &weights, values, err);
	if (is_wanted <= 0)
		return is_wanted;
	prof_wide time = prof_jfr_time(&r->chunk, event);
	if (time != (int64_t)time)
		return prof_fail(err, "an event's time does not fit in 64 bits");
	struct prof_record rec = { .kind = PROF_SAMPLE,
				   .has_time = true,
				   .time = prof_num_of((int64_t)time),
				   .thread = prof_jfr_thread(&r->constants, event),
				   .values = values,
				   .value_count = weights.count };
	if (r->sink->wants & PROF_WANT_ATTRS)
		rec.attrs = attrs_of(r, event, state);
	if (prof_request_covers(r->request, rec.time) &&
	    (r->chunk.is_async_profiler || prof_cost_counts(r->sink, values, rec.value_count)) &&
	    prof_jfr_stack(&r->constants, event, &rec, err) < 0)
		return -1;
	r->truncated_count += rec.depth && rec.stack[0] == r->truncated;
	return put_or_hold(r, metric, &rec, err);
}

static int put_events(struct reader *r, enum prof_jfr_metric metric, struct prof_error *err)
{
	for (size_t i = 0; i < r->chunk.event_count; i++) {
		struct prof_jfr_event at = r->chunk.events[i];
		struct prof_jfr_object event;
		if (r->metric_of_type[at.type] == metric &&
		    (read_event(r, at, &event, err) < 0 || put_event(r, metric, &event, err) < 0))
			return prof_error_at(err, PROF_PLACE_BYTE,
					     prof_input_offset(r->in) + at.offset);
	}
	return 0;
}

/* Of the events that are no cost, these few say something about those that are. */
static int note_circumstances(struct reader *r, struct prof_error *err)
{
	for (size_t i = 0; i < r->chunk.event_count; i++) {
		struct prof_jfr_event at = r->chunk.events[i];
		if (r->metric_of_type[at.type] != JFR_METRICS)
			continue;
		struct prof_text name = r->chunk.types.types[at.type].name->text;
		bool is_setting =
			r->chunk.is_async_profiler && prof_text_is(name, "jdk.ActiveSetting");
		bool is_process = prof_text_is(name, "jdk.JVMInformation");
		struct prof_jfr_object event;
		if (!is_setting && !is_process && !prof_text_is(name, "jdk.DataLoss") &&
		    !prof_text_is(name, "jdk.CPUTimeSamplesLost"))
			continue;
		if (read_event(r, at, &event, err) < 0)
			return -1;
		char digits[PROF_NUMBER_ROOM];
		if (is_setting)
			prof_jfr_note_setting(&r->settings, &r->chunk, &event);
		if (is_process && prof_jfr_value(&event, JFR_PID))
			r->pid = prof_name(prof_text_between(
				digits, prof_format_uint(digits, prof_jfr_value(&event, JFR_PID))));
		r->lost_bytes += prof_jfr_value(&event, JFR_SIZE);
		r->lost_samples += prof_jfr_value(&event, JFR_WEIGHT);
	}
	return 0;
}

static int put_chunk(struct reader *r, struct prof_error *err)
{
	if (prof_jfr_chunk_index(&r->chunk, err) < 0) {
		err->position += prof_input_offset(r->in);
		return -1;
	}
	bool has_metric[JFR_METRICS + 1] = { 0 };
	if (!PROF_GROW(r->metric_of_type, r->type_capacity, r->chunk.types.count))
		return prof_fail_memory(err);
	for (size_t i = 0; i < r->chunk.types.count; i++) {
		const struct prof_jfr_type *type = &r->chunk.types.types[i];
		if (!type->event_count)
			continue;
		has_metric[r->metric_of_type[i] = prof_jfr_metric_of(&r->chunk, type)] = true;
		if (r->metric_of_type[i] != JFR_METRICS)
			continue;
		uint32_t kind =
			prof_set_add(&r->unread, type->name->text.data, type->name->text.len);
		if (kind == PROF_SET_NONE ||
		    !PROF_GROW(r->unread_counts, r->unread_capacity, kind + 1))
			return prof_fail_memory(err);
		r->unread_counts[kind] += type->event_count;
	}
	if (note_circumstances(r, err) < 0)
		return -1;
	r->constants.pid = r->pid;
	for (enum prof_jfr_metric metric = 0; metric < JFR_METRICS; metric++)
		if (has_metric[metric] && put_events(r, metric, err) < 0)
			return -1;
	return 0;
}

/* Puts the chunk whose header is in the window there whole: 1, or 0 if the input ends first. */
static int load_chunk(struct reader *r, struct prof_error *err)
{
	struct prof_input *in = r->in;
	if (!probe(in))
		return prof_fail(err, "no chunk of a recording starts here");
	struct prof_jfr_header header = prof_jfr_header(in->at);
	if (header.major != 2)
		return prof_fail(
			err, "the format is of version %u; only 2, since JDK 11 and 8u262, is read",
			(unsigned)header.major);
	if (header.size < PROF_JFR_HEADER_SIZE || header.size > PROF_MAX_WHOLE_INPUT)
		return prof_fail(err,
				 "a chunk's size is not between %d bytes and the limit of %zu GiB",
				 PROF_JFR_HEADER_SIZE, PROF_MAX_WHOLE_INPUT >> 30);
	int is_whole = prof_input_fill(in, header.size, err);
	r->chunk = (struct prof_jfr_chunk){ .header = header, .bytes = { in->at, header.size } };
	return is_whole;
}

/* 1 if the recording is whole, or 0. */
static int put_chunks(struct reader *r, struct prof_error *err)
{
	int more = 0;
	bool is_unfinished = false;
	/* After a crash, events follow that the last header does not yet count. */
	while ((more = prof_input_fill(r->in, PROF_JFR_HEADER_SIZE, err)) > 0 &&
	       (!is_unfinished || probe(r->in)) && (more = load_chunk(r, err)) > 0) {
		r->constants =
			(struct prof_jfr_constants){ .chunk = &r->chunk, .wants = r->sink->wants };
		is_unfinished = r->chunk.header.is_unfinished;
		int result = is_unfinished && !r->chunk.header.metadata ? 0 : put_chunk(r, err);
		prof_jfr_constants_free(&r->constants);
		prof_jfr_chunk_free(&r->chunk);
		if (result < 0)
			return -1;
		r->in->at += r->chunk.bytes.len;
	}
	if (more < 0)
		return -1;
	if (!r->has_samples && (is_unfinished || r->in->at < r->in->end))
		return prof_fail(err,
				 "the recording is cut short, before any samples could be read");
	return !is_unfinished && r->in->at == r->in->end && !r->in->was_cut;
}

static int put_findings(struct reader *r, bool is_whole, struct prof_error *err)
{
	const char *file = r->in->name;
	if (!r->has_samples && r->request->event)
		return prof_fail_file(err, file, "no event has the metric %s", r->request->event);
	if (r->truncated_count)
		prof_note("%s: stacks that start with " PROF_TRUNCATED
			  " have lost their outer frames; "
			  "record with -XX:FlightRecorderOptions:stackdepth=2048",
			  file);
	for (uint32_t i = 0; i < r->unread.count; i++)
		if (prof_put_unread(r->sink, r->unread.keys[i].data, r->unread_counts[i], err) < 0)
			return -1;
	if (prof_put_warning(r->sink, file, "lost", r->lost_bytes > 0, err,
			     "the recorder dropped %ju bytes of events",
			     (uintmax_t)r->lost_bytes) < 0 ||
	    prof_put_warning_with(r->sink, file, "lost", r->lost_samples,
				  "the recorder lost a sample",
				  "of=samples;remedy=record with a lower throttle", err) < 0)
		return -1;
	return prof_put_warning(
		r->sink, file, "truncated", !is_whole, err,
		"byte %ju: the recording is cut short, and what follows is left out",
		(uintmax_t)prof_input_offset(r->in));
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct reader r = { .in = in,
			    .request = request,
			    .sink = sink,
			    .truncated = prof_frame_named(PROF_TEXT(PROF_TRUNCATED)) };
	for (size_t i = 0; i < JFR_METRICS; i++)
		r.metrics[i] = prof_metric_parse(prof_text_of(prof_jfr_metric_columns[i]));
	in->allow_cut = true;
	int is_whole = put_chunks(&r, err);
	int result =
		is_whole < 0 || release_held(&r, err) < 0 ? -1 : put_findings(&r, is_whole, err);
	for (size_t i = 0; i < JFR_METRICS; i++)
		prof_queue_free(&r.held[i]);
	prof_store_free(&r.store);
	prof_set_free(&r.unread);
	free(r.unread_counts);
	free(r.metric_of_type);
	prof_buf_free(&r.attrs);
	return result;
}

const struct prof_format prof_jfr_format = {
	.name = "jfr",
	.probe = probe,
	.decode = decode,
	.options = "event",
	.file_names = "*.jfr",
	.what = "a Java flight recording",
};
