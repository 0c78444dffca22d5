#include "format/v8/samples.h"

#include <inttypes.h>

static struct prof_v8_sample *pending(struct prof_v8_samples *samples, uint64_t number)
{
	return &samples->pending[number % PROF_V8_REORDER_WINDOW];
}

static int put_oldest(struct prof_v8_samples *samples, struct prof_num until,
		      struct prof_error *err)
{
	const struct prof_v8_sample *sample = pending(samples, samples->given++);
	struct prof_value values[] = { { samples->duration, until },
				       { samples->count, prof_num_of(sample->weight) } };
	if (!prof_num_subtract(&values[0].amount, sample->time))
		return prof_fail_overflow(err);
	struct prof_record rec = {
		.kind = PROF_SAMPLE,
		.has_time = true,
		.time = sample->time,
		.thread = samples->thread,
		.values = values,
		.value_count = PROF_COUNT_OF(values),
		.attrs = samples->attrs,
	};
	struct prof_v8_node *leaf = prof_v8_tree_find(samples->tree, sample->node);
	int32_t line = 0;
	if (samples->sink->wants & PROF_WANT_SITES)
		line = sample->line ? sample->line : prof_v8_tree_next_line(samples->tree, leaf);
	if (prof_v8_tree_stack(samples->tree, leaf, line, &rec, err) < 0)
		return -1;
	return prof_sink_put(samples->sink, &rec, err);
}

int prof_v8_samples_add(struct prof_v8_samples *samples, struct prof_v8_sample sample,
			struct prof_error *err)
{
	if (!prof_v8_tree_find(samples->tree, sample.node))
		return prof_fail(err, "a sample names the unknown node %" PRId64, sample.node);
	if (samples->taken - samples->given == PROF_V8_REORDER_WINDOW &&
	    put_oldest(samples, pending(samples, samples->given + 1)->time, err) < 0)
		return -1;

	/* The time before the oldest pending sample has been given out already. */
	struct prof_num earliest = pending(samples, samples->given)->time;
	if (samples->given && samples->given < samples->taken &&
	    prof_num_less(sample.time, earliest))
		sample.time = earliest;
	uint64_t place = samples->taken++;
	for (; place > samples->given; place--) {
		const struct prof_v8_sample *before = pending(samples, place - 1);
		if (!prof_num_less(sample.time, before->time))
			break;
		*pending(samples, place) = *before;
	}
	*pending(samples, place) = sample;
	return 0;
}

int prof_v8_samples_end(struct prof_v8_samples *samples, const struct prof_num *end,
			struct prof_error *err)
{
	while (samples->given < samples->taken) {
		bool is_last = samples->given + 1 == samples->taken;
		struct prof_num until = pending(samples, samples->given + !is_last)->time;
		if (is_last && end && prof_num_less(until, *end))
			until = *end;
		if (put_oldest(samples, until, err) < 0)
			return -1;
	}
	return 0;
}
