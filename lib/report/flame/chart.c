/* A span knows its place when it closes, and becomes a box at once. Samples may come in any order,
 * so they wait in a sorter, and are then piled up by time. */
#include "report/flame/chart.h"

#include "base/sorter.h"
#include "report/flame/svg.h"

struct strip {
	const struct prof_thread *thread;
	uint32_t index, input;
	bool holds_spans;
	prof_wide start, end; /* of its spans */
	struct prof_flame_cost cost;
};

struct sample {
	struct prof_num amount;
	int64_t row;
};

struct chart {
	struct prof_sink sink;
	struct prof_flame_options options;
	const struct prof_metric_choice *choice;
	const struct prof_metric *time;
	struct prof_output *out;
	struct prof_flame_layout layout;

	struct strip *strips;
	size_t strip_count, strip_capacity;
	struct prof_map strip_of_samples, strip_of_spans; /* by thread */
	uint32_t input;

	struct prof_stacks stacks;
	struct prof_sorter samples; /* a track for each thread */
};

static uint64_t key_of(const struct prof_thread *thread)
{
	return thread ? (uint64_t)thread->identity->id + 1 : 0;
}

static struct strip *add_strip(struct chart *chart, struct prof_map *by_thread,
			       const struct prof_record *rec)
{
	if (!PROF_GROW(chart->strips, chart->strip_capacity, chart->strip_count + 1) ||
	    !prof_map_put(by_thread, key_of(rec->thread), chart->strip_count + 1))
		return NULL;
	struct strip *strip = &chart->strips[chart->strip_count];
	*strip = (struct strip){ .thread = rec->thread,
				 .index = (uint32_t)chart->strip_count++,
				 .input = chart->input };
	return strip;
}

static struct strip *strip_of(struct chart *chart, struct prof_map *by_thread,
			      const struct prof_record *rec)
{
	uint64_t found = prof_map_get(by_thread, key_of(rec->thread));
	if (!found)
		return add_strip(chart, by_thread, rec);
	chart->strips[found - 1].thread = rec->thread;
	return &chart->strips[found - 1];
}

static int put_span(struct chart *chart, const struct prof_record *rec, struct prof_error *err)
{
	struct prof_flame_box box = {
		.x = prof_num_to_wide(rec->time),
		.width = prof_num_to_wide(rec->call->totals[0]),
		.total = prof_flame_signed_cost(rec->call->totals[0]),
		.self = prof_flame_signed_cost(rec->values[0].amount),
		.name = rec->stack[rec->depth - 1]->name,
		.level = rec->depth,
	};
	bool is_timed = rec->values[0].metric == chart->time;
	struct strip *strip = strip_of(chart, &chart->strip_of_spans, rec);
	if (strip && strip->holds_spans && is_timed && box.x + box.width < strip->end) {
		/* The clock started again, as where two traces were joined by cat. */
		strip = add_strip(chart, &chart->strip_of_spans, rec);
	}
	if (!strip)
		return prof_fail_memory(err);

	prof_wide self_width = box.self.base + box.self.now;
	/* A counter gives no place, so the span ends where the costs so far do. */
	if (!is_timed)
		box.x = PROF_MAX(strip->end + self_width - box.width, 0);
	strip->start = strip->holds_spans ? PROF_MIN(strip->start, box.x) : box.x;
	strip->end = is_timed ? box.x + box.width : strip->end + self_width;
	strip->holds_spans = true;
	strip->cost.base += box.self.base;
	strip->cost.now += box.self.now;
	box.strip = strip->index;
	prof_flame_layout_widen(&chart->layout, strip->end - strip->start);
	prof_flame_layout_add(&chart->layout, &box);
	return prof_flame_layout_count(&chart->layout, box.self, self_width, err);
}

static int put_sample(struct chart *chart, const struct prof_record *rec, struct prof_error *err)
{
	if (!strip_of(chart, &chart->strip_of_samples, rec))
		return prof_fail_memory(err);
	struct sample sample = { rec->values[0].amount,
				 prof_stacks_add(&chart->stacks, rec, 0, err) };
	if (sample.row < 0)
		return -1;
	const struct prof_sort_key key = { .major = rec->has_time ? rec->time : prof_num_of(0) };
	return prof_sorter_add(&chart->samples, rec->thread ? rec->thread->identity : NULL, &key,
			       (struct prof_text){ (const char *)&sample, sizeof sample }, err);
}

static int chart_put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct chart *chart = (struct chart *)sink;
	if (rec->kind == PROF_ARC || rec->graph)
		return prof_fail(err, "a call graph has no time order: leave out --chart");
	if (rec->kind != PROF_SAMPLE)
		return 0;
	return rec->call ? put_span(chart, rec, err) : put_sample(chart, rec, err);
}

static int chart_end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct chart *chart = (struct chart *)sink;
	(void)err;
	prof_map_free(&chart->strip_of_spans);
	chart->strip_of_spans = (struct prof_map){ 0 };
	chart->input++;
	return 0;
}

