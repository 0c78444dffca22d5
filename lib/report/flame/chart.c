/* A span knows its place when it closes, and becomes a box at once. Samples may come in any order,
 * so they wait in a spool, and are then piled up by time. */
#include "report/flame/chart.h"

#include "report/flame/svg.h"
#include "trace/spool.h"

struct lane {
	const struct prof_thread *thread;
	uint32_t index, input;
	bool holds_spans;
	prof_wide start, end; /* of its spans */
	struct prof_flame_cost cost;
};

/* It rides through the spool as an interval's attrs. */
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

	struct lane *lanes;
	size_t lane_count, lane_capacity;
	struct prof_map lane_of_samples, lane_of_spans; /* by thread */
	uint32_t input;

	struct prof_stacks stacks;
	struct prof_spool samples; /* a track for each thread */
};

static uint64_t key_of(const struct prof_thread *thread)
{
	return thread ? (uint64_t)thread->identity->id + 1 : 0;
}

static struct lane *add_lane(struct chart *chart, struct prof_map *by_thread,
			     const struct prof_record *rec)
{
	if (!PROF_GROW(chart->lanes, chart->lane_capacity, chart->lane_count + 1) ||
	    !prof_map_put(by_thread, key_of(rec->thread), chart->lane_count + 1))
		return NULL;
	struct lane *lane = &chart->lanes[chart->lane_count];
	*lane = (struct lane){ .thread = rec->thread,
			       .index = (uint32_t)chart->lane_count++,
			       .input = chart->input };
	return lane;
}

static struct lane *lane_of(struct chart *chart, struct prof_map *by_thread,
			    const struct prof_record *rec)
{
	uint64_t found = prof_map_get(by_thread, key_of(rec->thread));
	if (!found)
		return add_lane(chart, by_thread, rec);
	chart->lanes[found - 1].thread = rec->thread;
	return &chart->lanes[found - 1];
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
	struct lane *lane = lane_of(chart, &chart->lane_of_spans, rec);
	if (lane && lane->holds_spans && is_timed && box.x + box.width < lane->end) {
		/* The clock started again, as where two traces were joined by cat. */
		lane = add_lane(chart, &chart->lane_of_spans, rec);
	}
	if (!lane)
		return prof_fail_memory(err);

	prof_wide self_width = box.self.base + box.self.now;
	/* A counter gives no place, so the span ends where the costs so far do. */
	if (!is_timed)
		box.x = PROF_MAX(lane->end + self_width - box.width, 0);
	lane->start = lane->holds_spans ? PROF_MIN(lane->start, box.x) : box.x;
	lane->end = is_timed ? box.x + box.width : lane->end + self_width;
	lane->holds_spans = true;
	lane->cost.base += box.self.base;
	lane->cost.now += box.self.now;
	box.lane = lane->index;
	prof_flame_layout_widen(&chart->layout, lane->end - lane->start);
	prof_flame_layout_add(&chart->layout, &box);
	return prof_flame_layout_count(&chart->layout, box.self, self_width, err);
}

static int put_sample(struct chart *chart, const struct prof_record *rec, struct prof_error *err)
{
	if (!lane_of(chart, &chart->lane_of_samples, rec))
		return prof_fail_memory(err);
	struct sample sample = { rec->values[0].amount,
				 prof_stacks_add(&chart->stacks, rec, 0, err) };
	if (sample.row < 0)
		return -1;
	struct prof_num time = rec->has_time ? rec->time : prof_num_of(0);
	struct prof_interval point = { .kind = PROF_INTERVAL_POINT,
				       .times = { time, time },
				       .attrs = { (const char *)&sample, sizeof sample } };
	return prof_spool_add(&chart->samples, rec->thread ? rec->thread->identity : NULL, &point,
			      err);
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
	prof_map_free(&chart->lane_of_spans);
	chart->lane_of_spans = (struct prof_map){ 0 };
	chart->input++;
	return 0;
}

