#include "filter/select/orphans.h"

static int add_growth(struct prof_orphans *orphans, struct prof_value from, struct prof_num to,
		      size_t guess, struct prof_error *err)
{
	struct prof_num *sum = prof_amounts_of(&orphans->cost, from.metric, guess);
	if (!sum)
		return prof_fail_memory(err);
	if (!prof_num_subtract(&to, from.amount) || !prof_num_add(sum, to))
		return prof_fail_overflow(err);
	return 0;
}

static const struct prof_value *reading_of(const struct prof_record *rec,
					   const struct prof_metric *metric, uint32_t guess)
{
	for (uint32_t i = 0; i < rec->value_count; i++) {
		const struct prof_value *value = &rec->values[(guess + i) % rec->value_count];
		if (value->metric == metric)
			return value;
	}
	return NULL;
}

void prof_orphans_follow(struct prof_orphans *orphans, const struct prof_record *rec)
{
	if (rec->has_time && (!orphans->has_time || prof_num_less(orphans->when, rec->time)))
		orphans->when = rec->time;
	orphans->has_time |= rec->has_time;
}

int prof_orphans_add(struct prof_orphans *orphans, const struct prof_record *from,
		     const struct prof_record *to, struct prof_error *err)
{
	if (!orphans->time)
		orphans->time = prof_metric_time();
	orphans->input = from->input;
	if (!orphans->cost.count)
		prof_orphans_follow(orphans, from);
	if (add_growth(orphans, (struct prof_value){ orphans->time, from->time }, to->time, 0, err))
		return -1;
	for (uint32_t i = 0; i < from->value_count; i++) {
		const struct prof_value *later = reading_of(to, from->values[i].metric, i);
		if (later && add_growth(orphans, from->values[i], later->amount, i + 1, err))
			return -1;
	}
	return 0;
}

int prof_orphans_flush(struct prof_orphans *orphans, const struct prof_thread *thread,
		       struct prof_sink *sink, struct prof_error *err)
{
	bool any = false;
	for (size_t i = 0; i < orphans->cost.count; i++)
		any |= !prof_num_is_zero(orphans->cost.values[i].amount);
	uint32_t count = (uint32_t)orphans->cost.count;
	orphans->cost.count = 0;
	orphans->has_time = false;
	if (!any)
		return 0;
	const struct prof_record sample = { .kind = PROF_SAMPLE,
					    .has_time = true,
					    .time = orphans->when,
					    .thread = thread,
					    .input = orphans->input,
					    .values = orphans->cost.values,
					    .value_count = count };
	return prof_sink_put(sink, &sample, err);
}

void prof_orphans_free(struct prof_orphans *orphans)
{
	free(orphans->cost.values);
}
