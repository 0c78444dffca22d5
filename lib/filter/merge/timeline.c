#include "filter/merge/timeline.h"

#include "base/map.h"
#include "record/meta.h"
#include "trace/clock.h"
#include "trace/flow-copies.h"

/* Above any pid that Linux gives out. Viewers prefer numbers to text. */
#define FIRST_NEW_PID 10000001

struct process {
	const struct prof_name *old_pid, *pid;
	const struct prof_name *name; /* or NULL */
};

struct timeline {
	struct prof_sink sink;
	struct prof_map taken; /* the name ids of all pids in the output */
	uint64_t next_pid, input;
	struct prof_flow_copies copies;
	struct prof_buf text;

	/* Of the current input. The maps give a place plus one. */
	struct process *processes;
	const struct prof_thread **threads;
	size_t process_capacity, thread_capacity;
	struct prof_map by_pid, by_thread;
};

static struct process *process_of(struct timeline *self, const struct prof_name *old_pid)
{
	uint64_t known = prof_map_get(&self->by_pid, old_pid->id);
	if (known)
		return &self->processes[known - 1];
	const struct prof_name *pid = old_pid;
	while (prof_map_get(&self->taken, pid->id)) {
		char digits[PROF_NUMBER_ROOM];
		pid = prof_name(
			prof_text_between(digits, prof_format_uint(digits, self->next_pid++)));
		if (prof_memory_check(&(struct prof_error){ 0 }))
			return NULL;
	}
	size_t count = self->by_pid.count;
	if (!PROF_GROW(self->processes, self->process_capacity, count + 1) ||
	    !prof_map_put(&self->taken, pid->id, 1) ||
	    !prof_map_put(&self->by_pid, old_pid->id, count + 1))
		return NULL;
	self->processes[count] = (struct process){ .old_pid = old_pid, .pid = pid };
	return &self->processes[count];
}

/* Records without a thread count as the process with the empty pid. */
static bool move_thread(struct timeline *self, const struct prof_thread **thread)
{
	const struct prof_thread *old = *thread;
	uint64_t key = old ? (uint64_t)old->id + 1 : 0, known = prof_map_get(&self->by_thread, key);
	if (known) {
		*thread = self->threads[known - 1];
		return true;
	}
	if (!old)
		old = prof_thread_parse(PROF_TEXT(""));
	const struct process *process = process_of(self, old->pid);
	size_t count = self->by_thread.count;
	if (!process || !PROF_GROW(self->threads, self->thread_capacity, count + 1))
		return false;
	if (process->pid != old->pid)
		*thread = prof_thread(process->pid->text, old->tid->text, old->name->text);
	self->threads[count] = *thread;
	return prof_map_put(&self->by_thread, key, count + 1);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct timeline *self = (struct timeline *)sink;
	if (rec->kind == PROF_META && !rec->thread)
		return prof_sink_put(sink->next, rec, err);
	struct prof_record moved = *rec;
	prof_flow_copies_rename(&self->copies, &moved);
	if (!move_thread(self, &moved.thread))
		return prof_fail_memory(err);
	if (moved.thread == rec->thread || !prof_meta_is(rec, "process"))
		return prof_sink_put(sink->next, &moved, err);
	struct process *process = process_of(self, rec->thread->pid);
	if (!process)
		return prof_fail_memory(err);
	process->name = prof_name_or_null(prof_attrs_text(rec->attrs, "name", &self->text));
	return 0;
}

/* A process that got a new pid says in its name where it came from. */
static int put_name(struct timeline *self, const struct process *process, struct prof_error *err)
{
	struct prof_buf *name = &self->text;
	name->len = 0;
	prof_buf_put_text(name, prof_name_text(process->name));
	prof_buf_printf(name, "%s(input %ju", process->name ? " " : "", (uintmax_t)self->input);
	if (process->old_pid->text.len)
		prof_buf_puts(name, ", pid ");
	prof_buf_put_text(name, process->old_pid->text);
	prof_buf_putc(name, ')');
	return prof_put_meta_text(self->sink.next, "process",
				  prof_thread(process->pid->text, PROF_TEXT(""), PROF_TEXT("")),
				  "name", prof_buf_text(name), err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct timeline *self = (struct timeline *)sink;
	prof_flow_copies_end_input(&self->copies);
	self->input += self->by_pid.count > 0;
	for (size_t i = 0; i < self->by_pid.count; i++)
		if (self->processes[i].pid != self->processes[i].old_pid &&
		    put_name(self, &self->processes[i], err))
			return -1;
	prof_map_free(&self->by_pid);
	prof_map_free(&self->by_thread);
	self->by_pid = self->by_thread = (struct prof_map){ 0 };
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct timeline *self = (struct timeline *)sink;
	prof_map_free(&self->taken);
	prof_flow_copies_free(&self->copies);
	prof_map_free(&self->by_pid);
	prof_map_free(&self->by_thread);
	prof_buf_free(&self->text);
	free(self->processes);
	free(self->threads);
}

struct prof_sink *prof_timeline_new(struct prof_sink *next)
{
	const struct prof_sink methods = { .put = put, .end_input = end_input, .release = release };
	struct timeline *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->next_pid = FIRST_NEW_PID;
	return prof_one_clock_new(&self->sink);
}