/* "NAME (PID/TID)", or as much of it as is known. */
static const struct prof_name *name_of(const struct lane *lane)
{
	if (!lane->thread)
		return prof_flame_all();
	struct prof_text name = lane->thread->name->text;
	struct prof_text pid = lane->thread->pid->text, tid = lane->thread->tid->text;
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
 * stands for each lane of spans. */
static int place_spans(struct chart *chart, struct prof_error *err)
{
	struct prof_flame_layout *layout = &chart->layout;
	const struct lane **earliest = prof_alloc((size_t)chart->input + 1, sizeof *earliest);
	if (!earliest)
		return prof_fail_memory(err);
	const struct lane *end = chart->lanes + chart->lane_count;
	for (const struct lane *lane = chart->lanes; lane < end; lane++) {
		if (!lane->holds_spans)
			continue;
		if (!earliest[lane->input] || lane->start < earliest[lane->input]->start)
			earliest[lane->input] = lane;
		struct prof_flame_box box = { .x = lane->start,
					      .width = lane->end - lane->start,
					      .total = lane->cost,
					      .name = name_of(lane),
					      .lane = lane->index };
		prof_flame_layout_add(layout, &box);
	}
	for (size_t i = 0; i < layout->count; i++) {
		struct prof_flame_box *box = &layout->boxes[i];
		box->x -= earliest[chart->lanes[box->lane].input]->start;
		prof_flame_layout_widen(layout, box->x + box->width);
	}
	free(earliest);
	return 0;
}

static int pile_sample(void *pile, const struct prof_interval *point, struct prof_error *err)
{
	struct sample sample;
	memcpy(&sample, point->attrs.data, sizeof sample);
	return prof_flame_pile_add(pile, (uint32_t)sample.row,
				   prof_flame_signed_cost(sample.amount), err);
}

static int pile_samples(struct chart *chart, struct prof_error *err)
{
	int result = prof_spool_flush(&chart->samples, err);
	for (size_t i = 0; !result && i < chart->samples.held.track_count; i++) {
		const struct prof_spool_track *track = &chart->samples.held.tracks[i];
		const struct lane *lane =
			&chart->lanes[prof_map_get(&chart->lane_of_samples, key_of(track->key)) -
				      1];
		struct prof_flame_pile pile = { .layout = &chart->layout,
						.stacks = &chart->stacks,
						.name = name_of(lane),
						.lane = lane->index };
		result = prof_spool_read(&chart->samples, track, pile_sample, &pile, err);
		prof_flame_pile_end(&pile);
	}
	return result;
}

static int by_thread(const void *left, const void *right)
{
	const struct lane *a = left, *b = right;
	if (a->input != b->input)
		return a->input < b->input ? -1 : 1;
	int order = prof_thread_compare(a->thread, b->thread);
	return order ? order : a->index < b->index ? -1 : 1;
}

static int order_lanes(struct chart *chart, struct prof_error *err)
{
	uint32_t *rank = prof_alloc(chart->lane_count, sizeof *rank);
	if (!rank)
		return prof_fail_memory(err);
	qsort(chart->lanes, chart->lane_count, sizeof *chart->lanes, by_thread);
	for (uint32_t i = 0; i < chart->lane_count; i++)
		rank[chart->lanes[i].index] = i;
	for (size_t i = 0; i < chart->layout.count; i++)
		chart->layout.boxes[i].lane = rank[chart->layout.boxes[i].lane];
	free(rank);
	return 0;
}

static int chart_finish(struct prof_sink *sink, struct prof_error *err)
{
	struct chart *chart = (struct chart *)sink;
	if (chart->lane_count &&
	    (place_spans(chart, err) || pile_samples(chart, err) || order_lanes(chart, err)))
		return -1;
	return prof_flame_write_svg(&chart->layout, &chart->options, chart->choice->metric,
				    chart->out, err);
}

static void chart_release(struct prof_sink *sink)
{
	struct chart *chart = (struct chart *)sink;
	prof_flame_layout_free(&chart->layout);
	prof_map_free(&chart->lane_of_samples);
	prof_map_free(&chart->lane_of_spans);
	prof_stacks_free(&chart->stacks);
	free(chart->lanes);
	prof_spool_free(&chart->samples);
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
	chart->stacks.by_name = true;
	return &chart->sink;
}
