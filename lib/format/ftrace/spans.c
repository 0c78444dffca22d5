/* Gives the kernel's events to a timeline. They are read twice: first to learn the threads, and
 * which begins have lost their ends. */
#include "analysis/spans.h"

#include "format/ftrace/kernel.h"
#include "trace/sched.h"

struct replay {
	struct prof_kernel *kernel;
	struct prof_timeline *timeline;
	uint64_t begins, begins_before_loss;
	struct prof_map operations; /* by group: the name of its open begin, or CLOSED */
	const struct prof_frame *sched_frames[PROF_SCHED_KIND_COUNT];
	struct prof_interval interval;
	struct prof_buf attrs;
};

#define CLOSED 1

static int push(struct replay *replay, struct prof_kernel_task *task, const struct prof_name *name,
		struct prof_error *err)
{
	if (task->depth == PROF_MAX_DEPTH)
		return prof_fail(err, "spans nest deeper than the limit of %d", PROF_MAX_DEPTH);
	if (!PROF_GROW(task->open, task->capacity, task->depth + 1))
		return prof_fail_memory(err);
	task->open[task->depth++] = (struct prof_kernel_begin){ name, replay->begins++ };
	return 0;
}

static int survey(void *context, const struct prof_kernel_event *event,
		  const struct prof_kernel_cpu *cpu, struct prof_error *err)
{
	struct replay *replay = context;
	struct prof_kernel_tasks *tasks = &replay->kernel->tasks;
	struct prof_kernel_task *task = prof_kernel_task(tasks, event->tid);
	if (!task)
		return prof_fail_memory(err);
	bool is_switch = event->kind == PROF_KERNEL_SWITCH;
	if (event->kind == PROF_KERNEL_LOSS ||
	    (is_switch && cpu->is_known && cpu->tid != event->tid)) {
		replay->kernel->losses++;
		replay->begins_before_loss = replay->begins;
	}
	if (is_switch || event->kind == PROF_KERNEL_WAKE) {
		prof_kernel_task_set_name(task, event->comm, PROF_KERNEL_RECORDED);
		prof_kernel_task_set_name(prof_kernel_task(tasks, event->subject), event->name,
					  PROF_KERNEL_RECORDED);
		return 0;
	}
	/* Drivers give their counters to any process. */
	if (event->kind != PROF_KERNEL_COUNTER || event->subject == event->tid)
		prof_kernel_task_set_pid(task, event->subject, PROF_KERNEL_HEARSAY);
	task->depth -= event->kind == PROF_KERNEL_END && task->depth;
	return event->kind == PROF_KERNEL_BEGIN ? push(replay, task, event->name, err) : 0;
}

/* A begin that is still open, and came before a loss, may have ended long ago. As a span it would
 * pass for the caller of all that its thread did later. */
static void set_broken_aside(const struct replay *replay, struct prof_kernel_task *task)
{
	task->broken = task->open;
	while (task->broken_count < task->depth &&
	       task->broken[task->broken_count].number < replay->begins_before_loss)
		task->broken_count++;
	task->open = NULL;
	task->depth = task->capacity = 0;
}

static struct prof_buf *start_attrs(struct replay *replay)
{
	replay->attrs.len = 0;
	if (replay->kernel->attrs)
		prof_buf_puts(&replay->attrs, replay->kernel->attrs);
	return &replay->attrs;
}

static int add(struct replay *replay, struct prof_kernel_task *task, enum prof_interval_kind kind,
	       const struct prof_frame *frame, struct prof_error *err)
{
	struct prof_interval *interval = &replay->interval;
	task->last_time = interval->times.start.whole;
	interval->kind = kind;
	interval->thread = task->thread ? task->thread : prof_kernel_task_thread(task);
	interval->frame = frame;
	interval->attrs = prof_buf_text(&replay->attrs);
	return prof_timeline_add(replay->timeline, interval, err);
}

static bool wants_attrs(const struct replay *replay)
{
	return replay->timeline->sink->wants & PROF_WANT_EVENT_ATTRS;
}

static void add_cpu(struct prof_buf *attrs, const struct prof_kernel_event *event)
{
	prof_attrs_append(attrs, PROF_TEXT("cpu:="));
	prof_buf_put_uint(attrs, event->cpu);
}