/* "NAME (PID/TID)", or as much of it as is known. */
static const struct prof_name *name_of(const struct strip *strip)
{
	if (!strip->thread)
		return prof_flame_all();
	struct prof_text name = strip->thread->name->text;
	struct prof_text pid = strip->thread->pid->text, tid = strip->thread->tid->text;
	struct prof_buf text = { 0 };
	prof_buf_put_text(&text, name.len ? name : PROF_TEXT("thread"));
	if (pid.len || tid.len)
		prof_buf_printf(&text, " (%.*s%s%.*s)", PROF_QUOTE(pid),
				pid.len && tid.len ? "/" : "", PROF_QUOTE(tid));
	const struct prof_name *result = prof_name(prof_buf_text(&text));
	prof_buf_free(&text);
	return result;
}

/* Starts every input's time at 0, since two inputs need not share a clock, and adds the box that
 * stands for each strip of spans. */
static int place_spans(struct chart *chart, struct prof_error *err)
{
	struct prof_flame_layout *layout = &chart->layout;
	prof_flame_layout_end_runs(layout);
	const struct strip **earliest = prof_alloc((size_t)chart->input + 1, sizeof *earliest);
	if (!earliest)
		return prof_fail_memory(err);
	const struct strip *end = chart->strips + chart->strip_count;
	for (const struct strip *strip = chart->strips; strip < end; strip++) {
		if (!strip->holds_spans)
			continue;
		if (!earliest[strip->input] || strip->start < earliest[strip->input]->start)
			earliest[strip->input] = strip;
		struct prof_flame_box box = { .x = strip->start,
					      .width = strip->end - strip->start,
					      .total = strip->cost,
					      .name = name_of(strip),
					      .strip = strip->index };
		prof_flame_layout_add(layout, &box);
	}
	for (size_t i = 0; i < layout->count; i++) {
		struct prof_flame_box *box = &layout->boxes[i];
		box->x -= earliest[chart->strips[box->strip].input]->start;
		prof_flame_layout_widen(layout, box->x + box->width);
	}
	free(earliest);
	return 0;
}

static int pile_thread(struct chart *chart, const struct prof_thread *thread,
		       struct prof_error *err)
{
	const struct strip *strip =
		&chart->strips[prof_map_get(&chart->strip_of_samples, key_of(thread)) - 1];
	struct prof_flame_pile pile = { .layout = &chart->layout,
					.stacks = &chart->stacks,
					.name = name_of(strip),
					.strip = strip->index };
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int result = prof_sort_open(&reader, &chart->samples, thread, err);
	while (result >= 0 && (result = prof_sort_next(&reader, &entry, err)) > 0) {
		struct sample sample;
		memcpy(&sample, entry->bytes.data, sizeof sample);
		result = prof_flame_pile_add(&pile, (uint32_t)sample.row,
					     prof_flame_signed_cost(sample.amount), err);
	}
	prof_sort_close(&reader);
	prof_flame_pile_end(&pile);
	return result;
}

static int pile_samples(struct chart *chart, struct prof_error *err)
{
	int result = prof_sorter_flush(&chart->samples, err);
	for (size_t i = 0; !result && i < chart->samples.held.track_count; i++)
		result = pile_thread(chart, chart->samples.held.tracks[i].owner, err);
	return result;
}

static int by_thread(const void *left, const void *right)
{
	const struct strip *a = left, *b = right;
	if (a->input != b->input)
		return a->input < b->input ? -1 : 1;
	int order = prof_thread_compare(a->thread, b->thread);
	return order ? order : a->index < b->index ? -1 : 1;
}

static int order_strips(struct chart *chart, struct prof_error *err)
{
	prof_flame_layout_end_runs(&chart->layout);
	uint32_t *rank = prof_alloc(chart->strip_count, sizeof *rank);
	if (!rank)
		return prof_fail_memory(err);
	qsort(chart->strips, chart->strip_count, sizeof *chart->strips, by_thread);
	for (uint32_t i = 0; i < chart->strip_count; i++)
		rank[chart->strips[i].index] = i;
	for (size_t i = 0; i < chart->layout.count; i++)
		chart->layout.boxes[i].strip = rank[chart->layout.boxes[i].strip];
	free(rank);
	return 0;
}

static int chart_finish(struct prof_sink *sink, struct prof_error *err)
{
	struct chart *chart = (struct chart *)sink;
	if (chart->strip_count &&
	    (place_spans(chart, err) || pile_samples(chart, err) || order_strips(chart, err)))
		return -1;
	return prof_flame_write_svg(&chart->layout, &chart->options, chart->choice->metric,
				    chart->out, err);
}

static void chart_release(struct prof_sink *sink)
{
	struct chart *chart = (struct chart *)sink;
	prof_flame_layout_free(&chart->layout);
	prof_map_free(&chart->strip_of_samples);
	prof_map_free(&chart->strip_of_spans);
	prof_stacks_free(&chart->stacks);
	free(chart->strips);
	prof_sorter_free(&chart->samples);
}

struct prof_sink *prof_flame_chart_new(const struct prof_flame_options *options,
				       const struct prof_metric_choice *choice,
				       struct prof_output *out)
{
	static const struct prof_sink methods = { .put = chart_put,
						  .end_input = chart_end_input,
						  .finish = chart_finish,
						  .release = chart_release };
	struct chart *chart = prof_sink_new(sizeof *chart, &methods);
	if (!chart)
		return NULL;
	chart->options = *options;
	chart->choice = choice;
	chart->time = prof_metric_time();
	chart->out = out;
	chart->layout = prof_flame_layout_for(options);
	chart->layout.mixed = prof_name(PROF_TEXT("(short calls)"));
	chart->stacks.by_name = true;
	return &chart->sink;
}
