#include "format/perf-script/sched.h"

#include "base/words.h"

static const struct prof_thread *thread_of(void *context, const struct prof_sched_task *task)
{
	struct prof_map *by_tid = context;
	const struct prof_thread *thread = prof_map_get_pointer(by_tid, task->tid);
	if (thread && prof_text_equal(thread->name->text, task->comm))
		return thread;
	char digits[PROF_NUMBER_ROOM];
	thread = prof_thread(PROF_TEXT(""),
			     prof_text_between(digits, prof_format_uint(digits, task->tid)),
			     task->comm);
	return prof_map_put(by_tid, task->tid, (uintptr_t)thread) ? thread : NULL;
}

static int64_t number_or(struct prof_text digits, int64_t otherwise)
{
	uint64_t number;
	return digits.len && prof_parse_uint(digits, &number) && number <= INT32_MAX
		       ? (int64_t)number
		       : otherwise;
}

static struct prof_perf_sched_fields fields_of(const struct prof_script_header *header)
{
	return (struct prof_perf_sched_fields){ .tid = number_or(header->tid, PROF_PERF_NO_TID),
						.cpu = number_or(header->cpu, PROF_PERF_NO_CPU) };
}

void prof_script_sched_open(struct prof_script_sched *self, enum prof_perf_topic topic,
			    const struct prof_script_header *header)
{
	struct prof_perf_sched_fields *fields = &self->fields;
	if (topic)
		*fields = fields_of(header);
	if (topic == PROF_PERF_SCHED_SWITCH &&
	    (!header->detail.len || !prof_sched_read_switch(header->detail, &fields->tasks)))
		topic = PROF_PERF_CONTEXT_SWITCH;
	if (topic == PROF_PERF_SCHED_WAKE &&
	    (!header->detail.len || !prof_sched_read_wake(header->detail, &fields->tasks.next)))
		topic = PROF_PERF_OTHER;
	fields->topic = topic;
}

/* perf does not print the flags that say so. */
static bool is_in_interrupt(const struct prof_record *sample)
{
	static const char *const entries[] = { "asm_sysvec_", "asm_common_interrupt",
					       "gic_handle_irq", "handle_softirqs",
					       "__do_softirq" };
	for (uint32_t i = 0; i < sample->depth; i++)
		for (size_t entry = 0; entry < PROF_COUNT_OF(entries); entry++)
			if (prof_text_starts(sample->stack[i]->name->text, entries[entry]))
				return true;
	return false;
}

int prof_script_sched_put_sample(struct prof_script_sched *self, struct prof_sink *sink,
				 struct prof_record *sample, struct prof_buf *attrs,
				 struct prof_error *err)
{
	struct prof_perf_sched_fields *fields = &self->fields;
	if (sink->wants & PROF_WANT_ATTRS)
		prof_perf_sched_add_attr(attrs, sample, fields);
	sample->attrs = prof_buf_text(attrs);
	if (prof_sink_put(sink, sample, err) < 0)
		return -1;
	fields->in_interrupt = fields->topic == PROF_PERF_SCHED_WAKE &&
			       sink->wants & PROF_WANT_EVENT_ATTRS && is_in_interrupt(sample);
	self->marks.context = &self->by_tid;
	self->marks.thread_of = thread_of;
	return prof_perf_sched_put_marks(&self->marks, sink, sample, fields, err);
}

bool prof_script_is_switch(const struct prof_script_header *header)
{
	return header->time.len && prof_text_starts(header->side_band, "PERF_RECORD_SWITCH");
}

int prof_script_sched_put_switch(struct prof_script_sched *self, struct prof_sink *sink,
				 const struct prof_script_header *header, struct prof_record *where,
				 struct prof_error *err)
{
	struct prof_text rest = header->side_band;
	prof_first_word(&rest);
	struct prof_text way = prof_first_word(&rest);
	enum prof_sched_kind kind = PROF_SCHED_RUNNING;
	if (prof_text_is(way, "OUT"))
		kind = prof_text_is(prof_first_word(&rest), "preempt") ? PROF_SCHED_PREEMPTED
								       : PROF_SCHED_BLOCKED;
	else if (!prof_text_is(way, "IN"))
		return 0;
	if (prof_num_parse(header->time, 9, &where->time) != PROF_PARSE_PLAIN)
		return prof_fail(err, "time does not fit in 64 bits: %.*s",
				 PROF_QUOTE(header->time));
	const struct prof_perf_sched_fields fields = fields_of(header);
	return prof_perf_sched_put_switch(&self->marks, sink, where, &fields, kind, err);
}

void prof_script_sched_free(struct prof_script_sched *self)
{
	prof_buf_free(&self->marks.attrs);
	prof_map_free(&self->by_tid);
}
