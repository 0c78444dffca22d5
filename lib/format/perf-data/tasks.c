#include "format/perf-data/tasks.h"

struct mapping {
	int32_t pid;
	uint64_t start, size, offset;
	struct prof_text path;
	struct prof_module_key key;
};

struct prof_perf_task *prof_perf_task(struct prof_perf_tasks *tasks, int32_t pid, int32_t tid)
{
	size_t number = prof_map_get(&tasks->by_tid, (uint32_t)tid);
	if (!number) {
		number = tasks->by_tid.count + 1;
		if (!PROF_GROW(tasks->list, tasks->capacity, number) ||
		    !(tasks->list[number - 1] =
			      prof_arena_alloc(&tasks->arena, sizeof **tasks->list)))
			return NULL;
		prof_map_put(&tasks->by_tid, (uint32_t)tid, number);
	}
	struct prof_perf_task *task = tasks->list[number - 1];
	if (task->pid != pid)
		task->thread = NULL;
	task->pid = pid;
	task->tid = tid;
	return task;
}

struct prof_perf_task *prof_perf_known_task(const struct prof_perf_tasks *tasks, int32_t tid)
{
	uint64_t number = prof_map_get(&tasks->by_tid, (uint32_t)tid);
	return number ? tasks->list[number - 1] : NULL;
}

bool prof_perf_is_thread_of(const struct prof_perf_tasks *tasks, int32_t pid, int32_t tid)
{
	const struct prof_perf_task *task = prof_perf_known_task(tasks, tid);
	return task && task->pid == pid;
}

const struct prof_thread *prof_perf_task_thread(struct prof_perf_task *task)
{
	if (task->thread)
		return task->thread;
	char made[PROF_NUMBER_ROOM] = "swapper";
	if (task->tid)
		snprintf(made, sizeof made, ":%d", task->tid);
	struct prof_text name = task->command ? task->command->text : prof_text_of(made);
	return task->thread = prof_thread_numbered(task->pid, task->tid, name);
}

void prof_perf_memory_drop(struct prof_perf_memory **memory)
{
	if (*memory && !--(*memory)->users) {
		prof_space_free(&(*memory)->space);
		free(*memory);
	}
	*memory = NULL;
}

/* A space that no other process sees, or NULL. */
static struct prof_space *own_space(struct prof_perf_tasks *tasks, int32_t pid)
{
	struct prof_perf_task *process = prof_perf_task(tasks, pid, pid);
	if (!process)
		return NULL;
	if (process->memory && process->memory->users == 1)
		return &process->memory->space;
	struct prof_perf_memory *copy = prof_alloc(1, sizeof *copy);
	if (!copy)
		return NULL;
	copy->users = 1;
	if (process->memory)
		prof_space_copy(&copy->space, &process->memory->space);
	prof_perf_memory_drop(&process->memory);
	process->memory = copy;
	return &copy->space;
}

static int map(struct prof_perf_tasks *tasks, struct prof_space *space,
	       const struct mapping *mapping, struct prof_error *err)
{
	struct prof_module *module = prof_symbolizer_module(tasks->symbolizer, &mapping->key);
	if (!space || !module)
		return prof_fail_memory(err);
	uint64_t limit = mapping->start + PROF_MIN(mapping->size, UINT64_MAX - mapping->start);
	prof_space_map(space, mapping->start, limit, mapping->offset, module);
	return 0;
}

static void describe_kernel_mapping(struct mapping *mapping)
{
	struct prof_module_key *key = &mapping->key;
	struct prof_text anchor = mapping->path;
	key->limit = mapping->start + mapping->size;
	if (prof_text_skip(&anchor, PROF_KERNEL)) {
		key->kind = PROF_MODULE_KERNEL;
		key->path = prof_name(PROF_TEXT(PROF_KERNEL));
		key->anchor = prof_name(anchor);
		key->start = mapping->offset;
		/* Code that runs at boot lies beyond the recorded end. */
		mapping->size = UINT64_MAX;
		return;
	}
	bool is_driver =
		prof_text_starts(mapping->path, "/") || prof_text_starts(mapping->path, "[");
	key->kind = is_driver ? PROF_MODULE_DRIVER : PROF_MODULE_FUNCTION;
	key->start = mapping->start;
	mapping->offset = 0;
}

static bool is_anonymous(struct prof_text path)
{
	static const char *const prefixes[] = { "//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
						"/memfd:", "[heap]",	"[stack",	  "[anon" };
	for (size_t i = 0; i < PROF_COUNT_OF(prefixes); i++)
		if (prof_text_starts(path, prefixes[i]))
			return true;
	return false;
}

static void describe_user_mapping(struct mapping *mapping)
{
	if (is_anonymous(mapping->path) && !mapping->key.build_id) {
		char path[64];
		snprintf(path, sizeof path, "/tmp/perf-%d.map", mapping->pid);
		mapping->key = (struct prof_module_key){ .kind = PROF_MODULE_JIT,
							 .path = prof_name(prof_text_of(path)) };
	} else if (prof_text_is(mapping->path, "[vdso]")) {
		mapping->offset = 0;
		if (mapping->start <= UINT32_MAX) /* not the one whose build id is recorded */
			mapping->key.path = prof_name(PROF_TEXT("[vdso32]"));
	}
}

static void take_file_identity(struct prof_perf_fields *fields, uint16_t misc,
			       struct prof_module_key *key)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		size_t len = prof_perf_u32(fields) & 0xff;
		key->build_id = prof_perf_build_id(prof_perf_take(fields, 20), len);
	} else {
		prof_perf_u64(fields); /* device */
		key->inode = prof_perf_u64(fields);
		key->generation = prof_perf_u64(fields);
	}
	prof_perf_u64(fields); /* protection and flags */
}

