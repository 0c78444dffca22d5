#include "trace/apart.h"

#include "record/inputs.h"
#include "record/meta.h"
#include "trace/flow-copies.h"

/* Above any pid that Linux gives out. Viewers prefer numbers to text. */
#define FIRST_NEW_PID 10000001

struct process {
	const struct prof_known_input *input;
	const struct prof_name *old_pid, *pid, *tag;
	const struct prof_name *name; /* or NULL */
};

struct apart {
	struct prof_sink sink;
	enum prof_apart naming;
	struct prof_inputs inputs;
	struct prof_flow_copies copies;
	struct prof_map taken; /* the name ids of all pids in the output */
	uint64_t next_pid;
	struct prof_buf text, attrs;

	struct process *processes;
	size_t capacity, named;
	/* By input and id: a place among the processes plus one, and the thread in the output. */
	struct prof_map by_pid, by_thread;
	const struct prof_known_input *last_input;
	const struct prof_thread *last_thread, *last_moved;
};

static struct process *process_of(struct apart *self, const struct prof_known_input *input,
				  const struct prof_record *rec)
{
	const struct prof_name *old_pid = rec->thread ? rec->thread->pid : prof_name(PROF_TEXT(""));
	uint64_t key = prof_map_pair(input->index, old_pid->id),
		 known = prof_map_get(&self->by_pid, key);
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
	if (!PROF_GROW(self->processes, self->capacity, count + 1) ||
	    !prof_map_put(&self->taken, pid->id, 1) || !prof_map_put(&self->by_pid, key, count + 1))
		return NULL;
	self->processes[count] = (struct process){ input, old_pid, pid, rec->input, NULL };
	return &self->processes[count];
}

/* Sets last_moved. Records without a thread count as the process with the empty pid. */
PROF_OUT_OF_LINE static bool move_thread(struct apart *self, const struct prof_known_input *input,
					 const struct prof_record *rec)
{
	const struct prof_thread *old = rec->thread;
	uint64_t key = prof_map_pair(input->index, old ? old->id + 1 : 0);
	self->last_input = input;
	self->last_thread = old;
	if ((self->last_moved = prof_map_get_pointer(&self->by_thread, key)) ||
	    (!old && self->naming == PROF_APART_UNNAMED))
		return true;
	const struct process *process = process_of(self, input, rec);
	if (!process)
		return false;
	self->last_moved =
		process->pid == process->old_pid
			? old
			: prof_thread(process->pid->text, prof_name_text(old ? old->tid : NULL),
				      prof_name_text(old ? old->name : NULL));
	return !self->last_moved ||
	       prof_map_put(&self->by_thread, key, (uintptr_t)self->last_moved);
}

static bool gets_name(const struct apart *self, const struct process *process)
{
	if (process->pid != process->old_pid)
		return self->naming != PROF_APART_UNNAMED;
	return self->naming == PROF_APART_NAME_ALL && process->pid->text.len &&
	       (process->tag || process->input->index);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct apart *self = (struct apart *)sink;
	const struct prof_known_input *input = prof_inputs_see(&self->inputs, rec);
	if (rec->kind == PROF_META && !rec->thread)
		return prof_sink_put(sink->next, rec, err);
	if ((input != self->last_input || rec->thread != self->last_thread) &&
	    !move_thread(self, input, rec))
		return prof_fail_memory(err);
	if (rec->kind == PROF_META && prof_meta_is(rec, "process")) {
		struct process *process = process_of(self, input, rec);
		if (!process)
			return prof_fail_memory(err);
		process->name = prof_name_or_null(prof_attrs_text(rec->attrs, "name", &self->text));
		if (gets_name(self, process))
			return 0;
	}
	bool may_link =
		rec->attrs.len && rec->kind != PROF_META && self->naming != PROF_APART_UNNAMED;
	if (self->last_moved == rec->thread && !may_link)
		return prof_sink_put(sink->next, rec, err);
	struct prof_record moved = *rec;
	/* A copy is told by its threads, so before they change. */
	if (may_link)
		prof_flow_copies_rename(&self->copies, &moved);
	moved.thread = self->last_moved;
	return prof_sink_put(sink->next, &moved, err);
}

static int put_name(struct apart *self, const struct process *process, struct prof_error *err)
{
	struct prof_buf *name = &self->text;
	name->len = self->attrs.len = 0;
	prof_buf_put_text(name, prof_name_text(process->name));
	prof_buf_printf(name, "%s(%s", process->name ? " " : "", process->input->name->text.data);
	if (process->pid != process->old_pid && process->old_pid->text.len)
		prof_buf_printf(name, ", pid %s", process->old_pid->text.data);
	prof_buf_putc(name, ')');
	prof_attrs_add_text(&self->attrs, PROF_TEXT("name"), prof_buf_text(name));
	const struct prof_frame *kind = prof_frame_named(PROF_TEXT("process"));
	const struct prof_record meta = {
		.kind = PROF_META,
		.thread = prof_thread(process->pid->text, PROF_TEXT(""), PROF_TEXT("")),
		.input = process->tag ? process->input->name : NULL,
		.depth = 1,
		.stack = &kind,
		.attrs = prof_buf_text(&self->attrs),
	};
	return prof_sink_put(self->sink.next, &meta, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct apart *self = (struct apart *)sink;
	prof_inputs_end_input(&self->inputs);
	prof_flow_copies_end_input(&self->copies);
	for (; self->named < self->by_pid.count; self->named++)
		if (gets_name(self, &self->processes[self->named]) &&
		    put_name(self, &self->processes[self->named], err))
			return -1;
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct apart *self = (struct apart *)sink;
	prof_inputs_free(&self->inputs);
	prof_flow_copies_free(&self->copies);
	prof_map_free(&self->taken);
	prof_map_free(&self->by_pid);
	prof_map_free(&self->by_thread);
	prof_buf_free(&self->text);
	prof_buf_free(&self->attrs);
	free(self->processes);
}

struct prof_sink *prof_inputs_apart_new(enum prof_apart naming, struct prof_sink *next)
{
	const struct prof_sink methods = {
		.wants = PROF_WANT_INPUTS, .put = put, .end_input = end_input, .release = release
	};
	struct apart *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	prof_filter_keep_verbatim(&self->sink);
	self->naming = naming;
	self->next_pid = FIRST_NEW_PID;
	return &self->sink;
}
