#include "trace/chart.h"

#include "base/note.h"
#include "record/attrs.h"

/* The width of a sample that has no time as its value and no neighbour to go by. */
#define LONE_SAMPLE_NANOSECONDS 1000000
#define RECENT_GAPS 15

/* The times between the latest samples of one metric that followed each other on a thread. */
struct prof_gauge {
	struct prof_num gaps[RECENT_GAPS];
	uint64_t gap_count;
};

struct prof_chart {
	bool has_spans, has_sample, repeats;
	const struct prof_metric *metric;
	int64_t nanoseconds;		    /* in one of its unit; 0 if that is no time */
	const struct prof_thread *stand_in; /* for the thread, if the metric is a further one */
	const struct prof_thread *named_after;
	const struct prof_thread *thread; /* on which the stack is open */
	const struct prof_frame **stack;  /* bare */
	uint32_t depth;
	size_t capacity, amount_capacity;
	/* If the metric is no time: what each open span has had, but for its open callees. */
	struct prof_num *amounts;
	/* Of the last sample; they are equal unless its value is a time. */
	struct prof_num start, end;
};

/* `further` is NULL for the first metric. */
static struct prof_chart *chart_of(struct prof_charts *charts, const struct prof_thread *thread,
				   const struct prof_metric *further)
{
	uint64_t key =
		prof_map_pair(further ? further->id + 1 : 0, thread ? thread->identity->id + 1 : 0);
	uint64_t number = prof_map_get(&charts->by_thread, key);
	if (!number) {
		number = charts->count + 1;
		if (!PROF_GROW(charts->charts, charts->capacity, number) ||
		    !prof_map_put(&charts->by_thread, key, number))
			return NULL;
		charts->count++;
	}
	return &charts->charts[number - 1];
}

static void draw(const struct prof_charts *charts, const struct prof_chart *chart,
		 enum prof_kind kind, struct prof_num time, struct prof_text attrs, bool reopens)
{
	const struct prof_record edge = { .kind = kind,
					  .has_time = true,
					  .time = time,
					  .thread = chart->thread,
					  .depth = 1,
					  .stack = &chart->stack[chart->depth - 1],
					  .attrs = attrs };
	charts->pen.draw(charts->pen.context, &edge,
			 (reopens ? PROF_CHART_REOPENS : 0) |
				 (chart->repeats ? PROF_CHART_REPEATS : 0));
}

static struct prof_num saturating_sum(struct prof_num a, struct prof_num b)
{
	return prof_num_add(&a, b) ? a : prof_num_of(INT64_MAX);
}

/* Where widths cannot show the metric, each leave has its span's total. */
static void close_down_to(struct prof_charts *charts, struct prof_chart *chart, uint32_t depth,
			  struct prof_num time, const struct prof_name *next)
{
	struct prof_buf *attrs = &charts->attrs;
	for (; chart->depth > depth; chart->depth--) {
		uint32_t level = chart->depth - 1;
		attrs->len = 0;
		if (!chart->nanoseconds) {
			struct prof_num *amount = &chart->amounts[level];
			charts->text.len = 0;
			prof_buf_puts(&charts->text, "end.total ");
			prof_buf_put_text(&charts->text, chart->metric->name->text);
			prof_attrs_add_num(attrs, prof_buf_text(&charts->text), *amount);
			if (level)
				amount[-1] = saturating_sum(amount[-1], *amount);
		}
		draw(charts, chart, PROF_LEAVE, time, prof_buf_text(attrs),
		     chart->stack[level]->name == next);
	}
}

/* The median of the recent gaps between samples of one thread, which tells the sampling period. */
static struct prof_num usual_gap(const struct prof_gauge *gauge)
{
	struct prof_num sorted[RECENT_GAPS];
	size_t count = PROF_MIN(gauge->gap_count, RECENT_GAPS);
	for (size_t i = 0, place; i < count; i++) {
		for (place = i; place && prof_num_less(gauge->gaps[i], sorted[place - 1]); place--)
			sorted[place] = sorted[place - 1];
		sorted[place] = gauge->gaps[i];
	}
	return count ? sorted[(count - 1) / 2] : prof_num_of(LONE_SAMPLE_NANOSECONDS);
}

static void close_chart(struct prof_charts *charts, struct prof_chart *chart)
{
	if (!chart->has_sample)
		return;
	struct prof_num end =
		chart->nanoseconds ? chart->end
				   : saturating_sum(chart->start,
						    usual_gap(&charts->gauges[chart->metric->id]));
	if (chart->depth)
		charts->pen.place(charts->pen.context, chart->thread, false, end);
	close_down_to(charts, chart, 0, end, NULL);
	chart->has_sample = false;
}

/* True if a sample at *time goes on from the last one; *time is then where that one ends. */
static bool follows(struct prof_charts *charts, const struct prof_chart *chart,
		    struct prof_num *time)
{
	if (!prof_num_less(chart->end, *time)) {
		/* A pair without length would stay open in newer Perfetto. */
		*time = chart->nanoseconds ? chart->end
					   : saturating_sum(chart->end, prof_num_of(1));
		return true;
	}
	prof_wide gap = prof_num_to_wide(*time) - prof_num_to_wide(chart->end);
	if (chart->nanoseconds) {
		/* Moving the sample back keeps every width exact. */
		bool is_jitter =
			2 * gap <= prof_num_to_wide(chart->end) - prof_num_to_wide(chart->start);
		if (is_jitter)
			*time = chart->end;
		return is_jitter;
	}
	struct prof_gauge *gauge = &charts->gauges[chart->metric->id];
	if (prof_num_from_wide(gap, &gauge->gaps[gauge->gap_count % RECENT_GAPS]))
		gauge->gap_count++;
	return gap <= 2 * prof_num_to_wide(usual_gap(gauge));
}

