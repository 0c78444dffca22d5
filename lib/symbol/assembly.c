#include "symbol/assembly.h"

#include "base/note.h"
#include "symbol/binary.h"
#include "symbol/demangle.h"
#include "symbol/disassembly.h"

#define NO_SPOT UINT32_MAX

struct prof_assembly_module {
	const struct prof_name *name;
	struct prof_binary *binary; /* or NULL */
	const char *why_not;
	bool is_verified;   /* by its build id */
	bool has_strangers; /* addresses that its symbols put in another function, or in none */
	struct prof_disassembly code;
};

/* Where a spot lies in its module's file. It starts zeroed for each function. */
struct placement {
	struct prof_assembly_module *module;
	const struct prof_symbol *symbol; /* NULL if that is not known */
	uint64_t address;
	const struct prof_symbol *last_match;
};

static struct prof_assembly_module *find_module(struct prof_assembly *assembly,
						const struct prof_name *name)
{
	uint64_t place = prof_map_get(&assembly->module_by_name, name->id);
	if (place)
		return &assembly->modules[place - 1];
	if (!PROF_GROW(assembly->modules, assembly->module_capacity, assembly->module_count + 1) ||
	    !prof_map_put(&assembly->module_by_name, name->id, assembly->module_count + 1))
		return NULL;
	struct prof_assembly_module *module = &assembly->modules[assembly->module_count++];
	struct prof_text build_id = prof_spots_build_id(assembly->spots, name);
	module->name = name;
	module->is_verified = build_id.len;
	/* The kernel and the vdso are in nearly every recording, and never have text. */
	if (prof_text_starts(name->text, "["))
		return module;
	if (!build_id.data)
		module->why_not = "the input has more than one build of it";
	else
		module->binary = prof_binary_find(name->text, build_id, &module->why_not);
	return module;
}

/* Tools differ in what they append: parameters, a version, a clone's number. */
static bool has_same_stem(struct prof_text a, struct prof_text b)
{
	struct prof_text longer = a.len > b.len ? a : b;
	size_t len = PROF_MIN(a.len, b.len);
	return len && memcmp(a.data, b.data, len) == 0 &&
	       (len == longer.len || strchr("(.@[ ", longer.data[len]));
}

static bool is_named(const struct prof_symbol *symbol, const struct prof_spots_function *function)
{
	const struct prof_name *name = prof_name(prof_text_of(symbol->name));
	return name == function->linkage_name || has_same_stem(name->text, function->name->text) ||
	       has_same_stem(prof_demangle(name, PROF_DEMANGLE_NAME)->text, function->name->text) ||
	       has_same_stem(prof_demangle(name, PROF_DEMANGLE_SIGNATURE)->text,
			     function->name->text);
}

static bool try_address(struct placement *at, const struct prof_spots_function *function,
			uint64_t address, bool is_offset, bool needs_name)
{
	struct prof_binary *binary = at->module->binary;
	if (is_offset && !prof_binary_address(binary, address, &address))
		return false;
	const struct prof_symbol *symbol = prof_binary_symbol(binary, address);
	if (!symbol || (needs_name && symbol != at->last_match && !is_named(symbol, function)))
		return false;
	at->symbol = symbol;
	at->address = address;
	if (needs_name)
		at->last_match = symbol;
	return true;
}

/* Wrong code is worse than none, so without a build id the file's symbol must bear the function's
 * name. That also tells whether `perf script` printed a link-time address or an offset. */
static int place(struct prof_assembly *assembly, const struct prof_spot *spot, struct placement *at,
		 struct prof_error *err)
{
	const struct prof_spots_function *function = &assembly->spots->functions[spot->function];
	at->symbol = NULL;
	at->address = spot->address;
	if (spot->text || !spot->module)
		return 0;
	at->module = find_module(assembly, spot->module);
	if (!at->module)
		return prof_fail_memory(err);
	if (!at->module->binary ||
	    try_address(at, function, spot->address, spot->is_offset, true) ||
	    (!spot->is_offset && try_address(at, function, spot->address, true, true)) ||
	    (at->module->is_verified &&
	     try_address(at, function, spot->address, spot->is_offset, false)))
		return 0;
	at->module->has_strangers = true;
	return 0;
}

