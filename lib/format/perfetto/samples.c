/* The stack samples of traced_perf and of Chromium's own profiler. */
#include "format/perfetto/trace.h"
#include "trace/pairing.h"

enum {
	SAMPLING_TIMEBASE = 1
};
enum {
	TIMEBASE_PERIOD = 1,
	TIMEBASE_FREQUENCY,
	TIMEBASE_TRACEPOINT,
	TIMEBASE_COUNTER,
	TIMEBASE_NAME = 10
};
enum {
	TRACEPOINT_NAME = 1
};
enum {
	PERF_CPU_CLOCK = 1,
	PERF_TASK_CLOCK = 3
};
enum {
	SKIPPED_OUT_OF_SCOPE = 4
};
enum {
	STREAMING_CALLSTACK_IIDS = 1,
	STREAMING_TIME_DELTAS_US
};

#define NO_CPU UINT32_MAX

typedef struct prof_perfetto_trace trace_type;

/* What drives a recording's samples. It is a key. */
struct sampling {
	const struct prof_metric *samples; /* samples/EVENT */
	struct prof_value period;	   /* without a metric if it is not known */
};

struct sample {
	struct prof_perfetto_time time;
	const struct prof_thread *thread;
	const struct sampling *sampling; /* or NULL */
	uint32_t stack, cpu;
};

