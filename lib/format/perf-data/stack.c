#include "format/perf-data/stack.h"

#include "format/perf-data/registers.h"

/* Where addresses are looked up. Either may be NULL. */
struct view {
	struct prof_space *space, *fallback;
};

int prof_perf_stacks_init(struct prof_perf_stacks *stacks, const struct prof_perf_header *header,
			  struct prof_perf_tasks *tasks, struct prof_error *err)
{
	static const struct prof_module_key none = { .kind = PROF_MODULE_NONE };
	*stacks = (struct prof_perf_stacks){ .header = header, .tasks = tasks };
	uname(&stacks->host);
	stacks->nowhere.module = prof_symbolizer_module(tasks->symbolizer, &none);
	return stacks->nowhere.module ? 0 : prof_fail_memory(err);
}

/* This waits until the module is needed, since in a pipe a build id may follow its mapping. */
static void identify(const struct prof_perf_stacks *stacks, struct prof_module *module)
{
	const struct prof_perf_header *header = stacks->header;
	if (!module || module->loaded || module->build_id)
		return;
	module->build_id = module->key.kind == PROF_MODULE_KERNEL
				   ? header->kernel_build_id
				   : prof_perf_build_id_of(header, module->key.path);
	/* A JIT map and the vdso have no inode, so they go by the kernel's release. */
	if (module->key.kind == PROF_MODULE_JIT ||
	    prof_text_is(prof_name_text(module->key.path), "[vdso]"))
		module->trusted = !header->release ||
				  prof_text_is(header->release->text, stacks->host.release);
}

static int announce(struct prof_perf_stacks *stacks, struct prof_module *module,
		    struct prof_error *err)
{
	struct prof_symbolizer *symbolizer = stacks->tasks->symbolizer;
	identify(stacks, module);
	identify(stacks, symbolizer->kernel);
	return prof_symbolizer_announce(symbolizer, module, stacks->sink, err);
}

static inline const struct prof_region *region_of(struct prof_perf_stacks *stacks, struct view view,
						  uint64_t address)
{
	const struct prof_region *region = view.space ? prof_space_find(view.space, address) : NULL;
	if (!region && view.fallback)
		region = prof_space_find(view.fallback, address);
	return region ? region : &stacks->nowhere;
}

/* Adds the frames at an address, and sets *lookup for the next one out. */
__attribute__((always_inline)) static inline int add_frames(struct prof_perf_stacks *stacks,
							    const struct prof_region *region,
							    uint64_t address, unsigned *lookup,
							    struct prof_error *err)
{
	struct prof_symbolizer *symbolizer = stacks->tasks->symbolizer;
	if (!region->module->announced && announce(stacks, region->module, err) < 0)
		return -1;
	union prof_found found =
		prof_symbolizer_find(symbolizer, region->module, address + region->shift, *lookup);
	prof_chain_add_found(&stacks->chain, symbolizer, found);
	*lookup = found.is_trap_entry ? 0 : PROF_LOOKUP_CALLER;
	return 0;
}

static bool step_out(struct prof_unwind *unwind, const struct prof_region *region)
{
	const struct prof_module *module = region->module;
	uint64_t address = prof_unwind_address(unwind) - unwind->is_caller + region->shift;
	if (!module->binary || !prof_module_address(module, address, &address))
		return prof_unwind_step(unwind, NULL);
	const struct prof_cfi_row *row = prof_binary_cfi_row(module->binary, address);
	/* Some linkers give their stubs no frame information. */
	if (!row && !unwind->is_caller && prof_binary_is_stub(module->binary, address))
		return prof_unwind_leave_stub(unwind);
	return prof_unwind_step(unwind, row);
}

static int add_unwound(struct prof_perf_stacks *stacks, const struct prof_perf_sample *sample,
		       struct view view, struct prof_error *err)
{
	const struct prof_name *machine = stacks->header->machine;
	struct prof_unwind unwind;
	if (prof_perf_start_unwind(&unwind, sample,
				   machine ? machine->text : prof_text_of(stacks->host.machine),
				   err) < 0)
		return -1;
	/* Every call takes two words or so, and corrupt frame information must not go on for ever.
	 */
	for (size_t steps = sample->stack.len / sizeof(uint32_t) + 2; steps--;) {
		uint64_t address = prof_unwind_address(&unwind);
		const struct prof_region *region = region_of(stacks, view, address);
		unsigned lookup = unwind.is_caller ? PROF_LOOKUP_CALLER : 0;
		if (add_frames(stacks, region, address, &lookup, err) < 0)
			return -1;
		if (stacks->only_leaves || region == &stacks->nowhere || !step_out(&unwind, region))
			break;
	}
	stacks->too_deep += unwind.ran_out && sample->stack_is_cut;
	return 0;
}

/* Markers in the chain say whose addresses follow. Sets *reached_user if a process's do. */
static int add_chain(struct prof_perf_stacks *stacks, const struct prof_perf_sample *sample,
		     struct view kernel, struct view user, bool *reached_user,
		     struct prof_error *err)
{
	struct view view = sample->mode == PERF_RECORD_MISC_KERNEL ? kernel : user;
	unsigned lookup = 0;
	bool in_user = false;
	for (size_t at = 0; at < sample->chain.len; at += sizeof(uint64_t)) {
		uint64_t address;
		memcpy(&address, sample->chain.data + at, sizeof address);
		if (address >= (uint64_t)PERF_CONTEXT_MAX) {
			in_user = address == (uint64_t)PERF_CONTEXT_USER;
			view = address == (uint64_t)PERF_CONTEXT_KERNEL ? kernel
			       : in_user				? user
									: (struct view){ 0 };
			lookup = 0;
			continue;
		}
		if (add_frames(stacks, region_of(stacks, view, address), address, &lookup, err) < 0)
			return -1;
		*reached_user |= in_user;
		if (stacks->only_leaves)
			break;
	}
	return 0;
}

static struct prof_space *space_of(struct prof_perf_memory *memory)
{
	return memory ? &memory->space : NULL;
}

int prof_perf_stack(struct prof_perf_stacks *stacks, const struct prof_perf_sample *sample,
		    struct prof_record *rec, struct prof_error *err)
{
	struct prof_perf_task *process = prof_perf_task(stacks->tasks, sample->pid, sample->pid);
	if (!process)
		return prof_fail_memory(err);
	if (sample->mode == PERF_RECORD_MISC_USER && process->memory_before_exec)
		prof_perf_memory_drop(&process->memory_before_exec);
	struct view kernel = { &stacks->tasks->kernel, NULL };
	struct view user = { space_of(process->memory), space_of(process->memory_before_exec) };

	bool reached_user = false;
	if (add_chain(stacks, sample, kernel, user, &reached_user, err) < 0)
		return -1;
	bool unwinds = sample->abi != PERF_SAMPLE_REGS_ABI_NONE && !reached_user &&
		       !(stacks->only_leaves && stacks->chain.depth);
	bool has_leaf = stacks->chain.depth || (unwinds && sample->mode == PERF_RECORD_MISC_USER);
	if (!has_leaf && sample->attr->sample_type & PERF_SAMPLE_IP) {
		struct view view = sample->mode == PERF_RECORD_MISC_KERNEL ? kernel
				   : sample->mode == PERF_RECORD_MISC_USER ? user
									   : (struct view){ 0 };
		unsigned lookup = 0;
		if (add_frames(stacks, region_of(stacks, view, sample->address), sample->address,
			       &lookup, err) < 0)
			return -1;
	}
	if (unwinds && add_unwound(stacks, sample, user, err) < 0)
		return -1;
	return prof_chain_finish(&stacks->chain, rec, err);
}
