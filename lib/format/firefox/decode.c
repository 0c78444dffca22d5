/* All samples come before the markers, so that they are the default metric. */
#include "base/json-fields.h"
#include "base/unit.h"
#include "format/firefox/firefox.h"
#include "format/firefox/markers.h"
#include "format/firefox/stacks.h"
#include "format/heap-metrics.h"
#include "record/meta.h"
#include "trace/clock.h"

struct reader {
	struct prof_sink *sink;
	struct prof_fx_profile profile;
	struct prof_fx_stacks stacks;
	struct prof_fx_markers markers;
	struct prof_map declared, named; /* metrics and processes, by id */

	struct prof_fx_process *process;
	const struct prof_thread *thread;
	int64_t shift; /* from the process's times to the root's */
};

/* Firefox lists its libraries first, and they may fill the window. */
static bool has_libs(struct prof_text text, bool with_addresses)
{
	return prof_json_find_array(text, "libs", &text) &&
	       prof_json_find(text, "breakpadId", NULL) &&
	       prof_json_find(text, "start", NULL) == with_addresses;
}

static bool probe_processed(const struct prof_input *in)
{
	struct prof_text meta;
	return prof_json_find(prof_input_window(in), "meta", &meta)
		       ? prof_json_find(meta, "preprocessedProfileVersion", NULL)
		       : has_libs(prof_input_window(in), false);
}

static bool probe_gecko(const struct prof_input *in)
{
	struct prof_text meta;
	return !probe_processed(in) && (has_libs(prof_input_window(in), true) ||
					(prof_json_find(prof_input_window(in), "meta", &meta) &&
					 prof_json_find(meta, "interval", NULL) &&
					 prof_json_find(meta, "stackwalk", NULL)));
}

/* Of a cell, in its metric's unit. */
struct measure {
	const struct prof_metric *metric;
	int64_t unit;
};

static struct measure measure_of_weight(const struct prof_fx_table *table, bool is_allocation)
{
	struct prof_text type = prof_name_text(table->weight_type);
	struct prof_value heap[PROF_HEAP_MEASURES];
	prof_heap_values(heap, PROF_ALLOC_SPACE, PROF_ALLOC_SPACE);
	if (is_allocation)
		return (struct measure){ heap[PROF_ALLOC_SPACE].metric, 1 };
	if (prof_text_is(type, "bytes"))
		return (struct measure){ prof_metric_parse(PROF_TEXT("space:bytes")), 1 };
	return prof_text_is(type, "tracing-ms") ? (struct measure){ prof_metric_time(), FX_ONE }
						: (struct measure){ prof_metric_samples(), 1 };
}

static struct measure measure_of_cpu(const struct prof_fx_process *process)
{
	struct prof_text name = prof_name_text(process->cpu_unit);
	const struct prof_unit *unit =
		prof_unit_find(prof_text_is(name, "\xc2\xb5s") ? PROF_TEXT("us") : name);
	if (unit && unit->dimension == PROF_TIME)
		return (struct measure){ prof_metric_parse(PROF_TEXT("cpu:ns")), unit->factor };
	return (struct measure){ name.len ? prof_metric_parse(PROF_TEXT("cycles:count")) : NULL,
				 1 };
}

static int add_value(struct reader *r, struct prof_record *rec, struct prof_value *values,
		     struct measure measure, int64_t cell, struct prof_error *err)
{
	struct prof_value *value = &values[rec->value_count++];
	value->metric = measure.metric;
	value->amount = prof_num_of(cell / FX_ONE);
	if (cell % FX_ONE
		    ? !prof_num_from_wide((prof_wide)cell * measure.unit * (PROF_BILLION / FX_ONE),
					  &value->amount)
		    : __builtin_mul_overflow(cell / FX_ONE, measure.unit, &value->amount.whole))
		return prof_fail(err, "a sample's value does not fit in 64 bits");
	if (prof_map_get(&r->declared, measure.metric->id))
		return 0;
	prof_map_put(&r->declared, measure.metric->id, 1);
	return prof_put_meta_metric(r->sink, measure.metric, err);
}

