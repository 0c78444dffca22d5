#include "format/perf-data/sched.h"

static const struct prof_thread *thread_of(void *context, const struct prof_sched_task *named)
{
	struct prof_perf_task *task = prof_perf_known_task(context, (int32_t)named->tid);
	if (task)
		return prof_perf_task_thread(task);
	char digits[PROF_NUMBER_ROOM];
	return prof_thread(PROF_TEXT(""),
			   prof_text_between(digits, prof_format_uint(digits, named->tid)),
			   named->comm);
}

struct prof_perf_sched prof_perf_sched_of(struct prof_perf_tasks *tasks)
{
	return (struct prof_perf_sched){ .context = tasks, .thread_of = thread_of };
}

static struct prof_perf_sched_fields fields_of(const struct prof_perf_sample *sample)
{
	uint64_t type = sample->attr->sample_type;
	return (struct prof_perf_sched_fields){
		.tid = type & PERF_SAMPLE_TID ? sample->tid : PROF_PERF_NO_TID,
		.cpu = type & PERF_SAMPLE_CPU ? (int64_t)sample->cpu : PROF_PERF_NO_CPU,
	};
}

int prof_perf_sched_read_sample(struct prof_perf_header *header,
				const struct prof_perf_sample *sample,
				struct prof_perf_sched_fields *fields, struct prof_error *err)
{
	const struct perf_event_attr *attr = sample->attr;
	*fields = fields_of(sample);
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES)
		fields->topic = PROF_PERF_CONTEXT_SWITCH;
	if (attr->type != PERF_TYPE_TRACEPOINT)
		return 0;
	return prof_perf_tracepoints_read(&header->tracepoints, attr->config, sample->raw, fields,
					  err);
}

static enum prof_sched_kind kind_of(uint16_t misc, const struct prof_perf_task *task)
{
	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
		return PROF_SCHED_RUNNING;
	if (task->has_exited)
		return PROF_SCHED_EXITED;
	return misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? PROF_SCHED_PREEMPTED
							  : PROF_SCHED_BLOCKED;
}

int prof_perf_sched_put_record(struct prof_perf_sched *sched, struct prof_sink *sink,
			       const struct prof_perf_events *events,
			       const struct prof_perf_record *record, struct prof_error *err)
{
	const struct prof_perf_event *event = prof_perf_event_of(events, record);
	const uint64_t needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	struct prof_perf_sample sample;
	if (!event || !event->attr.sample_id_all || (event->attr.sample_type & needed) != needed)
		return 0;
	if (prof_perf_switch_parse(&sample, event, record, err) < 0)
		return -1;
	if (sample.tid <= 0 || sample.time > INT64_MAX)
		return 0;
	struct prof_perf_task *task = prof_perf_task(sched->context, sample.pid, sample.tid);
	if (!task)
		return prof_fail_memory(err);
	const struct prof_perf_sched_fields fields = fields_of(&sample);
	const struct prof_record where = { .time = prof_num_of((int64_t)sample.time),
					   .thread = prof_perf_task_thread(task) };
	return prof_perf_sched_put_switch(sched, sink, &where, &fields,
					  kind_of(record->header.misc, task), err);
}
