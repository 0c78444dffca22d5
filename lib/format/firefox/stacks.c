#include "format/firefox/stacks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/words.h"
#include "format/text-frame.h"
#include "record/anonymous.h"

/* The kernel's addresses count from _text. Any start will do, since the symbolizer finds the real
 * one. */
#define KERNEL_START 0xffffffff81000000

int prof_fx_stacks_turn_to(struct prof_fx_stacks *stacks, struct prof_fx_process *process,
			   struct prof_fx_thread *thread, struct prof_store *store,
			   struct prof_error *err)
{
	bool is_as_before = stacks->process == process && !thread->string_count;
	for (size_t i = 0; i < FX_SAMPLES; i++) {
		struct prof_fx_table *table =
			&(thread->tables[i].length ? thread : &process->shared)->tables[i];
		if (prof_fx_table_load(table, store, err) < 0)
			return -1;
		is_as_before &= stacks->tables[i] == table;
		stacks->tables[i] = table;
	}
	stacks->process = process;
	stacks->thread = thread;
	if (is_as_before)
		return 0;
	stacks->frame_count = 0;
	free(stacks->known);
	stacks->known = prof_alloc(stacks->tables[FX_FRAMES]->length + 1, sizeof *stacks->known);
	return stacks->known ? 0 : prof_fail_memory(err);
}

static void keep(struct prof_fx_stacks *stacks, const struct prof_frame *frame)
{
	if (PROF_GROW(stacks->frames, stacks->frame_capacity, stacks->frame_count + 1))
		stacks->frames[stacks->frame_count++] = frame;
}

static void add(struct prof_fx_stacks *stacks, struct prof_frame frame)
{
	if (!frame.name)
		frame.name = prof_name_unresolved(prof_name_text(frame.module));
	keep(stacks, prof_frame_as_wanted(&frame, stacks->sink->wants));
}

static int32_t position(int64_t cell)
{
	return cell > 0 && cell <= INT32_MAX ? (int32_t)cell : 0;
}

static const struct prof_name *path_of(const struct prof_fx_lib *lib)
{
	return lib->path ? lib->path : lib->name;
}

static void add_saved(struct prof_fx_stacks *stacks, const struct prof_fx_symbol *symbol,
		      const struct prof_fx_lib *lib, uint64_t address)
{
	size_t count = stacks->symbolizer.lines ? symbol->inline_count : 0;
	for (size_t i = count > 0; i <= count; i++) {
		struct prof_frame frame = {
			.name = prof_fx_sidecar_string(&stacks->sidecar,
						       symbol[i < count ? i : 0].name),
			.module = path_of(lib),
			.address = address,
			.flags = i < count ? PROF_FRAME_INLINED : 0,
		};
		prof_frame_set_line(&frame,
				    prof_fx_sidecar_string(&stacks->sidecar, symbol[i].file),
				    symbol[i].line);
		add(stacks, frame);
	}
}

/* The address counts from the start of the library. */
static int add_address(struct prof_fx_stacks *stacks, const struct prof_fx_lib *lib,
		       uint64_t address, unsigned lookup, struct prof_error *err)
{
	const struct prof_fx_symbol *symbol = prof_fx_sidecar_find(&stacks->sidecar, lib, address);
	if (symbol) {
		add_saved(stacks, symbol, lib, address);
		return 0;
	}
	struct prof_module_key key = { .kind = prof_module_kind_of(path_of(lib)->text),
				       .path = path_of(lib),
				       .build_id = lib->code_id };
	if (key.kind == PROF_MODULE_KERNEL) {
		key.anchor = prof_name(PROF_TEXT("_text"));
		key.start = KERNEL_START;
	}
	struct prof_symbolizer *symbolizer = &stacks->symbolizer;
	struct prof_module *module = prof_symbolizer_module(symbolizer, &key);
	if (!module)
		return prof_fail_memory(err);
	module->is_relative = key.kind == PROF_MODULE_FILE;
	if (!module->announced &&
	    prof_symbolizer_announce(symbolizer, module, stacks->sink, err) < 0)
		return -1;
	union prof_found found =
		module->is_relative
			? prof_symbolizer_find_linked(symbolizer, module, address, lookup)
			: prof_symbolizer_find(symbolizer, module, key.start + address, lookup);
	for (size_t i = found.depth; i--;)
		keep(stacks, symbolizer->frames[found.first + i]);
	return 0;
}

static struct prof_text string(const struct prof_fx_stacks *stacks, enum prof_fx_table_kind table,
			       enum prof_fx_key key, int64_t row)
{
	return prof_fx_string(stacks->process, stacks->thread,
			      prof_fx_cell(stacks->tables[table], key, row));
}

static bool is_address(struct prof_text name, uint64_t *address)
{
	return prof_text_starts(name, "0x") && prof_parse_hex(name, address);
}

static void set_name(struct prof_frame *frame, struct prof_text name)
{
	frame->name = name.len && !prof_text_is(name, "<anonymous>")
			      ? prof_name(name)
			      : prof_name_anonymous(frame->file, frame->start_line);
}