int prof_assembly_want(struct prof_assembly *assembly, uint32_t index, struct prof_error *err)
{
	const struct prof_spots_function *function = &assembly->spots->functions[index];
	const struct prof_symbol *wanted = NULL;
	struct placement at = { 0 };
	bool has_text = false;
	for (uint32_t next = function->first; next;) {
		const struct prof_spot *spot = &assembly->spots->spots[next - 1];
		next = spot->next;
		if (place(assembly, spot, &at, err) < 0)
			return -1;
		has_text |= spot->text || at.symbol;
		if (!at.symbol || at.symbol == wanted)
			continue;
		wanted = at.symbol;
		if (prof_disassembly_want(&at.module->code, wanted->start,
					  wanted->start + wanted->size, err) < 0)
			return -1;
	}
	return has_text;
}

int prof_assembly_disassemble(struct prof_assembly *assembly, const char *objdump,
			      struct prof_error *err)
{
	struct prof_disassembly *first = NULL;
	for (size_t i = assembly->module_count; i--;) {
		struct prof_assembly_module *module = &assembly->modules[i];
		if (!module->binary)
			continue;
		module->code.path = prof_binary_path(module->binary);
		module->code.next = first;
		first = &module->code;
	}
	if (prof_disassembly_run(first, objdump, err) < 0)
		return -1;
	for (size_t i = 0; i < assembly->module_count; i++) {
		struct prof_assembly_module *module = &assembly->modules[i];
		const char *why = NULL;
		if (!module->binary)
			why = module->why_not;
		else if (module->code.failure.len)
			why = prof_buf_string(&module->code.failure);
		else if (module->code.range_count && !module->code.count)
			why = "the file that was found holds no code";
		if (why)
			prof_note("no instruction text for %.*s: %s",
				  PROF_QUOTE(module->name->text), why);
		else if (module->has_strangers)
			prof_note("no instruction text for parts of %.*s: its symbols do not place "
				  "them",
				  PROF_QUOTE(module->name->text));
	}
	return prof_memory_check(err);
}

static int add_row(struct prof_assembly *assembly, struct prof_assembly_row row,
		   struct prof_error *err)
{
	if (!PROF_GROW(assembly->rows, assembly->row_capacity, assembly->row_count + 1))
		return prof_fail_memory(err);
	assembly->rows[assembly->row_count++] = row;
	return 0;
}

/* Adds every instruction of the placement's symbol, unless this function already has them. */
static int add_symbol(struct prof_assembly *assembly, const struct placement *at,
		      struct prof_error *err)
{
	if (prof_map_get(&assembly->listed_symbols, (uintptr_t)at->symbol))
		return 0;
	if (!prof_map_put(&assembly->listed_symbols, (uintptr_t)at->symbol, true))
		return prof_fail_memory(err);
	const struct prof_disassembly *code = &at->module->code;
	for (size_t i = prof_disassembly_find(code, at->symbol->start);
	     i < code->count && prof_symbol_holds(at->symbol, code->instructions[i].address); i++) {
		struct prof_assembly_row row = { .module = at->module->name,
						 .address = code->instructions[i].address,
						 .text = code->instructions[i].text,
						 .spot = NO_SPOT };
		if (add_row(assembly, row, err) < 0)
			return -1;
	}
	return 0;
}

