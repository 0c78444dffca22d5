#include "format/perf-sched.h"

static bool is_event(struct prof_text event, const char *name)
{
	return prof_text_skip(&event, name) &&
	       (!event.len || event.data[0] == ':' || event.data[0] == '/' || event.data[0] == ',');
}

enum prof_perf_topic prof_perf_topic_of(struct prof_text event)
{
	prof_text_skip(&event, "software/");
	if (is_event(event, "context-switches") || is_event(event, "cs"))
		return PROF_PERF_CONTEXT_SWITCH;
	if (!prof_text_skip(&event, "sched:sched_"))
		return PROF_PERF_OTHER;
	if (is_event(event, "switch"))
		return PROF_PERF_SCHED_SWITCH;
	return is_event(event, "waking") || is_event(event, "wakeup") ||
			       is_event(event, "wakeup_new")
		       ? PROF_PERF_SCHED_WAKE
		       : PROF_PERF_OTHER;
}

/* Once its parent has reaped it, a thread has no TID to come back under. */
static bool is_exiting(const struct prof_record *sample)
{
	for (uint32_t i = 0; i < sample->depth; i++)
		if (prof_text_is(sample->stack[i]->name->text, "do_exit"))
			return true;
	return false;
}

static struct prof_sched departure_of(const struct prof_sched_switch *tasks)
{
	return (struct prof_sched){ prof_sched_kind_of_state(tasks->state), .state = tasks->state };
}

void prof_perf_sched_add_attr(struct prof_buf *attrs, const struct prof_record *sample,
			      const struct prof_perf_sched_fields *fields)
{
	struct prof_sched sched = { .kind = PROF_SCHED_LEAVING };
	if (fields->topic == PROF_PERF_OTHER || fields->topic == PROF_PERF_SCHED_WAKE ||
	    fields->tid <= 0 || !sample->has_time)
		return;
	if (fields->topic == PROF_PERF_SCHED_SWITCH)
		sched = departure_of(&fields->tasks);
	else if (is_exiting(sample))
		sched.kind = PROF_SCHED_EXITED;
	prof_attrs_add_sched(attrs, &sched);
}

static int put_mark(struct prof_perf_sched *self, struct prof_sink *sink,
		    const struct prof_record *where, const struct prof_thread *thread, int64_t cpu,
		    const struct prof_sched *sched, struct prof_error *err)
{
	if (!thread)
		return prof_fail_memory(err);
	if (!self->marks[sched->kind])
		self->marks[sched->kind] = prof_sched_frame(sched->kind);
	self->attrs.len = 0;
	if (sink->wants & PROF_WANT_EVENT_ATTRS) {
		prof_perf_start_attrs(&self->attrs, cpu);
		prof_attrs_add_sched(&self->attrs, sched);
	}
	const struct prof_record mark = {
		.kind = PROF_MARK,
		.has_time = true,
		.time = where->time,
		.thread = thread,
		.depth = 1,
		.stack = &self->marks[sched->kind],
		.attrs = prof_buf_text(&self->attrs),
		.line = where->line,
	};
	return prof_sink_put(sink, &mark, err);
}

static int put_named(struct prof_perf_sched *self, struct prof_sink *sink,
		     const struct prof_record *sample, const struct prof_sched_task *task,
		     int64_t cpu, const struct prof_sched *sched, struct prof_error *err)
{
	return task->tid ? put_mark(self, sink, sample, self->thread_of(self->context, task), cpu,
				    sched, err)
			 : 0;
}

int prof_perf_sched_put_marks(struct prof_perf_sched *self, struct prof_sink *sink,
			      const struct prof_record *sample,
			      const struct prof_perf_sched_fields *fields, struct prof_error *err)
{
	const struct prof_sched_switch *tasks = &fields->tasks;
	struct prof_sched sched = { .kind = PROF_SCHED_RUNNING };
	if (fields->topic < PROF_PERF_SCHED_SWITCH || !sample->has_time)
		return 0;
	if (fields->topic == PROF_PERF_SCHED_WAKE) {
		sched.kind = PROF_SCHED_WOKEN;
		if (fields->tid > 0 && !fields->in_interrupt)
			sched.by = sample->thread->column;
	} else if (fields->tid == PROF_PERF_NO_TID) {
		struct prof_sched left = departure_of(tasks);
		if (put_named(self, sink, sample, &tasks->prev, fields->cpu, &left, err) < 0)
			return -1;
	} else if (fields->tid != tasks->prev.tid) {
		/* In a container, tracepoints go by the host's TIDs, and samples by its own. */
		return 0;
	}
	return put_named(self, sink, sample, &tasks->next, fields->cpu, &sched, err);
}

int prof_perf_sched_put_switch(struct prof_perf_sched *self, struct prof_sink *sink,
			       const struct prof_record *where,
			       const struct prof_perf_sched_fields *fields,
			       enum prof_sched_kind kind, struct prof_error *err)
{
	const struct prof_sched sched = { .kind = kind };
	return fields->tid > 0
		       ? put_mark(self, sink, where, where->thread, fields->cpu, &sched, err)
		       : 0;
}
