#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/perf-data/order.h"
#include "format/perf-data/perf-data.h"
#include "format/perf-data/sched.h"
#include "format/perf-data/stack.h"
#include "format/perf-event.h"
#include "format/producer.h"
#include "record/meta.h"

#define BATCH_FRAMES 16384
#define RECORD_FRAMES 8 /* what a record counts as, besides its own */
#define LOST_BY_FILTER 0x8000

struct decoder {
	struct prof_sink *sink;
	bool wants_attrs, needs_marks, has_read_all;
	size_t frames_put; /* in this batch */
	struct prof_perf_reader reader;
	struct prof_perf_header header;
	struct prof_perf_order order;
	struct prof_symbolizer symbolizer;
	struct prof_perf_tasks tasks;
	struct prof_perf_stacks stacks;
	struct prof_perf_sched sched;

	struct prof_buf attrs;
	struct prof_set counters; /* of groups that are read with each sample */
	uint64_t *totals;
	size_t total_capacity;
	uint64_t lost_records, lost_samples, strays;
};

static int put_cost(struct decoder *decoder, struct prof_record *rec, struct prof_perf_event *event,
		    uint64_t period, struct prof_error *err)
{
	if (period > INT64_MAX)
		return prof_fail(err, "a period does not fit in 64 bits");
	if (!event->values.count)
		prof_perf_event_prepare(&decoder->header.events, event);
	prof_perf_values_set(&event->values, (int64_t)period);
	rec->values = event->values.list;
	rec->value_count = event->values.count;
	decoder->frames_put += rec->depth + RECORD_FRAMES;
	return prof_sink_put(decoder->sink, rec, err);
}

/* With -e '{a,b}:S' a sample has every event's running total, and costs what each has grown by. */
static int put_counters(struct decoder *decoder, struct prof_record *rec,
			const struct prof_perf_sample *sample, struct prof_error *err)
{
	struct prof_perf_fields fields = prof_perf_fields_of(sample->counters);
	while (fields.at < fields.end) {
		uint64_t total, key[2] = { 0, sample->attr->inherit ? (uint32_t)sample->tid : 0 };
		prof_perf_take_counter(&fields, sample->attr->read_format, &key[0], &total);
		uint32_t number = prof_set_add(&decoder->counters, key, sizeof key);
		if (number == PROF_SET_NONE ||
		    !PROF_GROW(decoder->totals, decoder->total_capacity, (size_t)number + 1))
			return prof_fail_memory(err);
		uint64_t before = decoder->totals[number];
		uint64_t growth = total >= before ? total - before : total;
		decoder->totals[number] = total;
		struct prof_perf_event *event =
			prof_perf_event_with_id(&decoder->header.events, key[0]);
		decoder->strays += !event;
		if (event && growth && put_cost(decoder, rec, event, growth, err) < 0)
			return -1;
	}
	return 0;
}

static int put_sample(struct decoder *decoder, const struct prof_perf_record *record,
		      struct prof_error *err)
{
	struct prof_perf_event *event = prof_perf_event_of(&decoder->header.events, record);
	if (!event) {
		decoder->strays++;
		return 0;
	}
	if (!event->values.count)
		prof_perf_event_prepare(&decoder->header.events, event);
	struct prof_perf_sample sample;
	struct prof_record rec = { .kind = PROF_SAMPLE, .attrs = PROF_TEXT("") };
	if (prof_perf_sample_parse(&sample, event, record, err) < 0)
		return -1;
	/* Some versions of perf swap the two in the off-CPU samples that they write at once. */
	if (event->is_off_cpu && prof_perf_is_thread_of(&decoder->tasks, sample.tid, sample.pid)) {
		int32_t pid = sample.tid;
		sample.tid = sample.pid;
		sample.pid = pid;
	}
	if (prof_perf_stack(&decoder->stacks, &sample, &rec, err) < 0)
		return -1;

