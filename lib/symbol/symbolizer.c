#include "symbol/symbolizer.h"

#include "record/mappings.h"
#include "symbol/kernel.h"

/* Bytes of paths in one warning. */
#define MAX_LIST 900

struct prof_module *prof_symbolizer_module(struct prof_symbolizer *symbolizer,
					   const struct prof_module_key *key)
{
	if (!PROF_GROW(symbolizer->modules, symbolizer->module_capacity,
		       (size_t)symbolizer->module_keys.count + 1))
		return NULL;
	uint32_t number = prof_set_add(&symbolizer->module_keys, key, sizeof *key);
	if (number == PROF_SET_NONE)
		return NULL;
	struct prof_module **module = &symbolizer->modules[number];
	if (!*module && (*module = prof_alloc(1, sizeof **module)))
		**module = (struct prof_module){ .key = *key, .build_id = key->build_id };
	if (key->kind == PROF_MODULE_KERNEL)
		symbolizer->kernel = *module;
	return *module;
}

void prof_symbolizer_release(struct prof_symbolizer *symbolizer)
{
	for (size_t i = 0; i < symbolizer->module_keys.count; i++) {
		if (symbolizer->modules[i])
			prof_module_release(symbolizer->modules[i]);
		free(symbolizer->modules[i]);
	}
	free(symbolizer->modules);
	free(symbolizer->frames);
	free(symbolizer->demangled);
	prof_set_free(&symbolizer->module_keys);
	prof_map_free(&symbolizer->announced);
}

int prof_symbolizer_announce(struct prof_symbolizer *symbolizer, struct prof_module *module,
			     struct prof_sink *sink, struct prof_error *err)
{
	const struct prof_module_key *key = &module->key;
	prof_module_load(module, symbolizer->kernel);
	module->announced = true;
	if (!key->path)
		return 0;
	uint64_t previous = prof_map_get(&symbolizer->announced, key->path->id);
	if (previous)
		symbolizer->modules[previous - 1]->announced = false;
	prof_map_put(&symbolizer->announced, key->path->id,
		     (uint64_t)prof_set_find(&symbolizer->module_keys, key, sizeof *key) + 1);

	struct prof_buf attrs = { 0 };
	const struct prof_mapping mapping = { key->path, module->build_id, key->start, key->limit,
					      0 };
	prof_mapping_describe(&mapping, &attrs);
	if (key->anchor)
		prof_attrs_add_text(&attrs, PROF_TEXT("anchor"), key->anchor->text);
	if (module->is_relative && !module->binary)
		prof_attrs_add_json(&attrs, PROF_TEXT("relative"), PROF_TEXT("true"));
	/* Without a build id, this is how a later program knows the file. */
	if (!module->build_id && module->binary && key->inode) {
		prof_attrs_add_uint(&attrs, PROF_TEXT("inode"), key->inode);
		prof_attrs_add_uint(&attrs, PROF_TEXT("generation"), key->generation);
	}
	int result = prof_put_meta(sink, "mapping", NULL, prof_buf_text(&attrs), err);
	prof_buf_free(&attrs);
	return result;
}

/* A warning about the modules that lack something. */
struct report {
	const struct prof_symbolizer *symbolizer;
	const char *what;
	const char *(*why)(const struct prof_symbolizer *,
			   const struct prof_module *); /* or NULL */
	const char *file;
	struct prof_sink *sink;
};

static const char *why_no_symbols(const struct prof_symbolizer *symbolizer,
				  const struct prof_module *module)
{
	(void)symbolizer;
	return module->why_missing;
}

static bool is_of_the_system(struct prof_text path)
{
	return prof_text_starts(path, "/usr/") || prof_text_starts(path, "/lib") ||
	       prof_text_starts(path, "/bin/") || prof_text_starts(path, "[");
}