static int add_begin(struct replay *replay, struct prof_kernel_task *task,
		     const struct prof_name *name, struct prof_error *err)
{
	struct prof_buf *attrs = start_attrs(replay);
	if (task->next_broken < task->broken_count &&
	    task->broken[task->next_broken].number == replay->begins) {
		task->next_broken++;
		replay->begins++;
		prof_attrs_append(attrs, PROF_TEXT(PROF_UNCLOSED));
		return add(replay, task, PROF_INTERVAL_POINT, &name->bare, err);
	}
	return push(replay, task, name, err) < 0
		       ? -1
		       : add(replay, task, PROF_INTERVAL_BEGIN, &name->bare, err);
}

/* An end gets a name, lest it close a span that another source has on the same thread. */
static int add_end(struct replay *replay, struct prof_kernel_task *task, struct prof_error *err)
{
	replay->attrs.len = 0;
	if (task->depth)
		return add(replay, task, PROF_INTERVAL_END, &task->open[--task->depth].name->bare,
			   err);
	start_attrs(replay);
	return add(replay, task, PROF_INTERVAL_END, prof_frame_named(PROF_TEXT(PROF_UNMATCHED_END)),
		   err);
}

static int add_point(struct replay *replay, struct prof_kernel_task *task,
		     const struct prof_kernel_event *event, struct prof_error *err)
{
	struct prof_buf *attrs = start_attrs(replay);
	if (wants_attrs(replay)) {
		add_cpu(attrs, event);
		if (event->track)
			prof_attrs_add_text(attrs, PROF_TEXT("track"), event->track->text);
		prof_attrs_append(attrs, event->attrs);
	}
	return add(replay, task, PROF_INTERVAL_POINT, &event->name->bare, err);
}

static uint64_t group_of(const struct prof_kernel_event *event)
{
	struct prof_text name = (event->track ? event->track : event->name)->text;
	const uint64_t parts[] = { prof_hash(name.data, name.len), event->subject,
				   (uint64_t)event->value.whole, event->track != NULL };
	return prof_hash(parts, sizeof parts) | 1;
}

/* Such operations do not nest: Android's wake locks begin many times and end once. */
static int add_async(struct replay *replay, struct prof_kernel_task *task,
		     const struct prof_kernel_event *event, struct prof_error *err)
{
	bool is_begin = event->kind == PROF_KERNEL_ASYNC_BEGIN;
	uint64_t group = replay->kernel->pairs_async ? group_of(event) : 0;
	bool is_open = prof_map_get(&replay->operations, group) > CLOSED;
	bool is_edge = group && is_begin != is_open;
	struct prof_buf *attrs = start_attrs(replay);
	if (is_edge && !is_begin) {
		attrs->len = 0;
	} else if (wants_attrs(replay)) {
		prof_attrs_append(attrs,
				  is_begin ? PROF_TEXT("async=begin") : PROF_TEXT("async=end"));
		prof_attrs_add_num(attrs, PROF_TEXT("cookie"), event->value);
		if (event->track)
			prof_attrs_add_text(attrs, PROF_TEXT("track"), event->track->text);
	}
	if (!is_edge)
		return add(replay, task, PROF_INTERVAL_POINT, &event->name->bare, err);
	const struct prof_name *name =
		is_begin ? event->name : prof_map_get_pointer(&replay->operations, group);
	if (!prof_map_put(&replay->operations, group, is_begin ? (uintptr_t)name : CLOSED))
		return prof_fail_memory(err);
	replay->interval.group = group;
	int result = add(replay, task, is_begin ? PROF_INTERVAL_BEGIN : PROF_INTERVAL_END,
			 &name->bare, err);
	replay->interval.group = 0;
	return result;
}

static bool is_real(uint32_t tid)
{
	return tid && tid != PROF_KERNEL_UNKNOWN;
}

/* sched_waking and sched_wakeup tell of one wake-up, and the first knows who caused it. */
static int add_sched(struct replay *replay, uint32_t tid, const struct prof_kernel_event *event,
		     const struct prof_sched *sched, struct prof_error *err)
{
	if (!is_real(tid))
		return 0;
	struct prof_kernel_task *task = prof_kernel_task(&replay->kernel->tasks, tid);
	if (!task)
		return prof_fail_memory(err);
	if (task->was_woken && sched->kind == PROF_SCHED_WOKEN)
		return 0;
	task->was_woken = sched->kind == PROF_SCHED_WOKEN;
	struct prof_buf *attrs = start_attrs(replay);
	if (wants_attrs(replay)) {
		add_cpu(attrs, event);
		prof_attrs_add_sched(attrs, sched);
	}
	return add(replay, task, PROF_INTERVAL_POINT, replay->sched_frames[sched->kind], err);
}

