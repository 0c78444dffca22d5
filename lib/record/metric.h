/* Metrics, interned as frames are. See base/unit.h for the spelling of units. */
#ifndef PROF_RECORD_METRIC_H
#define PROF_RECORD_METRIC_H
#include "record/frame.h"

struct prof_metric {
	const struct prof_name *name, *unit; /* never NULL; either may be empty */
	uint32_t id;
	struct prof_text column; /* "NAME:UNIT", escaped */
};

struct prof_value {
	const struct prof_metric *metric;
	struct prof_num amount;
};

const struct prof_metric *prof_metric(struct prof_text name, struct prof_text unit);
/* The inverse of `column`. */
const struct prof_metric *prof_metric_parse(struct prof_text column);
/* time:ns, the metric of spans, and samples:count. These look the metric up: keep the result. */
const struct prof_metric *prof_metric_time(void);
const struct prof_metric *prof_metric_samples(void);
/* In one of its unit; 0 if that is no time. */
int64_t prof_metric_nanoseconds(const struct prof_metric *metric);
/* True if a user's --metric means this one: NAME or NAME:UNIT. */
bool prof_metric_is(const struct prof_metric *metric, const char *wanted);
/* Converts *value to the unit of `to`, or fails if the two units measure different things. */
int prof_value_convert(struct prof_value *value, const struct prof_metric *to,
		       struct prof_error *err);
#endif