static int add_spot(struct prof_assembly *assembly, uint32_t number, struct placement *at,
		    struct prof_error *err)
{
	const struct prof_spot *spot = &assembly->spots->spots[number];
	if (place(assembly, spot, at, err) < 0)
		return -1;
	struct prof_assembly_row row = {
		.module = spot->module,
		.address = at->address,
		.text = prof_spots_text(assembly->spots, spot),
		.place = spot->row,
		.spot = number,
	};
	if (at->symbol) {
		if (add_symbol(assembly, at, err) < 0)
			return -1;
		/* Some profilers step back by one byte, into the instruction. */
		const struct prof_disassembly *code = &at->module->code;
		size_t after = prof_disassembly_find(code, at->address + 1);
		if (after && prof_symbol_holds(at->symbol, code->instructions[after - 1].address)) {
			row.address = code->instructions[after - 1].address;
			row.text = code->instructions[after - 1].text;
		}
	}
	return add_row(assembly, row, err);
}

static int compare_rows(const void *a, const void *b)
{
	const struct prof_assembly_row *x = a, *y = b;
	if (x->module != y->module)
		return prof_text_compare(prof_name_text(x->module), prof_name_text(y->module));
	if (x->place != y->place)
		return x->place < y->place ? -1 : 1;
	if (x->address != y->address)
		return x->address < y->address ? -1 : 1;
	if (!x->text.data || !y->text.data)
		return !y->text.data - !x->text.data;
	return prof_text_compare(x->text, y->text);
}

static void sort_rows(struct prof_assembly *assembly)
{
	for (size_t i = 1; i < assembly->row_count; i++) {
		if (compare_rows(&assembly->rows[i - 1], &assembly->rows[i]) > 0) {
			qsort(assembly->rows, assembly->row_count, sizeof *assembly->rows,
			      compare_rows);
			return;
		}
	}
}

static int merge_rows(struct prof_assembly *assembly, struct prof_error *err)
{
	const struct prof_sums *sums = &assembly->spots->by_spot;
	size_t count = 0, width = sums->column_count;
	if (!PROF_GROW(assembly->amounts, assembly->amount_capacity,
		       assembly->row_count * width + 1))
		return prof_fail_memory(err);
	struct prof_num *amounts = assembly->amounts;
	for (size_t i = 0; i < assembly->row_count; i++) {
		struct prof_assembly_row row = assembly->rows[i];
		if (!count || compare_rows(&assembly->rows[count - 1], &row) != 0) {
			amounts = memset(assembly->amounts + count * width, 0,
					 width * sizeof *amounts);
			row.amounts = amounts;
			assembly->rows[count++] = row;
		}
		for (uint32_t column = 0; row.spot != NO_SPOT && column < width; column++)
			if (!prof_num_add(&amounts[column], prof_sums_get(sums, row.spot, column)))
				return prof_fail_overflow(err);
	}
	assembly->row_count = count;
	return 0;
}

int prof_assembly_load(struct prof_assembly *assembly, uint32_t index, struct prof_error *err)
{
	const struct prof_spots_function *function = &assembly->spots->functions[index];
	struct placement at = { 0 };
	assembly->row_count = 0;
	prof_map_free(&assembly->listed_symbols);
	for (uint32_t next = function->first; next; next = assembly->spots->spots[next - 1].next)
		if (add_spot(assembly, next - 1, &at, err) < 0)
			return -1;
	sort_rows(assembly);
	if (merge_rows(assembly, err) < 0)
		return -1;
	/* A row with neither address nor text sorts first. */
	const struct prof_assembly_row *first = assembly->rows;
	bool has_rest =
		assembly->row_count && !first->address && !first->text.data && !first->module;
	assembly->rest = has_rest ? first->amounts : NULL;
	if (has_rest)
		memmove(assembly->rows, first + 1, --assembly->row_count * sizeof *first);
	return 0;
}

void prof_assembly_free(struct prof_assembly *assembly)
{
	for (size_t i = 0; i < assembly->module_count; i++) {
		prof_disassembly_free(&assembly->modules[i].code);
		prof_binary_free(assembly->modules[i].binary);
	}
	free(assembly->modules);
	free(assembly->rows);
	free(assembly->amounts);
	prof_map_free(&assembly->module_by_name);
	prof_map_free(&assembly->listed_symbols);
}
