/* The log has no threads, so each command takes the first job slot that is free. Builds are laid
 * end to end. */
#include "base/heap.h"
#include "format/ninja/log.h"
#include "record/meta.h"
#include "trace/outlet.h"

#define MILLISECOND 1000000

struct jobs {
	struct prof_outlet outlet;
	const struct prof_ninja_log *log;
	uint32_t build;
	int64_t origin, length; /* of that build, in milliseconds */
	struct prof_heap busy, idle;
	const struct prof_thread **threads;
	size_t count, capacity;
	struct prof_buf attrs, name;
};

static int compare_commands(const struct prof_ninja_step *a, const struct prof_ninja_step *b)
{
	return a->build != b->build   ? PROF_ORDER(a->build, b->build)
	       : a->start != b->start ? PROF_ORDER(a->start, b->start)
	       : a->end != b->end     ? PROF_ORDER(a->end, b->end)
				      : PROF_ORDER(a->command, b->command);
}

/* A command is named after its shortest output, since rewriting loses which came first. */
static int compare_steps(const void *left, const void *right)
{
	const struct prof_ninja_step *a = left, *b = right;
	int order = compare_commands(a, b);
	if (!order)
		order = PROF_ORDER(a->output->text.len, b->output->text.len);
	return order ? order : prof_text_compare(a->output->text, b->output->text);
}

/* NULL if memory ran out. */
static const struct prof_thread *take_slot(struct jobs *jobs, const struct prof_ninja_step *step)
{
	while (jobs->busy.count && -jobs->busy.items[0].weight <= step->start)
		prof_heap_push(&jobs->idle, 0, prof_heap_pop(&jobs->busy));
	uint32_t slot = jobs->idle.count ? prof_heap_pop(&jobs->idle) : (uint32_t)jobs->count;
	if (slot == jobs->count) {
		if (!PROF_GROW(jobs->threads, jobs->capacity, jobs->count + 1))
			return NULL;
		jobs->count++;
		jobs->name.len = 0;
		prof_buf_printf(&jobs->name, "job %zu", jobs->count);
		jobs->threads[slot] = prof_thread_numbered(1, slot + 1, prof_buf_text(&jobs->name));
	}
	return prof_heap_push(&jobs->busy, -(double)step->end, slot) ? jobs->threads[slot] : NULL;
}

static void begin_build(struct jobs *jobs, uint32_t build)
{
	jobs->build = build;
	jobs->origin += jobs->length;
	jobs->length = 0;
	while (jobs->busy.count)
		prof_heap_push(&jobs->idle, 0, prof_heap_pop(&jobs->busy));
}

static struct prof_text attrs_of(struct jobs *jobs, const struct prof_ninja_step *steps,
				 size_t count)
{
	struct prof_buf *attrs = &jobs->attrs;
	attrs->len = 0;
	if (!(jobs->outlet.sink->wants & PROF_WANT_EVENT_ATTRS))
		return prof_buf_text(attrs);
	prof_attrs_add_uint(attrs, PROF_TEXT("age"), jobs->log->last.build - jobs->build);
	for (size_t i = 1; i < count; i++)
		prof_attrs_add_text(attrs, PROF_TEXT("output"), steps[i].output->text);
	return prof_buf_text(attrs);
}

static int put_command(struct jobs *jobs, const struct prof_ninja_step *steps, size_t count,
		       struct prof_error *err)
{
	if (steps->build != jobs->build)
		begin_build(jobs, steps->build);
	jobs->length = PROF_MAX(jobs->length, steps->end);
	if (jobs->origin + jobs->length > INT64_MAX / MILLISECOND)
		return prof_fail_overflow(err);
	const struct prof_thread *thread = take_slot(jobs, steps);
	const struct prof_interval span = {
		.times = { prof_num_of((jobs->origin + steps->start) * MILLISECOND),
			   prof_num_of((jobs->origin + steps->end) * MILLISECOND) },
		.frame = &steps->output->bare,
		.attrs = attrs_of(jobs, steps, count),
	};
	if (!thread)
		return prof_fail_memory(err);
	return prof_outlet_put(&jobs->outlet, thread, &span, err) < 0
		       ? -1
		       : prof_outlet_put_leave(&jobs->outlet, thread, &span, err);
}

int prof_ninja_log_put(struct prof_ninja_log *log, struct prof_sink *sink, struct prof_error *err)
{
	if (!log->count)
		return 0;
	qsort(log->steps, log->count, sizeof *log->steps, compare_steps);
	struct jobs jobs = { .outlet.sink = sink, .log = log };
	int result =
		prof_put_meta_text(sink, "process", prof_thread_numbered(1, 1, PROF_TEXT("job 1")),
				   "name", PROF_TEXT("ninja"), err);
	for (size_t start = 0, end = 0; result == 0 && start < log->count; start = end) {
		while (end < log->count && !compare_commands(&log->steps[start], &log->steps[end]))
			end++;
		result = put_command(&jobs, log->steps + start, end - start, err);
	}
	prof_heap_free(&jobs.busy);
	prof_heap_free(&jobs.idle);
	free(jobs.threads);
	prof_buf_free(&jobs.attrs);
	prof_buf_free(&jobs.name);
	return result;
}