static int put_samples(struct reader *r, struct prof_fx_table *table, bool is_allocation,
		       struct prof_error *err)
{
	struct measure weight = measure_of_weight(table, is_allocation),
		       cpu = measure_of_cpu(r->process);
	struct prof_value values[2];
	struct prof_record rec = { .kind = PROF_SAMPLE, .thread = r->thread, .values = values };
	int64_t cells[FX_KEYS], time = 0, latest_stack = FX_NULL;
	for (uint64_t row = 0; row < table->length; row++) {
		if (prof_fx_table_take(table, &r->profile.store, FX_TIME, FX_CPU, cells, NULL,
				       err) < 0)
			return -1;
		time = cells[FX_TIME] == FX_NULL ? time : cells[FX_TIME];
		rec.has_time = cells[FX_TIME] != FX_NULL || cells[FX_TIME_DELTA] != FX_NULL;
		if ((cells[FX_TIME_DELTA] != FX_NULL &&
		     __builtin_add_overflow(time, cells[FX_TIME_DELTA], &time)) ||
		    __builtin_add_overflow(time, r->shift, &rec.time.whole))
			return prof_fail(err, "a sample's time does not fit in 64 bits");
		int64_t amount = cells[FX_WEIGHT] == FX_NULL ? FX_ONE : cells[FX_WEIGHT];
		if (cells[FX_STACK] < 0 || (is_allocation && amount < 0))
			continue;
		rec.time.whole *= rec.has_time;
		rec.value_count = 0;
		if ((cells[FX_STACK] != latest_stack &&
		     prof_fx_stack(&r->stacks, prof_fx_whole(cells[FX_STACK]), &rec, err) < 0) ||
		    add_value(r, &rec, values, weight, amount, err) < 0 ||
		    (cpu.metric && cells[FX_CPU] != FX_NULL &&
		     add_value(r, &rec, values, cpu, cells[FX_CPU], err) < 0) ||
		    prof_sink_put(r->sink, &rec, err) < 0)
			return -1;
		latest_stack = cells[FX_STACK];
	}
	return 0;
}

static int put_thread(struct reader *r, struct prof_fx_thread *thread, struct prof_error *err)
{
	struct prof_text pid = prof_name_text(thread->pid);
	r->thread = prof_thread(pid, prof_name_text(thread->tid), prof_name_text(thread->name));
	if (thread->process_name && !prof_map_get(&r->named, r->thread->pid->id) &&
	    prof_map_put(&r->named, r->thread->pid->id, 1) &&
	    prof_put_meta_text(r->sink, "process", prof_thread(pid, PROF_TEXT(""), PROF_TEXT("")),
			       "name", thread->process_name->text, err) < 0)
		return -1;
	if (prof_fx_stacks_turn_to(&r->stacks, r->process, thread, &r->profile.store, err) < 0)
		return -1;
	for (size_t i = FX_SAMPLES; i < FX_MARKERS; i++)
		if (put_samples(r, &thread->tables[i], i != FX_SAMPLES, err) < 0)
			return prof_error_at(err, PROF_PLACE_BYTE, thread->tables[i].offset);
	int result = prof_fx_markers_add(&r->markers, r->process, thread, r->thread, r->shift, err);
	prof_fx_thread_free(thread);
	return result;
}

static int put_profile(struct reader *r, const char *file, struct prof_error *err)
{
	/* Other writers give a date for a start, and then count from the machine's boot. */
	struct prof_num start = r->profile.root.start_time;
	if (!r->profile.is_processed && prof_is_unix_time(start) &&
	    prof_put_clock(r->sink, NULL, prof_unix_clock(start), err) < 0)
		return -1;
	for (r->process = &r->profile.root; r->process; r->process = r->process->next) {
		if (__builtin_sub_overflow(r->process->start_time.whole, start.whole, &r->shift))
			return prof_fail_byte(err, 0,
					      "a process's startTime is too far from its parent's");
		for (size_t i = 0; i < r->process->thread_count; i++)
			if (put_thread(r, &r->process->threads[i], err) < 0)
				return -1;
	}
	if (prof_timeline_finish(&r->markers.timeline, err) < 0 ||
	    prof_put_unread(r->sink, "counters", r->profile.counter_count, err) < 0 ||
	    prof_put_unread(r->sink, "markers that began before the profile",
			    r->markers.timeline.stray_ends, err) < 0)
		return -1;
	return prof_symbolizer_report(&r->stacks.symbolizer, file, r->sink, err);
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	struct reader r = {
		.sink = sink,
		.stacks = { .sink = sink,
			    .symbolizer = { .wants = sink->wants, .lines = request->lines } },
		.markers = { .profile = &r.profile,
			     .timeline = { .sink = sink,
					   .is_window = true,
					   .edges_come_unsorted = true } },
	};
	int result = -1;
	if (prof_fx_profile_read(&r.profile, in, sink->wants & PROF_WANT_EVENT_ATTRS, err) == 0 &&
	    (!in->path || prof_fx_sidecar_read(&r.stacks.sidecar, in->path, err) == 0))
		result = put_profile(&r, in->name, err);
	prof_fx_markers_free(&r.markers);
	prof_fx_stacks_free(&r.stacks);
	prof_fx_profile_free(&r.profile);
	prof_map_free(&r.declared);
	prof_map_free(&r.named);
	return result;
}

const struct prof_format prof_firefox_format = {
	.name = "firefox",
	.probe = probe_processed,
	.decode = decode,
	.options = "lines symfs",
};

const struct prof_format prof_gecko_format = {
	.name = "gecko",
	.probe = probe_gecko,
	.decode = decode,
	.options = "lines symfs",
};