/* Its tid is text, which an emitter replaces by a number. */
static const struct prof_thread *stand_in_for(struct prof_buf *text,
					      const struct prof_thread *thread,
					      const struct prof_metric *metric)
{
	thread = thread ? thread : prof_thread_numbered(0, 0, PROF_TEXT(""));
	text->len = 0;
	prof_buf_put_text(text, thread->name->text);
	prof_buf_put(text, " ", text->len > 0);
	size_t name_len = text->len;
	prof_buf_putc(text, '(');
	prof_buf_put_text(text, metric->name->text);
	prof_buf_puts(text, " of ");
	prof_buf_put_text(text, thread->tid->text);
	prof_buf_putc(text, ')');
	struct prof_text name = prof_buf_text(text);
	return prof_thread(thread->pid->text,
			   prof_text_between(name.data + name_len, name.data + name.len), name);
}

static struct prof_chart *chart_for(struct prof_charts *charts, const struct prof_record *sample)
{
	const struct prof_metric *metric = sample->values[0].metric;
	if (!charts->first_metric)
		charts->first_metric = metric;
	bool is_first = metric == charts->first_metric;
	struct prof_chart *chart = chart_of(charts, sample->thread, is_first ? NULL : metric);
	if (chart && !is_first && (!chart->stand_in || chart->named_after != sample->thread)) {
		chart->stand_in = stand_in_for(&charts->text, sample->thread, metric);
		chart->named_after = sample->thread;
	}
	if (!chart || chart->metric)
		return chart;
	if (!PROF_GROW(charts->gauges, charts->gauge_capacity, (size_t)metric->id + 1))
		return NULL;
	chart->metric = metric;
	chart->nanoseconds = prof_metric_nanoseconds(metric);
	return chart;
}

int prof_charts_add(struct prof_charts *charts, const struct prof_record *sample,
		    struct prof_error *err)
{
	/* A sample without a stack is a gap in a chart, and does not choose the first metric. */
	if (!sample->value_count || sample->no_default || (!sample->depth && !charts->first_metric))
		return 0;
	struct prof_chart *chart = chart_for(charts, sample);
	if (!chart || !PROF_GROW(chart->stack, chart->capacity, sample->depth) ||
	    !PROF_GROW(chart->amounts, chart->amount_capacity, sample->depth))
		return prof_fail_memory(err);
	struct prof_num time = sample->time;
	struct prof_num width = chart->nanoseconds ? sample->values[0].amount : prof_num_of(0);
	if (chart->nanoseconds > 1 && !prof_num_scale(&width, chart->nanoseconds, 1))
		return prof_fail_overflow(err);
	charts->negative_samples += width.whole < 0;
	if (width.whole < 0 || (chart->nanoseconds && prof_num_is_zero(width)))
		return 0;
	if (chart->has_sample && !follows(charts, chart, &time))
		close_chart(charts, chart);
	uint32_t shared = 0;
	while (shared < PROF_MIN(chart->depth, sample->depth) &&
	       chart->stack[shared]->name == sample->stack[shared]->name)
		shared++;
	close_down_to(charts, chart, shared, time,
		      shared < sample->depth ? sample->stack[shared]->name : NULL);
	const struct prof_thread *thread = chart->stand_in ? chart->stand_in : sample->thread;
	if (sample->depth && !(chart->thread = charts->pen.place(charts->pen.context, thread,
								 chart->has_spans, time)))
		return prof_fail_memory(err);
	if (!chart->depth)
		chart->repeats = (charts->has_spans || chart->stand_in) &&
				 !prof_text_is(chart->metric->name->text, "time");
	while (chart->depth < sample->depth) {
		chart->stack[chart->depth] = &sample->stack[chart->depth]->name->bare;
		chart->amounts[chart->depth++] = prof_num_of(0);
		draw(charts, chart, PROF_ENTER, time, PROF_TEXT(""), false);
	}
	if (chart->depth) {
		struct prof_num *amount = &chart->amounts[chart->depth - 1];
		*amount = saturating_sum(*amount, sample->values[0].amount);
	}
	chart->has_sample = true;
	chart->start = time;
	chart->end = saturating_sum(time, width);
	return 0;
}

int prof_charts_make_way(struct prof_charts *charts, const struct prof_thread *thread,
			 struct prof_error *err)
{
	struct prof_chart *chart = chart_of(charts, thread, NULL);
	if (!chart)
		return prof_fail_memory(err);
	if (!chart->has_spans)
		close_chart(charts, chart);
	chart->has_spans = charts->has_spans = true;
	return 0;
}

void prof_charts_end(struct prof_charts *charts)
{
	for (size_t i = 0; i < charts->count; i++)
		close_chart(charts, &charts->charts[i]);
	prof_warn(charts->negative_samples, "a sample of negative time was left out");
	charts->negative_samples = 0;
}

void prof_charts_free(struct prof_charts *charts)
{
	for (size_t i = 0; i < charts->count; i++) {
		free(charts->charts[i].stack);
		free(charts->charts[i].amounts);
	}
	prof_buf_free(&charts->text);
	free(charts->gauges);
	prof_buf_free(&charts->attrs);
	free(charts->charts);
	prof_map_free(&charts->by_thread);
}