	uint64_t type = event->attr.sample_type;
	/* --off-cpu makes up samples whose times are beyond any clock's. */
	rec.has_time = type & PERF_SAMPLE_TIME && sample.time <= INT64_MAX;
	rec.time = prof_num_of(rec.has_time ? (int64_t)sample.time : 0);
	if (type & PERF_SAMPLE_TID) {
		struct prof_perf_task *task =
			prof_perf_task(&decoder->tasks, sample.pid, sample.tid);
		if (!task)
			return prof_fail_memory(err);
		rec.thread = prof_perf_task_thread(task);
	}
	struct prof_perf_sched_fields sched = { .cpu = PROF_PERF_NO_CPU };
	if (decoder->needs_marks &&
	    prof_perf_sched_read_sample(&decoder->header, &sample, &sched, err) < 0)
		return -1;
	if (decoder->wants_attrs) {
		prof_perf_start_attrs(&decoder->attrs, sched.cpu);
		prof_perf_sched_add_attr(&decoder->attrs, &rec, &sched);
		rec.attrs = prof_buf_text(&decoder->attrs);
	}
	int result = type & PERF_SAMPLE_READ && event->attr.read_format & PERF_FORMAT_ID
			     ? put_counters(decoder, &rec, &sample, err)
			     : put_cost(decoder, &rec, event, sample.period, err);
	return result < 0 || !sched.topic
		       ? result
		       : prof_perf_sched_put_marks(&decoder->sched, decoder->sink, &rec, &sched,
						   err);
}

static int deliver(struct decoder *decoder, const struct prof_perf_record *record,
		   struct prof_error *err)
{
	int result;
	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
		result = put_sample(decoder, record, err);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		decoder->frames_put += RECORD_FRAMES;
		result = prof_perf_sched_put_record(&decoder->sched, decoder->sink,
						    &decoder->header.events, record, err);
		break;
	default:
		result = prof_perf_tasks_update(&decoder->tasks, record, err);
	}
	return result < 0 ? prof_error_at(err, PROF_PLACE_BYTE, record->position) : 0;
}

static int take_tracing_data(struct decoder *decoder, uint32_t len, struct prof_error *err)
{
	struct prof_text data;
	if (prof_perf_reader_take(&decoder->reader, len, &data, err) < 0)
		return -1;
	prof_perf_tracepoints_describe(&decoder->header.tracepoints, data);
	return 0;
}

static int take_in(struct decoder *decoder, const struct prof_perf_record *record,
		   struct prof_error *err)
{
	struct prof_perf_fields fields = prof_perf_fields_of(prof_perf_body(record));
	switch (record->header.type) {
	case PERF_RECORD_LOST:
		prof_perf_u64(&fields); /* id */
		decoder->lost_records += prof_perf_u64(&fields);
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		if (!(record->header.misc & LOST_BY_FILTER))
			decoder->lost_samples += prof_perf_u64(&fields);
		return 0;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!decoder->needs_marks)
			return 0;
		break;
	case PROF_PERF_CALLCHAIN_DEFERRED:
		return prof_perf_refuse(err, "--call-graph fp,defer");
	case PROF_PERF_FINISHED_ROUND:
		return prof_perf_order_end_round(&decoder->order, err);
	case PROF_PERF_TRACING_DATA:
		return take_tracing_data(decoder, prof_perf_u32(&fields), err);
	default:
		break;
	}
	if (record->header.type >= PROF_PERF_ATTR)
		return prof_perf_header_update(&decoder->header, record, err);
	const struct prof_perf_events *events = &decoder->header.events;
	if (!events->count)
		return prof_fail(err, "a record comes before any event is described");
	const struct prof_perf_event *event = prof_perf_event_of(events, record);
	uint64_t time = prof_perf_time_of(event ? event : events->list, record);
	return time ? prof_perf_order_add(&decoder->order, record, time, err)
		    : deliver(decoder, record, err);
}

/* Where the kernel counts each event's losses, perf ends by repeating those already reported. */
static uint64_t count_lost(const struct decoder *decoder)
{
	const struct prof_perf_events *events = &decoder->header.events;
	return events->count && events->list->attr.read_format & PERF_FORMAT_LOST
		       ? PROF_MAX(decoder->lost_records, decoder->lost_samples)
		       : decoder->lost_records + decoder->lost_samples;
}

static int put_warnings(struct decoder *decoder, const char *file, struct prof_error *err)
{
	const struct {
		const char *kind;
		uint64_t count;
		const char *text;
	} warnings[] = {
		{ "truncated", decoder->reader.is_cut,
		  decoder->header.is_unfinished
			  ? "perf did not finish this recording; its complete samples were read"
			  : "the recording is cut short; its complete samples were read" },
		{ "lost", decoder->strays, "a sample belongs to no event and was dropped" },
		{ "lost", decoder->stacks.too_deep,
		  "a stack is deeper than perf copied and lacks its root; record with a larger "
		  "--call-graph dwarf,SIZE" },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(warnings); i++)
		if (prof_put_warning(decoder->sink, file, warnings[i].kind, warnings[i].count, err,
				     "%s", warnings[i].text) < 0)
			return -1;
	if (prof_perf_put_lost(decoder->sink, file, count_lost(decoder), err) < 0)
		return -1;
	return prof_symbolizer_report(&decoder->symbolizer, file, decoder->sink, err);
}

