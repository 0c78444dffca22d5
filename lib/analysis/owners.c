#include "analysis/owners.h"

#include "record/meta.h"

struct prof_process {
	const struct prof_name *name;	    /* from its meta */
	const struct prof_name *works_for;  /* the pid whose device it is */
	uint32_t main_thread, first_thread; /* owners' numbers plus one */
	bool has_several_names;		    /* among its threads */
};

static bool has_process(struct prof_owner owner)
{
	return owner.thread && owner.thread->pid->text.len;
}

uint64_t prof_owner_key(struct prof_owner owner, enum prof_by by)
{
	if (by == PROF_BY_INPUT)
		return prof_map_pair(owner.input->index + 1, 0);
	if (by == PROF_BY_PROCESS ? !has_process(owner) : !owner.thread)
		return 0;
	return prof_map_pair(owner.input->index + 1, by == PROF_BY_PROCESS
							     ? owner.thread->pid->id
							     : owner.thread->identity->id);
}

static struct prof_process *find_process(const struct prof_owners *owners, struct prof_owner owner)
{
	uint64_t number = prof_map_get(&owners->by_pid, prof_owner_key(owner, PROF_BY_PROCESS));
	return number ? &owners->processes[number - 1] : NULL;
}

/* NULL if the owner has none, or memory ran out. */
static struct prof_process *add_process(struct prof_owners *owners, struct prof_owner owner)
{
	size_t count = owners->by_pid.count;
	if (has_process(owner) && !find_process(owners, owner) &&
	    PROF_GROW(owners->processes, owners->process_capacity, count + 1))
		prof_map_put(&owners->by_pid, prof_owner_key(owner, PROF_BY_PROCESS), count + 1);
	return find_process(owners, owner);
}

static void note_thread(struct prof_owners *owners, struct prof_owner owner, uint32_t number)
{
	uint32_t id = owner.thread->identity->id;
	prof_map_put(&owners->inputs_by_thread, id,
		     prof_map_get(&owners->inputs_by_thread, id) + 1);
	struct prof_process *process = add_process(owners, owner);
	if (!process)
		return;
	if (owner.thread->tid == owner.thread->pid)
		process->main_thread = number + 1;
	if (!process->first_thread)
		process->first_thread = number + 1;
	process->has_several_names |=
		owners->items[process->first_thread - 1].thread->name != owner.thread->name;
}

uint32_t prof_owners_add(struct prof_owners *owners, struct prof_owner owner)
{
	uint64_t key = prof_map_pair(owner.input->index,
				     owner.thread ? owner.thread->identity->id + 1 : 0);
	uint32_t number = (uint32_t)prof_map_get(&owners->by_thread, key) - 1;
	if (number == PROF_NO_OWNER) {
		if (!PROF_GROW(owners->items, owners->capacity, owners->count + 1) ||
		    !prof_map_put(&owners->by_thread, key, owners->count + 1))
			return PROF_NO_OWNER;
		number = (uint32_t)owners->count++;
		owners->items[number] = owner;
		if (owner.thread)
			note_thread(owners, owner, number);
	} else if (owner.thread && owner.thread != owner.thread->identity) {
		owners->items[number] = owner;
	}
	owners->last = owner;
	return owners->last_number = number;
}

void prof_owners_describe(struct prof_owners *owners, const struct prof_record *meta)
{
	struct prof_owner owner = { prof_inputs_see(&owners->inputs, meta), meta->thread };
	struct prof_process *process =
		prof_meta_is(meta, "process") ? add_process(owners, owner) : NULL;
	if (!process)
		return;
	struct prof_buf scratch = { 0 };
	process->name = prof_name_or_null(prof_attrs_text(meta->attrs, "name", &scratch));
	process->works_for = prof_name_or_null(prof_attrs_text(meta->attrs, "for", &scratch));
	prof_buf_free(&scratch);
}

struct prof_owner prof_owner_in_charge(const struct prof_owners *owners, struct prof_owner owner)
{
	if (!owner.thread)
		return owner;
	const struct prof_process *process = find_process(owners, owner);
	owner.thread = prof_thread_without_lane(owner.thread);
	if (process && process->works_for)
		owner.thread = prof_thread(process->works_for->text, owner.thread->tid->text,
					   owner.thread->name->text);
	return owner;
}

