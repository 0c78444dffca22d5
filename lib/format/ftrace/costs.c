/* What a timeline cannot hold of the kernel's events, since it has values: the readings of
 * counters, and the time that threads spent on a CPU. */
#include "base/note.h"
#include "format/ftrace/kernel.h"
#include "record/meta.h"

/* Time that is left out is worth a note from this share of what is counted. */
#define NOTED_FRACTION 20

struct costs {
	struct prof_kernel *kernel;
	const struct prof_timeline *timeline;
	const struct prof_metric *sched;
	struct prof_record rec;
	struct prof_buf attrs;
	prof_wide counted, unended;
};

static int put(struct costs *costs, const struct prof_name *name, struct prof_value value,
	       struct prof_error *err)
{
	const struct prof_frame *frame = &name->bare;
	costs->rec.stack = &frame;
	costs->rec.values = &value;
	costs->rec.attrs = prof_buf_text(&costs->attrs);
	int result = prof_sink_put(costs->timeline->sink, &costs->rec, err);
	costs->rec.stack = NULL;
	costs->rec.values = NULL;
	return result;
}

static void start_record(struct costs *costs, enum prof_kind kind, int64_t time,
			 const struct prof_thread *thread)
{
	costs->rec.kind = kind;
	costs->rec.time.whole = time;
	costs->rec.thread = prof_timeline_named(costs->timeline, thread);
	costs->attrs.len = 0;
	if (costs->kernel->attrs)
		prof_buf_puts(&costs->attrs, costs->kernel->attrs);
}

/* A counter is its process's, whichever thread writes it. */
static int put_counter(struct costs *costs, const struct prof_kernel_event *event,
		       struct prof_error *err)
{
	start_record(costs, PROF_MARK, event->time, prof_kernel_process(event->subject));
	const struct prof_metric *metric = prof_metric(event->name->text, PROF_TEXT("count"));
	return put(costs, event->name, (struct prof_value){ metric, event->value }, err);
}

/* It goes by the thread's name at the time, which a later exec does not change. */
static int put_slice(struct costs *costs, struct prof_kernel_task *task,
		     const struct prof_kernel_event *event, const struct prof_kernel_cpu *cpu,
		     struct prof_error *err)
{
	struct prof_value value = { .metric = costs->sched };
	if (__builtin_sub_overflow(event->time, cpu->since, &value.amount.whole))
		return prof_fail_overflow(err);
	if (event->kind == PROF_KERNEL_STOP) {
		costs->unended += value.amount.whole;
		return 0;
	}
	costs->counted += value.amount.whole;
	start_record(costs, PROF_SAMPLE, cpu->since, prof_kernel_task_thread(task));
	if (costs->timeline->sink->wants & PROF_WANT_ATTRS) {
		prof_attrs_append(&costs->attrs, PROF_TEXT("cpu:="));
		prof_buf_put_uint(&costs->attrs, event->cpu);
	}
	const struct prof_name *name = event->comm ? event->comm
				       : cpu->comm ? cpu->comm
						   : task->name;
	return put(costs, name ? name : prof_name(PROF_TEXT("[unknown]")), value, err);
}

static int put_event(void *context, const struct prof_kernel_event *event,
		     const struct prof_kernel_cpu *cpu, struct prof_error *err)
{
	struct costs *costs = context;
	/* If another thread leaves than had come, nobody knows how long either ran. */
	bool ends_slice = (event->kind == PROF_KERNEL_SWITCH || event->kind == PROF_KERNEL_STOP) &&
			  cpu->is_known && cpu->tid && cpu->tid == event->tid;
	if (!ends_slice)
		return event->kind == PROF_KERNEL_COUNTER ? put_counter(costs, event, err) : 0;
	struct prof_kernel_task *task = prof_kernel_task(&costs->kernel->tasks, event->tid);
	return task ? put_slice(costs, task, event, cpu, err) : prof_fail_memory(err);
}

int prof_kernel_put_rest(struct prof_kernel *kernel, const struct prof_timeline *timeline,
			 struct prof_error *err)
{
	struct costs costs = {
		.kernel = kernel,
		.timeline = timeline,
		.sched = prof_metric(PROF_TEXT("sched"), PROF_TEXT("ns")),
		.rec = { .has_time = true, .depth = 1, .value_count = 1 },
	};
	int result =
		prof_kernel_events_read(&kernel->events, kernel->shift, put_event, &costs, err);
	prof_buf_free(&costs.attrs);
	if (result < 0)
		return -1;
	if (costs.unended * NOTED_FRACTION > costs.counted)
		prof_note("%s: sched leaves out %.3f ms of threads that were still running at the "
			  "end",
			  kernel->file, (double)costs.unended / 1e6);
	return prof_put_warning(timeline->sink, kernel->file, "lost", kernel->losses, err,
				"events of the kernel are missing, and so are spans and time on a "
				"CPU; record with a larger buffer and no filter");
}
