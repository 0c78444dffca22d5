#include "format/jfr/events.h"

/* What async-profiler means by an interval of 0. */
#define CPU_INTERVAL 10000000
#define WALL_INTERVAL 50000000

const char *const prof_jfr_metric_columns[JFR_METRICS] = {
	[JFR_CPU] = "cpu:ns",
	[JFR_SAMPLES] = "samples:count",
	[JFR_WALL] = "wall:ns",
	[JFR_ALLOC_SPACE] = "alloc_space:bytes",
	[JFR_DELAY] = "delay:ns",
	[JFR_NATIVE_SAMPLES] = "native_samples:count",
	[JFR_PARK] = "park:ns",
	[JFR_NATIVE_ALLOC_SPACE] = "native_alloc_space:bytes",
	[JFR_LIVE_SAMPLES] = "live_samples:count",
	[JFR_WALL_SAMPLES] = "wall_samples:count",
	[JFR_CONTENTIONS] = "contentions:count",
};

static const struct {
	const char *type;
	enum prof_jfr_metric metric;
} costs[] = {
	{ "jdk.CPUTimeSample", JFR_CPU },
	{ "jdk.ExecutionSample", JFR_SAMPLES },
	{ "profiler.WallClockSample", JFR_WALL },
	{ "jdk.ObjectAllocationInNewTLAB", JFR_ALLOC_SPACE },
	{ "jdk.ObjectAllocationOutsideTLAB", JFR_ALLOC_SPACE },
	{ "jdk.ObjectAllocationSample", JFR_ALLOC_SPACE },
	{ "jdk.JavaMonitorEnter", JFR_DELAY },
	{ "profiler.NativeLock", JFR_DELAY },
	{ "jdk.NativeMethodSample", JFR_NATIVE_SAMPLES },
	{ "jdk.ThreadPark", JFR_PARK },
	{ "profiler.Malloc", JFR_NATIVE_ALLOC_SPACE },
	{ "profiler.LiveObject", JFR_LIVE_SAMPLES },
	{ "jdk.OldObjectSample", JFR_LIVE_SAMPLES },
};

static bool has_events(const struct prof_jfr_chunk *chunk, const char *name)
{
	for (size_t i = 0; i < chunk->types.count; i++)
		if (chunk->types.types[i].event_count &&
		    prof_text_is(chunk->types.types[i].name->text, name))
			return true;
	return false;
}

enum prof_jfr_metric prof_jfr_metric_of(const struct prof_jfr_chunk *chunk,
					const struct prof_jfr_type *type)
{
	/* Both measure the same bytes. */
	if (prof_text_is(type->name->text, "jdk.ObjectAllocationSample") &&
	    has_events(chunk, "jdk.ObjectAllocationInNewTLAB"))
		return JFR_METRICS;
	for (size_t i = 0; i < PROF_COUNT_OF(costs); i++)
		if (prof_text_is(type->name->text, costs[i].type))
			return costs[i].metric;
	return JFR_METRICS;
}

void prof_jfr_note_setting(struct prof_jfr_settings *settings, struct prof_jfr_chunk *chunk,
			   const struct prof_jfr_object *setting)
{
	struct prof_text name = prof_name_text(prof_jfr_name(chunk, setting, JFR_NAME));
	const struct prof_name *value = prof_jfr_name(chunk, setting, JFR_VALUE);
	if (prof_text_is(name, "version"))
		*settings = (struct prof_jfr_settings){ 0 };
	else if (prof_text_is(name, "event"))
		settings->event = value;
	else if (prof_text_is(name, "interval"))
		prof_parse_int(prof_name_text(value), &settings->interval);
	else if (prof_text_is(name, "wall"))
		settings->has_wall =
			prof_parse_int(prof_name_text(value), &settings->wall_interval);
}

static prof_wide nanoseconds_of(const struct prof_jfr_chunk *chunk, int64_t ticks)
{
	int64_t frequency = (int64_t)chunk->header.frequency;
	return frequency == PROF_BILLION ? ticks : (prof_wide)ticks * PROF_BILLION / frequency;
}

prof_wide prof_jfr_time(const struct prof_jfr_chunk *chunk, const struct prof_jfr_object *event)
{
	return chunk->header.start_nanoseconds +
	       nanoseconds_of(chunk, (int64_t)(prof_jfr_value(event, JFR_START) -
					       chunk->header.start_ticks));
}

static prof_wide duration_of(const struct prof_jfr_chunk *chunk,
			     const struct prof_jfr_object *event)
{
	const struct prof_jfr_field *field = event->type->by_role[JFR_DURATION];
	int64_t duration = (int64_t)prof_jfr_value(event, JFR_DURATION);
	return field && field->nanoseconds ? (prof_wide)duration * field->nanoseconds
					   : nanoseconds_of(chunk, duration);
}

static struct prof_jfr_weights wall_weights(const struct prof_jfr_settings *settings,
					    uint64_t samples)
{
	int64_t interval = settings->has_wall ? settings->wall_interval : settings->interval;
	samples = PROF_MIN(samples, INT64_MAX);
	return (struct prof_jfr_weights){
		2,
		{ JFR_WALL, JFR_WALL_SAMPLES, JFR_SAMPLES },
		{ (prof_wide)samples * (interval > 0 ? interval : WALL_INTERVAL), samples, 1 },
	};
}

/* Only the settings tell what async-profiler's execution samples measure. */
static struct prof_jfr_weights weigh_execution(const struct prof_jfr_settings *settings,
					       const struct prof_name *state)
{
	struct prof_text event = prof_name_text(settings->event);
	if (prof_text_is(event, "wall") ||
	    (settings->has_wall && state && !prof_text_is(state->text, "DEFAULT"))) {
		struct prof_jfr_weights weights = wall_weights(settings, 1);
		weights.count++;
		return weights;
	}
	bool is_cpu = prof_text_is(event, "cpu") || prof_text_is(event, "cpu-clock") ||
		      prof_text_is(event, "itimer") || prof_text_is(event, "ctimer");
	return (struct prof_jfr_weights){
		1 + is_cpu,
		{ JFR_SAMPLES, JFR_CPU },
		{ 1, settings->interval > 0 ? settings->interval : CPU_INTERVAL },
	};
}

struct prof_jfr_weights prof_jfr_weigh(const struct prof_jfr_chunk *chunk,
				       const struct prof_jfr_settings *settings,
				       enum prof_jfr_metric metric,
				       const struct prof_jfr_object *event,
				       const struct prof_name *state)
{
	struct prof_jfr_weights weights = { 1, { metric, JFR_CONTENTIONS }, { 1, 1 } };
	switch (metric) {
	case JFR_SAMPLES:
		return chunk->is_async_profiler ? weigh_execution(settings, state) : weights;
	case JFR_WALL:
		return wall_weights(settings, prof_jfr_value(event, JFR_WEIGHT));
	case JFR_ALLOC_SPACE:
	case JFR_NATIVE_ALLOC_SPACE:
		weights.amounts[0] = prof_jfr_value(
			event, event->type->by_role[JFR_WEIGHT] ? JFR_WEIGHT : JFR_SIZE);
		return weights;
	case JFR_CPU:
	case JFR_DELAY:
	case JFR_PARK:
		weights.count += metric == JFR_DELAY;
		weights.amounts[0] = duration_of(chunk, event);
		return weights;
	default:
		return weights;
	}
}
