/* The V8 CPU profiles inside a trace: a Profile event followed by ProfileChunk events with its id,
 * or, from older versions, one CpuProfile event. The trace is worth reading without them, so what
 * is wrong with one is a warning. */
#include "format/chrome/cpu-profile.h"

#include "record/meta.h"

struct profile {
	struct prof_v8_tree tree;
	struct prof_v8_samples samples;
	struct prof_num time; /* of the last sample */
};

struct profiles {
	struct prof_chrome_trace *trace;
	struct prof_map by_id; /* to an index + 1 */
	struct profile **all;  /* NULL once ended */
	size_t count, capacity;
	uint64_t lost_events, lost_samples;
};

void prof_chrome_init_samples(struct prof_v8_samples *samples, struct prof_v8_tree *tree,
			      const struct prof_chrome_trace *trace,
			      const struct prof_thread *thread)
{
	samples->tree = tree;
	samples->sink = trace->timeline.sink;
	samples->duration = prof_metric(PROF_TEXT("cpu"), PROF_TEXT("ns"));
	samples->count = prof_metric_samples();
	samples->thread = prof_timeline_named(&trace->timeline, thread);
	samples->attrs = PROF_TEXT(PROF_CHROME_EMBEDDED);
}

int prof_chrome_add_sample(struct prof_v8_samples *samples, struct prof_v8_sample sample,
			   uint64_t *lost, struct prof_error *err)
{
	struct prof_error ignored;
	struct prof_record rec;
	struct prof_v8_node *leaf = prof_v8_tree_find(samples->tree, sample.node);
	if (leaf && prof_v8_tree_stack(samples->tree, leaf, 0, &rec, &ignored) == 0)
		return prof_v8_samples_add(samples, sample, err);
	/* Its time must not go to the sample before it. */
	++*lost;
	return prof_v8_samples_end(samples, &sample.time, err);
}

/* Opens a member's value, or else empty text. */
static bool open_member(struct prof_json *json, struct prof_text object, const char *key)
{
	struct prof_text value = { 0 };
	bool found = prof_json_find(object, key, &value);
	prof_json_open_text(json, value, 0);
	return found;
}

static bool read_time(struct prof_text object, const char *key, struct prof_num *time)
{
	struct prof_json json;
	struct prof_error ignored;
	return open_member(&json, object, key) &&
	       prof_json_num(&json, PROF_CHROME_TIME_SHIFT, time, &ignored) == 0;
}

static void free_profile(struct profile **profile)
{
	if (*profile)
		prof_v8_tree_free(&(*profile)->tree);
	free(*profile);
	*profile = NULL;
}

static int end_profile(struct profile **profile, const struct prof_num *end, struct prof_error *err)
{
	int result = *profile ? prof_v8_samples_end(&(*profile)->samples, end, err) : 0;
	free_profile(profile);
	return result;
}

/* Where the profile with this id is kept; NULL if memory ran out. */
static struct profile **place_of(struct profiles *profiles, uint64_t id)
{
	uint64_t number = prof_map_get(&profiles->by_id, id);
	if (!number) {
		number = profiles->count + 1;
		if (!PROF_GROW(profiles->all, profiles->capacity, number) ||
		    !prof_map_put(&profiles->by_id, id, number))
			return NULL;
		profiles->count++;
	}
	return &profiles->all[number - 1];
}

static int start_profile(struct prof_chrome_trace *trace, struct profile **place,
			 const struct prof_thread *thread, struct prof_num time,
			 struct prof_error *err)
{
	if (end_profile(place, NULL, err) < 0)
		return -1;
	struct profile *profile = *place = prof_alloc(1, sizeof *profile);
	if (!profile)
		return prof_fail_memory(err);
	profile->time = time;
	prof_chrome_init_samples(&profile->samples, &profile->tree, trace, thread);
	return 0;
}