/* Takes one step: 1, or 0 at the end. */
static int advance(struct decoder *decoder, struct prof_error *err)
{
	struct prof_perf_record record;
	int result = prof_perf_order_take(&decoder->order, &record, err);
	if (result)
		return result < 0 || deliver(decoder, &record, err) < 0 ? -1 : 1;
	if (decoder->has_read_all)
		return 0;
	result = prof_perf_reader_next(&decoder->reader, &record, err);
	decoder->has_read_all = !result;
	if (!result)
		result = prof_perf_order_finish(&decoder->order, err);
	else if (result > 0 && take_in(decoder, &record, err) < 0)
		return prof_error_at(err, PROF_PLACE_BYTE, record.position);
	return result < 0 ? -1 : 1;
}

static int produce(void *context, struct prof_sink *sink, struct prof_error *err)
{
	struct decoder *decoder = context;
	decoder->sink = decoder->stacks.sink = sink;
	decoder->frames_put = 0;
	int more;
	do
		more = advance(decoder, err);
	while (more > 0 && decoder->frames_put < BATCH_FRAMES);
	return more;
}

static int read_recording(struct decoder *decoder, struct prof_sink *sink, struct prof_error *err)
{
	if (prof_perf_header_read(&decoder->header, &decoder->reader, err) < 0)
		return prof_error_at(err, PROF_PLACE_BYTE, 0);
	/* A live recording's output is flushed when the pipe falls silent, so it has one thread. */
	const struct prof_producer producer = { decoder, produce, decoder->reader.is_file };
	if (prof_perf_stacks_init(&decoder->stacks, &decoder->header, &decoder->tasks, err) < 0)
		return -1;
	decoder->stacks.only_leaves =
		sink->allows & PROF_ALLOW_ONLY_LEAVES && !decoder->symbolizer.lines;
	if (prof_producer_run(&producer, sink, err) < 0)
		return -1;
	decoder->sink = sink;
	return put_warnings(decoder, decoder->reader.in->name, err);
}

static int decode_file(struct prof_input *in, const struct prof_request *request,
		       struct prof_sink *sink, struct prof_error *err)
{
	struct decoder decoder = {
		.wants_attrs = sink->wants & PROF_WANT_ATTRS,
		.needs_marks = prof_perf_needs_marks(sink),
		.reader.in = in,
		.symbolizer = { .wants = sink->wants, .lines = request->lines },
		.tasks.symbolizer = &decoder.symbolizer,
		.sched = prof_perf_sched_of(&decoder.tasks),
	};
	in->allow_cut = true;
	int result = read_recording(&decoder, sink, err);
	free(decoder.totals);
	prof_set_free(&decoder.counters);
	prof_buf_free(&decoder.attrs);
	prof_buf_free(&decoder.sched.attrs);
	prof_chain_free(&decoder.stacks.chain);
	prof_perf_tasks_free(&decoder.tasks);
	prof_symbolizer_release(&decoder.symbolizer);
	prof_perf_order_free(&decoder.order);
	prof_perf_header_free(&decoder.header);
	prof_perf_reader_free(&decoder.reader);
	return result;
}

/* With --kcore or --threads, perf makes a directory and calls the recording `data`. */
static bool probe(const struct prof_input *in)
{
	if (!in->is_directory)
		return prof_perf_has_magic(prof_input_window(in));
	struct stat status;
	if (fstatat(in->fd, "data", &status, 0) < 0 || !S_ISREG(status.st_mode))
		return false;
	char start[8];
	int fd = openat(in->fd, "data", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	bool is_whole = read(fd, start, sizeof start) == sizeof start;
	close(fd);
	return is_whole && prof_perf_has_magic((struct prof_text){ start, sizeof start });
}

static int decode(struct prof_input *in, const struct prof_request *request, struct prof_sink *sink,
		  struct prof_error *err)
{
	if (!in->is_directory)
		return decode_file(in, request, sink, err);
	struct prof_input inside;
	struct prof_buf path = { 0 };
	prof_buf_printf(&path, "%s/data", in->name);
	int result = prof_input_open(&inside, prof_buf_string(&path), err);
	if (result == 0)
		result = decode_file(&inside, request, sink, err);
	prof_input_close(&inside);
	prof_buf_free(&path);
	return result;
}

const struct prof_format prof_perf_data_format = {
	.name = "perf-data",
	.probe = probe,
	.decode = decode,
	.options = "lines symfs",
	.reads_directories = true,
	.live = true,
	.file_names = "?(*.)perf.data",
	.what = "a perf recording",
};