/* The system's libraries seldom have debug information, so that is news only if nothing has. */
static const char *why_no_lines(const struct prof_symbolizer *symbolizer,
				const struct prof_module *module)
{
	const char *why = module->binary ? prof_binary_why_no_lines(module->binary) : NULL;
	bool is_usual = why && strcmp(why, PROF_NO_DEBUG_INFO) == 0 && symbolizer->found_lines &&
			is_of_the_system(module->key.path->text);
	return is_usual ? NULL : why;
}

/* Many formats name modules that nothing could verify, and were never meant to be looked up. */
static const char *why_no_later_lines(const struct prof_symbolizer *symbolizer,
				      const struct prof_module *module)
{
	if (module->why_missing)
		return module->key.build_id || module->key.inode ? module->why_missing : NULL;
	return why_no_lines(symbolizer, module);
}

static int put_list(const struct report *report, struct prof_buf *list, const char *why,
		    struct prof_error *err)
{
	int result = prof_put_warning(report->sink, report->file, "unresolved", list->len > 0, err,
				      "no %s (%s): %s", report->what, why, prof_buf_string(list));
	list->len = 0;
	return result;
}

static int report_reason(const struct report *report, const char *why, struct prof_error *err)
{
	const struct prof_symbolizer *symbolizer = report->symbolizer;
	struct prof_map listed = { 0 };
	struct prof_buf list = { 0 };
	int result = 0;
	for (size_t i = 0; i < symbolizer->module_keys.count && result == 0; i++) {
		const struct prof_name *path = symbolizer->modules[i]->key.path;
		const char *its = report->why(symbolizer, symbolizer->modules[i]);
		if (!its || strcmp(its, why) != 0 || prof_map_get(&listed, path->id))
			continue;
		prof_map_put(&listed, path->id, 1);
		if (list.len + path->text.len > MAX_LIST)
			result = put_list(report, &list, why, err);
		prof_buf_printf(&list, "%s%s", list.len ? ", " : "", path->text.data);
	}
	if (result == 0)
		result = put_list(report, &list, why, err);
	prof_buf_free(&list);
	prof_map_free(&listed);
	return result;
}

static int put_report(const struct report *report, struct prof_error *err)
{
	const struct prof_symbolizer *symbolizer = report->symbolizer;
	struct prof_set reasons = { 0 };
	int result = prof_memory_check(err);
	for (size_t i = 0; i < symbolizer->module_keys.count && result == 0; i++) {
		const char *why = report->why(symbolizer, symbolizer->modules[i]);
		uint32_t count = reasons.count;
		if (why && prof_set_add(&reasons, why, strlen(why)) == count)
			result = report_reason(report, why, err);
	}
	prof_set_free(&reasons);
	return result;
}

int prof_symbolizer_report(const struct prof_symbolizer *symbolizer, const char *file,
			   struct prof_sink *sink, struct prof_error *err)
{
	if (put_report(&(struct report){ symbolizer, "symbols", why_no_symbols, file, sink }, err) <
	    0)
		return -1;
	if (!symbolizer->lines || symbolizer->may_lack_lines)
		return 0;
	return put_report(&(struct report){ symbolizer, "lines", why_no_lines, file, sink }, err);
}

int prof_symbolizer_report_lines(const struct prof_symbolizer *symbolizer, struct prof_sink *sink,
				 struct prof_error *err)
{
	return put_report(&(struct report){ symbolizer, "lines", why_no_later_lines, "", sink },
			  err);
}

/* Replaces the frame's name, which is as stored, with the one to show. */
static void demangle(struct prof_symbolizer *symbolizer, struct prof_frame *frame)
{
	const struct prof_name *stored = frame->name;
	if (!PROF_GROW(symbolizer->demangled, symbolizer->demangled_capacity,
		       (size_t)stored->id + 1))
		return;
	if (!symbolizer->demangled[stored->id])
		symbolizer->demangled[stored->id] = prof_demangle(stored, symbolizer->style);
	frame->name = symbolizer->demangled[stored->id];
	frame->linkage_name = frame->name == stored ? NULL : stored;
}