/* Reads the parallel arrays of a chunk. The deltas and lines stand in `timing`. */
static int read_samples(struct profiles *profiles, struct profile *profile,
			struct prof_text content, struct prof_text timing, struct prof_error *err)
{
	struct prof_error ignored;
	struct prof_json nodes, deltas, lines;
	if (!open_member(&nodes, content, "samples"))
		return 0;
	open_member(&deltas, timing, "timeDeltas");
	bool has_lines =
		open_member(&lines, timing, "lines") && prof_json_array(&lines, &ignored) == 0;
	int more = prof_json_array(&nodes, &ignored) < 0 ? -1 : 1;
	bool has_deltas = prof_json_array(&deltas, &ignored) == 0;
	while (more > 0 && (more = prof_json_element(&nodes, &ignored)) > 0) {
		struct prof_v8_sample sample = { .weight = 1 };
		struct prof_num delta;
		int64_t line = 0;
		if (prof_json_int(&nodes, &sample.node, &ignored) < 0 || !has_deltas ||
		    prof_json_element(&deltas, &ignored) <= 0 ||
		    prof_json_num(&deltas, PROF_CHROME_TIME_SHIFT, &delta, &ignored) < 0 ||
		    !prof_num_add(&profile->time, delta))
			break;
		has_lines = has_lines && prof_json_element(&lines, &ignored) > 0 &&
			    prof_json_int(&lines, &line, &ignored) == 0;
		sample.time = profile->time;
		sample.line = line > 0 && line <= INT32_MAX ? (int32_t)line : 0;
		if (prof_chrome_add_sample(&profile->samples, sample, &profiles->lost_samples,
					   err) < 0)
			return -1;
	}
	profiles->lost_events += more != 0;
	return 0;
}

static void read_nodes(struct profiles *profiles, struct profile *profile, struct prof_text content)
{
	struct prof_json json;
	struct prof_error ignored;
	if (open_member(&json, content, "nodes"))
		profiles->lost_events +=
			prof_v8_tree_read_nodes(&profile->tree, &json, &ignored) < 0;
	prof_json_close(&json);
}

static int read_event(void *context, const struct prof_interval *event, struct prof_error *err)
{
	struct profiles *profiles = context;
	struct prof_text data = { 0 }, content = { 0 };
	prof_json_find(event->attrs, "data", &data);
	bool has_content = prof_json_find(data, "cpuProfile", &content);
	struct prof_text timing =
		prof_text_is(event->frame->name->text, "CpuProfile") ? content : data;
	struct profile **place = place_of(profiles, event->group);
	if (!place)
		return prof_fail_memory(err);
	struct prof_num time;
	if (read_time(timing, "startTime", &time) &&
	    start_profile(profiles->trace, place, event->thread, time, err) < 0)
		return -1;
	if (!*place) {
		profiles->lost_events += has_content;
		return 0;
	}
	read_nodes(profiles, *place, content);
	if (read_samples(profiles, *place, content, timing, err) < 0)
		return -1;
	return read_time(timing, "endTime", &time) ? end_profile(place, &time, err) : 0;
}

int prof_chrome_put_profiles(struct prof_chrome_trace *trace, struct prof_error *err)
{
	struct profiles profiles = { .trace = trace };
	int result = prof_timeline_read_asides(&trace->timeline, read_event, &profiles, err);
	for (size_t i = 0; i < profiles.count; i++) {
		if (result == 0)
			result = end_profile(&profiles.all[i], NULL, err);
		free_profile(&profiles.all[i]);
	}
	free(profiles.all);
	prof_map_free(&profiles.by_id);
	if (result < 0 ||
	    prof_put_warning(trace->timeline.sink, trace->file, "lost", profiles.lost_events, err,
			     "a part of a CPU profile is malformed or lacks its start") < 0)
		return -1;
	return prof_put_warning(trace->timeline.sink, trace->file, "lost", profiles.lost_samples,
				err, "a sample of a CPU profile has no known stack");
}
