/* Samples and their times are two arrays, one after the other, so both wait on tapes. */
#include <inttypes.h>

#include "base/json-fields.h"
#include "base/tape.h"
#include "format/cpuprofile/cpuprofile.h"
#include "format/v8/samples.h"
#include "record/meta.h"

#define MICROSECONDS 3 /* as a shift to nanoseconds */

struct reader {
	struct prof_json json;
	struct prof_v8_tree tree;
	struct prof_v8_samples samples;
	bool is_wrapped, is_nested, times_are_deltas;
	struct prof_num start, end;
	struct prof_store store;
	struct prof_tape ids, times;
	uint64_t id_count, time_count;
	struct prof_num first_time, last_times[2];
	uint64_t ids_offset, times_offset; /* in the input */
};

static bool is_profile(struct prof_text text)
{
	struct prof_text first;
	/* A sampled heap profile has a head too, with a callFrame in it. */
	if (prof_json_find(text, "head", &first))
		return !prof_json_find(first, "callFrame", NULL) &&
		       (prof_json_find(first, "functionName", NULL) ||
			prof_json_find(first, "children", NULL));
	if (prof_json_find_array(text, "nodes", &first))
		return prof_json_find(first, "callFrame", NULL) ||
		       prof_json_find(text, "startTime", NULL);
	return prof_json_find(text, "timeDeltas", NULL) ||
	       (prof_json_find_array(text, "samples", &first) && first.len &&
		first.data[0] >= '0' && first.data[0] <= '9');
}

static bool probe(const struct prof_input *in)
{
	struct prof_text text = prof_input_window(in), inner;
	return !prof_json_find(text, "traceEvents", NULL) &&
	       (is_profile(text) || (prof_json_find(text, "profile", &inner) && is_profile(inner)));
}

static int read_id(void *context, struct prof_error *err)
{
	struct reader *r = context;
	int64_t id;
	r->id_count++;
	return prof_json_int(&r->json, &id, err) < 0
		       ? -1
		       : prof_tape_write(&r->store, &r->ids, &id, sizeof id, err);
}

static int read_time(void *context, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_num time;
	if (prof_json_num(&r->json, MICROSECONDS, &time, err) < 0)
		return -1;
	if (!r->time_count++)
		r->first_time = time;
	r->last_times[0] = r->last_times[1];
	r->last_times[1] = time;
	return prof_tape_write(&r->store, &r->times, &time, sizeof time, err);
}

static int read_bound(struct prof_json *json, struct prof_num *time, struct prof_error *err)
{
	return prof_json_peek(json, err) == PROF_JSON_NULL
		       ? prof_json_skip(json, err)
		       : prof_json_num(json, MICROSECONDS, time, err);
}

static int read_member(void *context, struct prof_text key, struct prof_error *err)
{
	struct reader *r = context;
	struct prof_json *json = &r->json;
	if (prof_text_is(key, "nodes"))
		return prof_v8_tree_read_nodes(&r->tree, json, err);
	if (prof_text_is(key, "head")) {
		r->is_nested = true;
		return prof_v8_tree_read_head(&r->tree, json, err);
	}
	if (prof_text_is(key, "startTime"))
		return read_bound(json, &r->start, err);
	if (prof_text_is(key, "endTime"))
		return read_bound(json, &r->end, err);
	if (prof_text_is(key, "samples")) {
		r->ids_offset = prof_json_offset(json);
		return prof_json_each_element(json, read_id, r, err);
	}
	if (!r->time_count &&
	    (prof_text_is(key, "timeDeltas") || prof_text_is(key, "timestamps"))) {
		r->times_are_deltas = prof_text_is(key, "timeDeltas");
		r->times_offset = prof_json_offset(json);
		return prof_json_each_element(json, read_time, r, err);
	}
	/* The inspector's answer to Profiler.stop, saved as it came. */
	if (!r->is_wrapped && prof_text_is(key, "profile") &&
	    prof_json_peek(json, err) == PROF_JSON_OBJECT) {
		r->is_wrapped = true;
		return prof_json_each_member(json, read_member, r, err);
	}
	return prof_json_skip(json, err);
}

static int next_time(struct reader *r, struct prof_num *time, struct prof_error *err)
{
	struct prof_num stored;
	if (prof_tape_read(&r->store, &r->times, &stored, sizeof stored, err) < 0)
		return -1;
	if (!r->times_are_deltas)
		*time = stored;
	else if (!prof_num_add(time, stored))
		return prof_fail_overflow(err);
	return 0;
}

/* Of one timestamp too many. DevTools adds one at the end, a mean interval after the last sample;
 * other writers begin with the start time. */
static bool extra_time_is_first(const struct reader *r)
{
	prof_wide before_last = prof_num_to_wide(r->last_times[0]);
	prof_wide mean =
		(before_last - prof_num_to_wide(r->first_time)) / PROF_MAX(r->id_count - 1, 1);
	prof_wide miss = prof_num_to_wide(r->last_times[1]) - before_last - mean;
	return !r->times_are_deltas && miss / PROF_BILLION / 1000 != 0; /* a microsecond or more */
}

static int put_timed(struct reader *r, struct prof_error *err)
{
	bool has_extra = r->time_count == r->id_count + 1;
	if (r->time_count != r->id_count && !has_extra)
		return prof_fail_byte(err, r->times_offset,
				      "%" PRIu64 " times for %" PRIu64 " samples", r->time_count,
				      r->id_count);
	struct prof_v8_sample sample = { .time = r->start, .weight = 1 };
	if (has_extra && extra_time_is_first(r)) {
		has_extra = false;
		if (next_time(r, &sample.time, err) < 0)
			return -1;
	}
	for (uint64_t i = 0; i < r->id_count; i++)
		if (prof_tape_read(&r->store, &r->ids, &sample.node, sizeof sample.node, err) < 0 ||
		    next_time(r, &sample.time, err) < 0 ||
		    prof_v8_samples_add(&r->samples, sample, err) < 0)
			return -1;
	if (has_extra && next_time(r, &sample.time, err) < 0)
		return -1;
	/* The nested layout's endTime is often cut to whole seconds. */
	return prof_v8_samples_end(&r->samples, has_extra || r->is_nested ? &sample.time : &r->end,
				   err);
}