/* Interns frames that are given innermost first, and notes in *found where they are. */
static void keep(struct prof_symbolizer *symbolizer, const struct prof_frame *frames, size_t depth,
		 union prof_found *found)
{
	size_t first = symbolizer->frame_count;
	if (first + depth >= UINT32_MAX)
		prof_memory_ran_out();
	if (!PROF_GROW(symbolizer->frames, symbolizer->frame_capacity, first + depth))
		return;
	for (size_t i = depth; i--;)
		symbolizer->frames[symbolizer->frame_count++] =
			prof_frame_as_wanted(&frames[i], symbolizer->wants);
	found->first = first;
	found->depth = depth;
}

/* A return address follows its call, which may be the last instruction of a function or a line.
 * One that follows no function was not pushed by a call: a signal's, say. */
static const char *find_function(struct prof_module *module, uint64_t *address, bool is_caller)
{
	const char *function = prof_module_function(module, *address - is_caller);
	if (!function && is_caller && (function = prof_module_function(module, *address)))
		return function;
	*address -= is_caller;
	return function;
}

union prof_found prof_symbolizer_resolve(struct prof_symbolizer *symbolizer,
					 struct prof_module *module, uint64_t address,
					 unsigned lookup)
{
	prof_module_load(module, symbolizer->kernel);
	bool is_offset = prof_module_has_offsets(module) && !(lookup & PROF_LOOKUP_LINKED);
	struct prof_frame lone = { 0 }, *frames = &lone;
	uint64_t linked = address, instruction = 0;
	const char *function = NULL;
	size_t depth = 0;
	if (lookup & PROF_LOOKUP_LINKED || prof_module_address(module, address, &linked)) {
		instruction = linked;
		function = find_function(module, &instruction, lookup & PROF_LOOKUP_CALLER);
		if (symbolizer->lines && module->binary)
			depth = prof_binary_lines(module->binary, instruction, &frames);
	}
	symbolizer->found_lines |= depth > 0;
	bool is_shared = !depth && !(symbolizer->wants & PROF_WANT_SITES);
	depth = PROF_MAX(depth, 1);
	if (function && module->binary && !module->listing && !frames[depth - 1].start_line)
		prof_binary_find_home(module->binary, instruction, module->key.path,
				      &frames[depth - 1]);
	/* Addresses in one function share their entry, which keeps the hot ones in the cache. */
	uint64_t key = (uintptr_t)function ^ (uint64_t)lone.serial << 48;
	union prof_found found = { .packed =
					   is_shared ? prof_map_get(&module->functions, key) : 0 };
	if (found.packed) {
		prof_map_put(&module->known[lookup], address, found.packed);
		return found;
	}

	/* The symbol table names the outermost frame, so that --lines renames no function. */
	if (function)
		frames[depth - 1].name = prof_name(prof_text_of(function));
	found.resolved = frames[depth - 1].name;
	found.is_trap_entry = function && module->key.kind == PROF_MODULE_KERNEL &&
			      prof_kernel_is_trap_entry(function);
	bool is_now_linked = is_offset && found.resolved && module->binary;
	for (struct prof_frame *frame = frames; frame < frames + depth; frame++) {
		if (frame->name)
			demangle(symbolizer, frame);
		else
			frame->name = prof_name_unresolved(prof_name_text(module->key.path));
		frame->module = module->key.path;
		frame->address = is_now_linked ? linked : address;
		frame->flags |= is_offset && !is_now_linked ? PROF_FRAME_OFFSET : 0;
	}
	keep(symbolizer, frames, depth, &found);
	if (found.depth)
		prof_map_put(&module->known[lookup], address, found.packed);
	if (found.depth && is_shared)
		prof_map_put(&module->functions, key, found.packed);
	return found;
}

union prof_found prof_symbolizer_find_linked(struct prof_symbolizer *symbolizer,
					     struct prof_module *module, uint64_t address,
					     unsigned lookup)
{
	prof_module_load(module, symbolizer->kernel);
	uint64_t base =
		module->is_relative && module->binary ? prof_binary_start(module->binary) : 0;
	return prof_symbolizer_find(symbolizer, module, base + address,
				    lookup | PROF_LOOKUP_LINKED);
}
