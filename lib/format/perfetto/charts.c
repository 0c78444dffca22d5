/* Our emitter draws samples as slices, on tracks that say so. This makes samples of them again, so
 * that they are not added to the time of spans. Their events come in order. */
#include "format/perfetto/events.h"
#include "record/queue.h"

struct prof_perfetto_chart {
	const struct prof_thread *thread;
	const struct prof_metric *metric;
	int64_t nanoseconds; /* in one of its unit; 0 if that is no time */
	int64_t since;	     /* the stack has been as it is */
	const struct prof_frame **stack;
	struct prof_num *of_callees; /* if the metric is no time */
	uint32_t depth;
	size_t capacity, callee_capacity;
	struct prof_queue samples;
	struct prof_perfetto_chart *next;
};

struct prof_perfetto_chart *prof_perfetto_chart_new(struct prof_perfetto_chart **all,
						    struct prof_text description)
{
	struct prof_perfetto_chart *chart = prof_alloc(1, sizeof *chart);
	if (!chart)
		return NULL;
	chart->metric = prof_metric_parse(prof_text_cut(&description, '\t'));
	chart->thread = description.len ? prof_thread_parse(description) : NULL;
	chart->nanoseconds = prof_metric_nanoseconds(chart->metric);
	chart->next = *all;
	return *all = chart;
}

/* What the slice that ends has had apart from its callees. Its one annotation is its total. */
static bool take_own_amount(struct prof_perfetto_trace *trace, struct prof_perfetto_chart *chart,
			    struct prof_num *amount)
{
	const struct prof_perfetto_field *field = trace->fields;
	while (field < trace->fields_end && field->number != (IN_EVENT | EVENT_ANNOTATIONS))
		field++;
	if (field == trace->fields_end)
		return false;
	prof_perfetto_annotation(trace, prof_perfetto_bytes(field));
	struct prof_num *of_callees = &chart->of_callees[chart->depth - 1];
	return prof_num_parse(prof_buf_text(&trace->json), 0, amount) < PROF_PARSE_RANGE &&
	       (chart->depth == 1 || prof_num_add(of_callees - 1, *amount)) &&
	       prof_num_subtract(amount, *of_callees);
}

static int add_sample(struct prof_perfetto_trace *trace, struct prof_perfetto_chart *chart,
		      int64_t time, bool is_end, struct prof_error *err)
{
	struct prof_value value = { chart->metric, prof_num_of(0) };
	bool is_sound = true;
	if (chart->nanoseconds)
		is_sound = !__builtin_sub_overflow(time, chart->since, &value.amount.whole) &&
			   prof_num_scale(&value.amount, 1, chart->nanoseconds);
	else if (is_end)
		is_sound = take_own_amount(trace, chart, &value.amount);
	trace->flaws[FLAW_NO_NUMBER] += !is_sound;
	if (!is_sound || prof_num_is_zero(value.amount))
		return 0;
	const struct prof_record sample = { .has_time = true,
					    .time = prof_num_of(chart->since),
					    .thread = chart->thread,
					    .depth = chart->depth,
					    .stack = chart->stack,
					    .value_count = 1,
					    .values = &value };
	return prof_queue_add(&trace->store, &chart->samples, &sample, err);
}

int prof_perfetto_take_chart_event(struct prof_perfetto_trace *trace,
				   const struct prof_perfetto_event *event, struct prof_error *err)
{
	struct prof_perfetto_chart *chart = event->track->chart;
	bool is_end = trace->packet->type == TYPE_SLICE_END;
	int64_t time = prof_perfetto_trace_time(trace->time.clock, trace->time.value);
	if (chart->depth && add_sample(trace, chart, time, is_end, err) < 0)
		return -1;
	chart->since = time;
	chart->depth -= is_end && chart->depth;
	if (trace->packet->type != TYPE_SLICE_BEGIN)
		return 0;
	if (chart->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "slices nest deeper than the limit of %d", PROF_MAX_DEPTH);
	if (!PROF_GROW(chart->stack, chart->capacity, chart->depth + 1) ||
	    !PROF_GROW(chart->of_callees, chart->callee_capacity, chart->depth + 1))
		return prof_fail_memory(err);
	chart->of_callees[chart->depth] = prof_num_of(0);
	chart->stack[chart->depth++] = event->name ? &event->name->bare : trace->unnamed;
	return 0;
}

/* The oldest comes first, since its metric was the default. */
int prof_perfetto_put_charts(struct prof_perfetto_trace *trace, struct prof_error *err)
{
	struct prof_perfetto_chart *rest = trace->tracks.charts, **first = &trace->tracks.charts;
	for (*first = NULL; rest;) {
		struct prof_perfetto_chart *chart = rest;
		rest = chart->next;
		chart->next = *first;
		*first = chart;
	}
	for (struct prof_perfetto_chart *chart = *first; chart; chart = chart->next)
		if (prof_queue_drain(&trace->store, &chart->samples, trace->sink, err) < 0)
			return -1;
	return 0;
}

void prof_perfetto_charts_free(struct prof_perfetto_chart *all)
{
	for (struct prof_perfetto_chart *next; all; all = next) {
		next = all->next;
		prof_queue_free(&all->samples);
		free(all->stack);
		free(all->of_callees);
		free(all);
	}
}