/* Shares a duration evenly among samples that have no times, in whole nanoseconds. */
struct sharing {
	int64_t duration, count, count_given, duration_given;
};

static int put_untimed(struct reader *r, struct sharing *sharing, struct prof_v8_node *node,
		       int32_t line, int64_t count, struct prof_error *err)
{
	sharing->count_given += count;
	int64_t until =
		(int64_t)((prof_wide)sharing->duration * sharing->count_given / sharing->count);
	struct prof_value values[] = {
		{ r->samples.duration, prof_num_of(until - sharing->duration_given) },
		{ r->samples.count, prof_num_of(count) },
	};
	sharing->duration_given = until;
	bool has_duration = sharing->duration > 0;
	struct prof_record rec = { .kind = PROF_SAMPLE,
				   .values = values + !has_duration,
				   .value_count = 1 + has_duration };
	if (prof_v8_tree_stack(&r->tree, node, line, &rec, err) < 0)
		return -1;
	return prof_sink_put(r->samples.sink, &rec, err);
}

static int put_listed(struct reader *r, int64_t duration, struct prof_error *err)
{
	struct sharing sharing = { .duration = duration, .count = (int64_t)r->id_count };
	for (uint64_t i = 0; i < r->id_count; i++) {
		int64_t id;
		if (prof_tape_read(&r->store, &r->ids, &id, sizeof id, err) < 0)
			return -1;
		struct prof_v8_node *node = prof_v8_tree_find(&r->tree, id);
		if (!node)
			return prof_fail(err, "a sample names the unknown node %" PRId64, id);
		if (put_untimed(r, &sharing, node, prof_v8_tree_next_line(&r->tree, node), 1, err) <
		    0)
			return -1;
	}
	return 0;
}

/* A sample for each line. Hits that are on none stay where the function starts. */
static int put_node_hits(struct reader *r, struct sharing *sharing, struct prof_v8_node *node,
			 struct prof_error *err)
{
	int64_t given = 0;
	for (uint32_t i = 0; i < node->line_count && given < node->hits; i++) {
		const struct prof_v8_line *line = &r->tree.lines[node->first_line + i];
		int64_t until = PROF_MIN((int64_t)line->ticks_until, node->hits);
		if (put_untimed(r, sharing, node, line->line, until - given, err) < 0)
			return -1;
		given = until;
	}
	return given < node->hits ? put_untimed(r, sharing, node, 0, node->hits - given, err) : 0;
}

static int put_hits(struct reader *r, int64_t duration, struct prof_error *err)
{
	struct sharing sharing = { .duration = duration };
	struct prof_v8_node *nodes = r->tree.nodes;
	for (uint32_t i = 0; i < r->tree.count; i++)
		if (nodes[i].hits > 0 &&
		    __builtin_add_overflow(sharing.count, nodes[i].hits, &sharing.count))
			return prof_fail_overflow(err);
	for (uint32_t i = 0; i < r->tree.count; i++)
		if (put_node_hits(r, &sharing, &nodes[i], err) < 0)
			return -1;
	return 0;
}

/* 0 if it is not known. The nested layout gives its start and end in seconds. */
static int64_t duration_of(const struct reader *r)
{
	struct prof_num duration = r->end;
	if (!prof_num_subtract(&duration, r->start) || duration.whole < 0 ||
	    (r->is_nested && !prof_num_scale(&duration, 1000000, 1)))
		return 0;
	return prof_num_round(duration);
}

static int put_profile(struct reader *r, struct prof_error *err)
{
	bool is_timed = r->id_count && r->time_count;
	int64_t duration = duration_of(r);
	if (!r->tree.count && !r->id_count && prof_num_is_zero(r->start))
		return prof_fail_byte(err, 0, "no nodes: this is no V8 CPU profile");
	if (((is_timed || duration) &&
	     prof_put_meta_metric(r->samples.sink, r->samples.duration, err) < 0) ||
	    prof_put_meta_metric(r->samples.sink, r->samples.count, err) < 0)
		return -1;
	int result = is_timed	   ? put_timed(r, err)
		     : r->id_count ? put_listed(r, duration, err)
				   : put_hits(r, duration, err);
	return result < 0 ? prof_error_at(err, PROF_PLACE_BYTE, r->ids_offset) : 0;
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	(void)request;
	struct reader r = { .samples = { .tree = &r.tree,
					 .sink = sink,
					 .duration = prof_metric_time(),
					 .count = prof_metric_samples() } };
	prof_json_open(&r.json, in);
	int result = -1;
	if (prof_json_each_member(&r.json, read_member, &r, err) == 0 &&
	    prof_json_end(&r.json, err) == 0)
		result = put_profile(&r, err);
	prof_json_close(&r.json);
	prof_v8_tree_free(&r.tree);
	prof_tape_free(&r.ids);
	prof_tape_free(&r.times);
	prof_store_free(&r.store);
	return result;
}

const struct prof_format prof_cpuprofile_format = {
	.name = "cpuprofile",
	.probe = probe,
	.decode = decode,
	.file_names = "*.cpuprofile",
	.what = "a V8 CPU profile",
};
