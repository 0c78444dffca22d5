/* The metrics of a perf event, and lost events, alike for perf.data and for `perf script` text. */
#ifndef PROF_FORMAT_PERF_EVENT_H
#define PROF_FORMAT_PERF_EVENT_H
#include "format/dialect.h"

/* What `perf record --off-cpu` calls the time that threads spent waiting. */
#define PROF_PERF_OFF_CPU "offcpu-time"
#define PROF_PERF_MOST_VALUES 5

/* The values of an event's samples: first those that hold the period, then those that count 1. */
struct prof_perf_values {
	struct prof_value list[PROF_PERF_MOST_VALUES];
	uint32_t count, period_count;
};

/* A hybrid processor has an event for each kind of core, such as cpu_atom/cycles/P. This is the
 * name that they have in common, cycles:P. Any other event has its own. */
const struct prof_name *prof_perf_event_on_any_core(const struct prof_name *event);
/* True if the name shows that its periods are nanoseconds. */
bool prof_perf_event_is_time(struct prof_text event);
/* The period of a clock that was asked for this many samples a second. */
static inline uint64_t prof_perf_clock_period(uint64_t frequency)
{
	return frequency ? 1000000000 / frequency : 0;
}

/* The main event's samples count in `samples`, and another's in `samples/EVENT`. */
struct prof_perf_values prof_perf_values_of(const struct prof_name *event,
					    const struct prof_name *on_any_core, bool is_time,
					    bool is_main);

static inline void prof_perf_values_set(struct prof_perf_values *values, int64_t period)
{
	for (uint32_t i = 0; i < values->period_count; i++)
		values->list[i].amount.whole = period;
}

/* Warns that perf lost so many events, unless that is 0. */
int prof_perf_put_lost(struct prof_sink *sink, const char *file, uint64_t count,
		       struct prof_error *err);
extern const struct prof_dialect prof_perf_dialect;
#endif
