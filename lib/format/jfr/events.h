/* Which events are cost, and what they weigh. */
#ifndef PROF_FORMAT_JFR_EVENTS_H
#define PROF_FORMAT_JFR_EVENTS_H
#include "format/jfr/chunk.h"
#include "record/metric.h"

/* The earlier, the fitter to be the default. */
enum prof_jfr_metric {
	JFR_CPU,
	JFR_SAMPLES,
	JFR_WALL,
	JFR_LEAST_OF_TIME = JFR_WALL,
	JFR_ALLOC_SPACE,
	JFR_DELAY,
	JFR_NATIVE_SAMPLES,
	JFR_PARK,
	JFR_NATIVE_ALLOC_SPACE,
	JFR_LIVE_SAMPLES,
	JFR_WALL_SAMPLES,
	JFR_CONTENTIONS,
	JFR_METRICS,
};

extern const char *const prof_jfr_metric_columns[JFR_METRICS];

/* async-profiler's. Zeroed is unknown. */
struct prof_jfr_settings {
	const struct prof_name *event;
	int64_t interval, wall_interval;
	bool has_wall;
};

struct prof_jfr_weights {
	uint32_t count;
	enum prof_jfr_metric metrics[3];
	prof_wide amounts[3];
};

/* The first metric of this type's events, or JFR_METRICS if they are no cost. */
enum prof_jfr_metric prof_jfr_metric_of(const struct prof_jfr_chunk *chunk,
					const struct prof_jfr_type *type);
void prof_jfr_note_setting(struct prof_jfr_settings *settings, struct prof_jfr_chunk *chunk,
			   const struct prof_jfr_object *setting);
/* `state` is that of its thread, or NULL. */
struct prof_jfr_weights prof_jfr_weigh(const struct prof_jfr_chunk *chunk,
				       const struct prof_jfr_settings *settings,
				       enum prof_jfr_metric metric,
				       const struct prof_jfr_object *event,
				       const struct prof_name *state);
/* In nanoseconds from the Unix epoch. */
prof_wide prof_jfr_time(const struct prof_jfr_chunk *chunk, const struct prof_jfr_object *event);
#endif