static int apply_mmap(struct prof_perf_tasks *tasks, struct perf_event_header header,
		      struct prof_perf_fields *fields, struct prof_error *err)
{
	struct mapping mapping = { .pid = (int32_t)prof_perf_u32(fields) };
	prof_perf_u32(fields); /* tid */
	mapping.start = prof_perf_u64(fields);
	mapping.size = prof_perf_u64(fields);
	mapping.offset = prof_perf_u64(fields);
	if (header.type == PERF_RECORD_MMAP2)
		take_file_identity(fields, header.misc, &mapping.key);
	mapping.path = prof_perf_string(prof_perf_take_rest(fields));
	mapping.key.path = prof_name_or_null(mapping.path);
	if (!mapping.key.path || header.misc & PERF_RECORD_MISC_MMAP_DATA)
		return 0;
	switch (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		describe_kernel_mapping(&mapping);
		return map(tasks, &tasks->kernel, &mapping, err);
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return 0;
	default:
		describe_user_mapping(&mapping);
		return map(tasks, own_space(tasks, mapping.pid), &mapping, err);
	}
}

/* Code that the kernel made, such as a BPF program. */
static int apply_ksymbol(struct prof_perf_tasks *tasks, struct prof_perf_fields *fields,
			 struct prof_error *err)
{
	struct mapping mapping = { .start = prof_perf_u64(fields),
				   .key.kind = PROF_MODULE_FUNCTION };
	mapping.size = prof_perf_u32(fields);
	uint32_t flags = prof_perf_u32(fields) >> 16;
	mapping.key.path = prof_name_or_null(prof_perf_string(prof_perf_take_rest(fields)));
	if (!mapping.key.path || flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		mapping.key = (struct prof_module_key){ .kind = PROF_MODULE_NONE };
	return map(tasks, &tasks->kernel, &mapping, err);
}

static int apply_comm(struct prof_perf_tasks *tasks, uint16_t misc, struct prof_perf_fields *fields,
		      struct prof_error *err)
{
	int32_t pid = (int32_t)prof_perf_u32(fields), tid = (int32_t)prof_perf_u32(fields);
	struct prof_perf_task *task = prof_perf_task(tasks, pid, tid);
	if (!task)
		return prof_fail_memory(err);
	task->command = prof_name_or_null(prof_perf_string(prof_perf_take_rest(fields)));
	task->thread = NULL;
	if (misc & PERF_RECORD_MISC_COMM_EXEC) {
		task->has_exited = false; /* another thread takes the main one's number */
		prof_perf_memory_drop(&task->memory_before_exec);
		task->memory_before_exec = task->memory;
		task->memory = NULL;
	}
	return 0;
}

static int apply_fork(struct prof_perf_tasks *tasks, uint16_t misc, struct prof_perf_fields *fields,
		      struct prof_error *err)
{
	int32_t pid = (int32_t)prof_perf_u32(fields), parent_pid = (int32_t)prof_perf_u32(fields);
	int32_t tid = (int32_t)prof_perf_u32(fields), parent_tid = (int32_t)prof_perf_u32(fields);
	struct prof_perf_task *parent = prof_perf_task(tasks, parent_pid, parent_tid);
	struct prof_perf_task *process = prof_perf_task(tasks, parent_pid, parent_pid);
	struct prof_perf_task *child = prof_perf_task(tasks, pid, tid);
	if (!parent || !process || !child)
		return prof_fail_memory(err);
	if (child == process)
		return 0;
	/* Its number may have been another's. */
	child->command = parent->command;
	child->thread = NULL;
	child->has_exited = false;
	prof_perf_memory_drop(&child->memory);
	prof_perf_memory_drop(&child->memory_before_exec);
	/* perf sets this flag for a process that was running already, and lists its mappings. */
	if (pid != parent_pid && process->memory && !(misc & PERF_RECORD_MISC_FORK_EXEC)) {
		child->memory = process->memory;
		child->memory->users++;
	}
	return 0;
}

static void apply_exit(struct prof_perf_tasks *tasks, struct prof_perf_fields *fields)
{
	prof_perf_u64(fields); /* its pid and its parent's */
	struct prof_perf_task *task = prof_perf_known_task(tasks, (int32_t)prof_perf_u32(fields));
	if (task)
		task->has_exited = true;
}

int prof_perf_tasks_update(struct prof_perf_tasks *tasks, const struct prof_perf_record *record,
			   struct prof_error *err)
{
	struct prof_perf_fields fields = prof_perf_fields_of(prof_perf_body(record));
	int result = 0;
	switch (record->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		result = apply_mmap(tasks, record->header, &fields, err);
		break;
	case PERF_RECORD_KSYMBOL:
		result = apply_ksymbol(tasks, &fields, err);
		break;
	case PERF_RECORD_COMM:
		result = apply_comm(tasks, record->header.misc, &fields, err);
		break;
	case PERF_RECORD_FORK:
		result = apply_fork(tasks, record->header.misc, &fields, err);
		break;
	case PERF_RECORD_EXIT:
		apply_exit(tasks, &fields);
		break;
	default:
		break;
	}
	return result < 0 ? -1 : prof_perf_check(&fields, "a record", err);
}

void prof_perf_tasks_free(struct prof_perf_tasks *tasks)
{
	for (size_t i = 0; i < tasks->by_tid.count; i++) {
		prof_perf_memory_drop(&tasks->list[i]->memory);
		prof_perf_memory_drop(&tasks->list[i]->memory_before_exec);
	}
	free(tasks->list);
	prof_map_free(&tasks->by_tid);
	prof_arena_free(&tasks->arena);
	prof_space_free(&tasks->kernel);
}