static struct prof_text name_of_event(const struct prof_wire_field *timebase)
{
	/* As perf spells them, by PerfEvents.Counter. */
	static const char *const names[] = {
		"",
		"cpu-clock",
		"page-faults",
		"task-clock",
		"context-switches",
		"cpu-migrations",
		"minor-faults",
		"major-faults",
		"alignment-faults",
		"emulation-faults",
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	struct prof_wire_field tracepoint[TRACEPOINT_NAME + 1];
	prof_wire_index(timebase[TIMEBASE_TRACEPOINT].bytes, tracepoint, PROF_COUNT_OF(tracepoint));
	uint64_t counter = timebase[TIMEBASE_COUNTER].value;
	if (timebase[TIMEBASE_NAME].bytes.len)
		return timebase[TIMEBASE_NAME].bytes;
	return counter && counter < PROF_COUNT_OF(names) ? prof_text_of(names[counter])
							 : tracepoint[TRACEPOINT_NAME].bytes;
}

/* A sample's own count runs on while other processes do, so it is no weight. */
static const struct sampling *sampling_of(trace_type *trace)
{
	struct prof_perfetto_entry *entry = &trace->sequence->sampling;
	if (entry->made || !entry->bytes.len)
		return entry->made;
	struct prof_wire_field defaults[SAMPLING_TIMEBASE + 1], timebase[TIMEBASE_NAME + 1];
	prof_wire_index(entry->bytes, defaults, PROF_COUNT_OF(defaults));
	prof_wire_index(defaults[SAMPLING_TIMEBASE].bytes, timebase, PROF_COUNT_OF(timebase));
	struct prof_text name = name_of_event(timebase);
	if (!name.len)
		return NULL;
	uint64_t counter = timebase[TIMEBASE_COUNTER].value,
		 period = timebase[TIMEBASE_PERIOD].value;
	bool is_clock = counter == PERF_CPU_CLOCK || counter == PERF_TASK_CLOCK;
	if (is_clock && timebase[TIMEBASE_FREQUENCY].value)
		period = PROF_BILLION / timebase[TIMEBASE_FREQUENCY].value;
	trace->scratch.len = 0;
	prof_buf_puts(&trace->scratch, "samples/");
	prof_buf_put_text(&trace->scratch, name);
	struct sampling sampling = { .samples = prof_metric(prof_buf_text(&trace->scratch),
							    PROF_TEXT("count")) };
	if (period && period <= INT64_MAX && !prof_text_is(name, "samples"))
		sampling.period = (struct prof_value){
			prof_metric(name, is_clock ? PROF_TEXT("ns") : PROF_TEXT("count")),
			prof_num_of((int64_t)period)
		};
	uint32_t number = prof_set_add(&trace->samplings, &sampling, sizeof sampling);
	return entry->made = number == PROF_SET_NONE ? NULL : trace->samplings.keys[number].data;
}

/* An id of 0 is no stack. */
static int add(trace_type *trace, struct sample *sample, uint64_t stack_iid, struct prof_error *err)
{
	const struct prof_perfetto_time *time = &sample->time;
	sample->stack = prof_perfetto_stack(&trace->stacks, trace->sequence, stack_iid);
	trace->flaws[FLAW_NO_STACK] += stack_iid && sample->stack == PROF_SET_NONE;
	const struct prof_sort_key key = {
		.major.whole =
			time->is_known ? prof_perfetto_trace_time(time->clock, time->value) : 0
	};
	trace->samples.budget_shift = PROF_SECOND_SORTER_SHIFT;
	return prof_sorter_add(&trace->samples, NULL, &key,
			       (struct prof_text){ (const char *)sample, sizeof *sample }, err);
}

int prof_perfetto_take_perf_sample(trace_type *trace, struct prof_text message,
				   struct prof_error *err)
{
	struct prof_wire_field fields[SAMPLE_PRODUCER_EVENT + 1];
	if (!prof_wire_index(message, fields, PROF_COUNT_OF(fields)))
		return 1;
	trace->lost_samples += fields[SAMPLE_RECORDS_LOST].value +
			       (fields[SAMPLE_SKIPPED].number &&
				fields[SAMPLE_SKIPPED].value != SKIPPED_OUT_OF_SCOPE);
	if (fields[SAMPLE_RECORDS_LOST].value || fields[SAMPLE_SKIPPED].number ||
	    fields[SAMPLE_PRODUCER_EVENT].number)
		return 0;
	struct sample sample = {
		.time = trace->time,
		.thread = prof_thread_numbered((uint32_t)fields[SAMPLE_PID].value,
					       (uint32_t)fields[SAMPLE_TID].value, PROF_TEXT("")),
		.sampling = sampling_of(trace),
		.cpu = fields[SAMPLE_CPU].number ? (uint32_t)fields[SAMPLE_CPU].value : NO_CPU,
	};
	return add(trace, &sample, fields[SAMPLE_CALLSTACK_IID].value, err);
}

struct numbers {
	struct prof_text rest;
	uint32_t number;
	struct prof_perfetto_field field;
};

static bool next_number(struct numbers *numbers, uint64_t *value)
{
	struct prof_wire_field field;
	while (!numbers->field.number ||
	       !prof_perfetto_next_number(&numbers->field, PROF_WIRE_VARINT, value)) {
		if (prof_wire_take(&numbers->rest, &field) != PROF_WIRE_FIELD)
			return false;
		numbers->field = prof_perfetto_field_of(&field);
		numbers->field.number = field.number == numbers->number;
	}
	return true;
}

int prof_perfetto_take_streaming_profile(trace_type *trace, struct prof_text message,
					 struct prof_error *err)
{
	struct prof_perfetto_writer *writer = &trace->sequence->writer;
	struct numbers stacks = { .rest = message, .number = STREAMING_CALLSTACK_IIDS };
	struct numbers deltas = { .rest = message, .number = STREAMING_TIME_DELTAS_US };
	for (uint64_t delta, iid; next_number(&deltas, &delta);) {
		struct sample sample = {
			.time = prof_perfetto_monotonic(trace, writer->time += delta * NS_PER_US),
			.thread = writer->track ? writer->track->thread : NULL,
			.cpu = NO_CPU,
		};
		if (next_number(&stacks, &iid) && add(trace, &sample, iid, err) < 0)
			return -1;
	}
	return deltas.rest.len != 0;
}

static int put(trace_type *trace, const struct sample *sample, struct prof_value one,
	       struct prof_error *err)
{
	struct prof_value values[3] = { one };
	struct prof_record rec = { .values = values, .value_count = 1 };
	if (sample->sampling && sample->sampling->period.metric)
		values[rec.value_count++] = sample->sampling->period;
	if (sample->sampling && trace->samplings.count > 1)
		values[rec.value_count++] =
			(struct prof_value){ sample->sampling->samples, one.amount };
	rec.has_time = prof_perfetto_final_time(trace, sample->time, &rec.time);
	rec.thread = sample->thread ? prof_perfetto_named(&trace->tracks, sample->thread) : NULL;
	trace->attrs.len = 0;
	if (sample->cpu != NO_CPU && trace->sink->wants & PROF_WANT_ATTRS)
		prof_attrs_add_uint(&trace->attrs, PROF_TEXT("cpu"), sample->cpu);
	rec.attrs = prof_buf_text(&trace->attrs);
	return prof_perfetto_put_sample(&trace->stacks, sample->stack, &rec, trace->sink, err);
}

int prof_perfetto_put_samples(trace_type *trace, struct prof_error *err)
{
	if (prof_sorter_flush(&trace->samples, err) < 0)
		return -1;
	const struct prof_value one = { prof_metric_samples(), prof_num_of(1) };
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int result = prof_sort_open(&reader, &trace->samples, NULL, err);
	while (result >= 0 && (result = prof_sort_next(&reader, &entry, err)) > 0) {
		struct sample sample;
		memcpy(&sample, entry->bytes.data, sizeof sample);
		result = put(trace, &sample, one, err);
	}
	prof_sort_close(&reader);
	return result;
}