/* Linux calls a process after its main thread, whose name the others start with. */
static struct prof_text name_of_process(const struct prof_owners *owners, struct prof_owner owner)
{
	const struct prof_process *process = find_process(owners, owner);
	if (!process || process->name)
		return prof_name_text(process ? process->name : NULL);
	uint32_t thread = process->main_thread	       ? process->main_thread
			  : process->has_several_names ? 0
						       : process->first_thread;
	return thread ? owners->items[thread - 1].thread->name->text : PROF_TEXT("");
}

const struct prof_name *prof_owner_label(const struct prof_owners *owners, struct prof_owner owner,
					 enum prof_by by)
{
	if (by == PROF_BY_INPUT)
		return owner.input->name;
	if (!prof_owner_key(owner, by))
		return prof_name(by == PROF_BY_THREAD ? PROF_TEXT("(no thread)")
						      : PROF_TEXT("(no process)"));
	struct prof_buf label = { 0 }, scratch = { 0 };
	bool needs_input = owners->inputs.with_records > 1;
	if (by == PROF_BY_THREAD) {
		prof_buf_put_text(&label, prof_unescape(owner.thread->column, &scratch));
		needs_input =
			prof_map_get(&owners->inputs_by_thread, owner.thread->identity->id) > 1;
	} else {
		struct prof_text name = name_of_process(owners, owner);
		prof_buf_put_text(&label, owner.thread->pid->text);
		prof_buf_put(&label, "/", name.len > 0);
		prof_buf_put_text(&label, name);
		/* As prof-merge --timeline has named it. */
		needs_input &= !prof_text_ends(name, ")") ||
			       !prof_text_holds(name, owner.input->name->text.data);
	}
	if (needs_input)
		prof_buf_printf(&label, " (%s)", owner.input->name->text.data);
	const struct prof_name *name = prof_name(prof_buf_text(&label));
	prof_buf_free(&label);
	prof_buf_free(&scratch);
	return name;
}

/* Runs are kept in directories of their own, so those that all inputs share are left off. */
static struct prof_text role_of_input(const struct prof_inputs *inputs,
				      const struct prof_known_input *input)
{
	struct prof_text name = input->name->text;
	if (input->is_rank)
		return name;
	if (inputs->with_records == 1)
		return PROF_TEXT("(only input)");
	size_t shared = name.len;
	for (size_t i = 0; i < inputs->count; i++) {
		struct prof_text other = inputs->items[i]->name->text;
		if (!inputs->items[i]->has_records || inputs->items[i]->is_rank)
			continue;
		while (shared && (shared > other.len || name.data[shared - 1] != '/' ||
				  memcmp(name.data, other.data, shared) != 0))
			shared--;
	}
	return prof_text_between(name.data + (shared < name.len ? shared : 0),
				 name.data + name.len);
}

const struct prof_name *prof_owner_role(const struct prof_owners *owners, struct prof_owner owner,
					enum prof_by by)
{
	if (by == PROF_BY_INPUT)
		return prof_name(role_of_input(&owners->inputs, owner.input));
	if (!prof_owner_key(owner, by))
		return prof_owner_label(owners, owner, by);
	if (by == PROF_BY_PROCESS) {
		struct prof_text name = name_of_process(owners, owner);
		return prof_name(name.len ? name : PROF_TEXT("(unnamed processes)"));
	}
	const struct prof_thread *thread = prof_thread_without_lane(owner.thread);
	if (thread->name->text.len)
		return thread->name;
	return prof_name(thread->tid == thread->pid ? PROF_TEXT("(main thread)")
						    : PROF_TEXT("(unnamed threads)"));
}

void prof_owners_free(struct prof_owners *owners)
{
	prof_inputs_free(&owners->inputs);
	free(owners->items);
	free(owners->processes);
	prof_map_free(&owners->by_thread);
	prof_map_free(&owners->by_pid);
	prof_map_free(&owners->inputs_by_thread);
}