static int add_switch(struct replay *replay, const struct prof_kernel_event *event,
		      struct prof_error *err)
{
	struct prof_text state = prof_name_text(event->state);
	const struct prof_sched out = { .kind = prof_sched_kind_of_state(state), .state = state };
	const struct prof_sched in = { .kind = PROF_SCHED_RUNNING };
	return add_sched(replay, event->tid, event, &out, err) < 0
		       ? -1
		       : add_sched(replay, event->subject, event, &in, err);
}

static int add_wake(struct replay *replay, struct prof_kernel_task *task,
		    const struct prof_kernel_event *event, struct prof_error *err)
{
	struct prof_sched sched = { .kind = PROF_SCHED_WOKEN };
	if (is_real(event->tid) && !event->in_interrupt)
		sched.by = prof_kernel_task_thread(task)->column;
	return add_sched(replay, event->subject, event, &sched, err);
}

static int add_event(void *context, const struct prof_kernel_event *event,
		     const struct prof_kernel_cpu *cpu, struct prof_error *err)
{
	(void)cpu;
	struct replay *replay = context;
	struct prof_kernel_task *task = prof_kernel_task(&replay->kernel->tasks, event->tid);
	if (!task)
		return prof_fail_memory(err);
	replay->interval.times.start.whole = replay->interval.times.end.whole = event->time;
	switch (event->kind) {
	case PROF_KERNEL_BEGIN:
		return add_begin(replay, task, event->name, err);
	case PROF_KERNEL_END:
		return add_end(replay, task, err);
	case PROF_KERNEL_ASYNC_BEGIN:
	case PROF_KERNEL_ASYNC_END:
		return add_async(replay, task, event, err);
	case PROF_KERNEL_POINT:
		return add_point(replay, task, event, err);
	case PROF_KERNEL_SWITCH:
		return add_switch(replay, event, err);
	case PROF_KERNEL_WAKE:
		return add_wake(replay, task, event, err);
	default:
		return 0;
	}
}

/* A recording is a window of time, so spans that are open at its end are no sign of a cut. */
static int close_spans(struct replay *replay, struct prof_kernel_task *task, struct prof_error *err)
{
	replay->interval.times.start.whole = replay->interval.times.end.whole = task->last_time;
	replay->attrs.len = 0;
	prof_buf_puts(&replay->attrs, PROF_UNCLOSED);
	while (task->depth)
		if (add(replay, task, PROF_INTERVAL_END, &task->open[--task->depth].name->bare,
			err) < 0)
			return -1;
	return 0;
}

static int replay_events(struct replay *replay, struct prof_error *err)
{
	struct prof_kernel *kernel = replay->kernel;
	struct prof_kernel_tasks *tasks = &kernel->tasks;
	if (prof_kernel_events_read(&kernel->events, kernel->shift, survey, replay, err) < 0)
		return -1;
	prof_kernel_tasks_settle(tasks);
	for (size_t i = 0; i < tasks->count; i++)
		set_broken_aside(replay, tasks->all[i]);
	replay->begins = 0;
	if (prof_kernel_events_read(&kernel->events, kernel->shift, add_event, replay, err) < 0)
		return -1;
	for (size_t i = 0; i < tasks->count; i++)
		if (close_spans(replay, tasks->all[i], err) < 0)
			return -1;
	return 0;
}

int prof_kernel_add_to(struct prof_kernel *kernel, struct prof_timeline *timeline,
		       struct prof_error *err)
{
	struct replay replay = { .kernel = kernel, .timeline = timeline };
	for (unsigned kind = 0; kind < PROF_SCHED_KIND_COUNT; kind++)
		replay.sched_frames[kind] = prof_sched_frame((enum prof_sched_kind)kind);
	if (__builtin_add_overflow(kernel->shift, kernel->clock_offset, &kernel->shift))
		return prof_fail(err, "the kernel's clock is too far from the trace's");
	int result = replay_events(&replay, err);
	prof_map_free(&replay.operations);
	prof_buf_free(&replay.attrs);
	return result;
}
