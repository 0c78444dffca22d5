/* The events that a recording samples. Zeroed is empty. */
#ifndef PROF_FORMAT_PERF_DATA_EVENTS_H
#define PROF_FORMAT_PERF_DATA_EVENTS_H
#include "base/map.h"
#include "format/perf-data/fields.h"
#include "format/perf-event.h"

struct prof_perf_event {
	struct perf_event_attr attr;
	const struct prof_name *name; /* as stored, or NULL */

	/* Known once it is prepared. */
	struct prof_perf_values values;
	uint64_t period; /* of samples that do not give theirs */
	bool is_off_cpu;
};

struct prof_perf_events {
	struct prof_perf_event *list;
	size_t count, capacity;
	size_t sampled;	       /* how many are not there just to track tasks */
	struct prof_map by_id; /* to a place in the list, from 1 */
	size_t compared;       /* how many of the list are summed up in the next two */
	const struct prof_name *first_name;
	bool has_other_names;
};

/* `attr` is a perf_event_attr of any version, and `ids` an array of 64-bit numbers. */
int prof_perf_events_add(struct prof_perf_events *events, struct prof_text attr,
			 struct prof_text ids, struct prof_error *err);
void prof_perf_events_free(struct prof_perf_events *events);

/* These give NULL for an id that no event has. */
struct prof_perf_event *prof_perf_event_with_id(const struct prof_perf_events *events, uint64_t id);
struct prof_perf_event *prof_perf_event_of(const struct prof_perf_events *events,
					   const struct prof_perf_record *record);
/* 0 if the record has none, or cannot be ordered by it. */
uint64_t prof_perf_time_of(const struct prof_perf_event *event,
			   const struct prof_perf_record *record);
/* Wait for its first sample, since in a pipe names arrive late. */
void prof_perf_event_prepare(struct prof_perf_events *events, struct prof_perf_event *event);
#endif