/* samply has already moved each return address back into its call. */
static int add_processed(struct prof_fx_stacks *stacks, int64_t row, struct prof_frame frame,
			 struct prof_error *err)
{
	const struct prof_fx_table *frames = stacks->tables[FX_FRAMES],
				   *funcs = stacks->tables[FX_FUNCS];
	int64_t func = prof_fx_cell(frames, FX_FUNC, row), lib = prof_fx_cell(frames, FX_LIB, row);
	if ((uint64_t)func >= funcs->length)
		return prof_fail(err, "frame %" PRId64 " has no function in funcTable", row);
	if (lib < 0)
		lib = prof_fx_cell(stacks->tables[FX_RESOURCES], FX_LIB,
				   prof_fx_cell(funcs, FX_RESOURCE, func));
	if ((uint64_t)lib < stacks->process->lib_count)
		frame.module = path_of(&stacks->process->libs[lib]);
	struct prof_text name = string(stacks, FX_FUNCS, FX_NAME, func);
	int64_t address = prof_fx_cell(frames, FX_ADDRESS, row);
	bool is_named = !is_address(name, &frame.address);
	if (!is_named && frame.module && address >= 0)
		return add_address(stacks, &stacks->process->libs[lib], (uint64_t)address, 0, err);
	if (address >= 0)
		frame.address = (uint64_t)address;
	int64_t source = prof_fx_cell(funcs, FX_SOURCE, func);
	frame.file = prof_name_or_null(source < 0 ? string(stacks, FX_FUNCS, FX_FILE, func)
						  : string(stacks, FX_SOURCES, FX_FILE, source));
	frame.start_line = position(prof_fx_cell(funcs, FX_LINE, func));
	frame.serial = position(prof_fx_cell(funcs, FX_COLUMN, func));
	frame.flags = prof_fx_cell(frames, FX_INLINE_DEPTH, row) > 0 ? PROF_FRAME_INLINED : 0;
	if (is_named)
		set_name(&frame, name);
	add(stacks, frame);
	return 0;
}

/* "NAME (in LIB)", "NAME (URL:LINE:COLUMN)[SOURCE]", or a label. */
static void read_location(struct prof_frame *frame, struct prof_text text)
{
	struct prof_text name = text;
	if (prof_text_ends(name, "]")) {
		name.len--;
		name.len -= prof_trailing_digits(name);
		name.len -= prof_text_ends(name, ")[");
	}
	struct prof_text place = prof_cut_parenthesis(&name);
	int32_t last = 0;
	if (prof_text_skip(&place, "in ")) {
		frame->module = prof_name_or_null(place);
	} else if ((last = prof_cut_position(&place))) {
		int32_t before = prof_cut_position(&place);
		frame->file = prof_name_or_null(place);
		frame->start_line = before ? before : last;
		frame->serial = before ? last : 0;
	} else {
		name = text;
	}
	if (!prof_text_is(name, "[unknown]"))
		set_name(frame, name);
}

static int add_frame(struct prof_fx_stacks *stacks, int64_t row, bool is_caller,
		     struct prof_error *err)
{
	const struct prof_fx_table *frames = stacks->tables[FX_FRAMES];
	struct prof_frame frame = { .line = position(prof_fx_cell(frames, FX_LINE, row)),
				    .column = position(prof_fx_cell(frames, FX_COLUMN, row)) };
	if (!frames->by_key[FX_LOCATION])
		return add_processed(stacks, row, frame, err);
	struct prof_text location = string(stacks, FX_FRAMES, FX_LOCATION, row);
	if (!is_address(location, &frame.address))
		read_location(&frame, location);
	for (size_t i = 0; frame.address && i < stacks->process->lib_count; i++) {
		const struct prof_fx_lib *lib = &stacks->process->libs[i];
		if (frame.address >= lib->start && frame.address < lib->end && path_of(lib))
			return add_address(stacks, lib, frame.address - lib->start + lib->offset,
					   is_caller ? PROF_LOOKUP_CALLER : 0, err);
	}
	add(stacks, frame);
	return 0;
}

int prof_fx_stack(struct prof_fx_stacks *stacks, int64_t index, struct prof_record *rec,
		  struct prof_error *err)
{
	const struct prof_fx_table *table = stacks->tables[FX_STACKS];
	for (bool is_caller = false; index >= 0; is_caller = true) {
		int64_t row = prof_fx_cell(table, FX_FRAME, index);
		int64_t back = prof_fx_cell(table, FX_PREFIX_OFFSET, index);
		int64_t prefix = back > 0 ? index - back : prof_fx_cell(table, FX_PREFIX, index);
		if ((uint64_t)row >= stacks->tables[FX_FRAMES]->length || prefix >= index ||
		    back > index)
			return prof_fail(err, "stack %" PRId64 " is missing or malformed", index);
		struct prof_fx_known *known = &stacks->known[row][is_caller];
		if (!known->count) {
			known->first = (uint32_t)stacks->frame_count;
			if (add_frame(stacks, row, is_caller, err) < 0)
				return -1;
			known->count = (uint32_t)stacks->frame_count - known->first;
		}
		for (uint32_t i = 0; i < known->count; i++)
			prof_chain_add_caller(&stacks->chain, stacks->frames[known->first + i]);
		index = prefix;
	}
	return prof_chain_finish(&stacks->chain, rec, err);
}

void prof_fx_stacks_free(struct prof_fx_stacks *stacks)
{
	prof_symbolizer_release(&stacks->symbolizer);
	prof_fx_sidecar_free(&stacks->sidecar);
	prof_chain_free(&stacks->chain);
	free(stacks->known);
	free(stacks->frames);
}
