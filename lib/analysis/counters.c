#include "analysis/counters.h"

static struct prof_counter *counter_for(struct prof_counters *counters,
					const struct prof_metric *metric)
{
	size_t number = prof_map_get(&counters->by_metric, metric->id);
	if (!number) {
		number = counters->by_metric.count + 1;
		if (!PROF_GROW(counters->counters, counters->counter_capacity, number) ||
		    !prof_map_put(&counters->by_metric, metric->id, number))
			return NULL;
	}
	return &counters->counters[number - 1];
}

int prof_counters_open(struct prof_counters *counters, const struct prof_track *track,
		       struct prof_error *err)
{
	if (!PROF_GROW(counters->charged_at_enter, counters->enter_capacity, track->value_count))
		return prof_fail_memory(err);
	for (size_t i = track->spans[track->depth - 1].first_value; i < track->value_count; i++) {
		struct prof_counter *counter = counter_for(counters, track->values[i].metric);
		if (!counter)
			return prof_fail_memory(err);
		counter->reading = track->values[i].amount;
		counters->charged_at_enter[i] = counter->charged;
	}
	return 0;
}

int prof_counters_close(struct prof_counters *counters, const struct prof_track *track,
			const struct prof_record *leave, struct prof_value *selves,
			struct prof_num *totals, struct prof_error *err)
{
	for (uint32_t i = 0; i < leave->value_count; i++) {
		struct prof_counter *counter = counter_for(counters, leave->values[i].metric);
		if (!counter)
			return prof_fail_memory(err);
		counter->reading = leave->values[i].amount;
	}
	const struct prof_span *span = &track->spans[track->depth - 1];
	for (uint32_t i = 0; i < span->value_count; i++) {
		const struct prof_value *entered = &track->values[span->first_value + i];
		struct prof_counter *counter = counter_for(counters, entered->metric);
		if (!counter)
			return prof_fail_memory(err);
		struct prof_num inner = counter->charged, self = counter->reading;
		if (!prof_num_subtract(&inner, counters->charged_at_enter[span->first_value + i]) ||
		    !prof_num_subtract(&self, entered->amount) || !prof_num_subtract(&self, inner))
			return prof_fail_overflow(err);
		/* Rounded readings can give the children a little more than their parent. */
		if (self.whole < 0)
			self = prof_num_of(0);
		selves[i] = (struct prof_value){ entered->metric, self };
		totals[i] = inner;
		if (!prof_num_add(&totals[i], self) || !prof_num_add(&counter->charged, self))
			return prof_fail_overflow(err);
	}
	return 0;
}

void prof_counters_free(struct prof_counters *counters)
{
	free(counters->counters);
	free(counters->charged_at_enter);
	prof_map_free(&counters->by_metric);
}
