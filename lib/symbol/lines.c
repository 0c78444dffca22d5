#include "symbol/lines.h"

#include <dwarf.h>

#include "symbol/symbols.h"

#define MAX_NESTING 1024

/* A function, or a copy of one that was inlined. */
struct scope {
	Dwarf_Die die;
	uint32_t caller; /* the scope that it was inlined into, from 1; or 0 */
	bool described;
	int32_t start_line, call_line, call_column;
	const struct prof_name *name, *home, *call_file;
};

struct unit {
	Dwarf_Die die;
	bool read;
	struct prof_symbols ranges; /* tagged with their scope */
	struct scope *scopes;
	size_t scope_count, scope_capacity;
};

struct prof_lines {
	struct prof_symbols ranges; /* tagged with their unit */
	struct unit *units;
	size_t unit_count, unit_capacity;
	struct prof_frame *frames;
	size_t frame_capacity;
	struct prof_buf path;
};

static bool add_ranges(struct prof_symbols *ranges, Dwarf_Die *die, size_t tag)
{
	size_t before = ranges->count;
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start > 1 && start < end) /* linkers move the code that they drop to 0 or 1 */
			prof_symbols_add(ranges, start, end - start, NULL, tag);
	return ranges->count > before;
}

struct prof_lines *prof_lines_new(Dwarf *dwarf)
{
	struct prof_lines *lines = prof_alloc(1, sizeof *lines);
	if (!lines)
		return NULL;
	/* .debug_aranges would be quicker, but clang and Go write none. */
	Dwarf_Die die;
	for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;)
		if (die.addr &&
		    PROF_GROW(lines->units, lines->unit_capacity, lines->unit_count + 1) &&
		    add_ranges(&lines->ranges, &die, lines->unit_count))
			lines->units[lines->unit_count++] = (struct unit){ .die = die };
	prof_symbols_index(&lines->ranges);
	return lines;
}

void prof_lines_free(struct prof_lines *lines)
{
	if (!lines)
		return;
	for (size_t i = 0; i < lines->unit_count; i++) {
		prof_symbols_free(&lines->units[i].ranges);
		free(lines->units[i].scopes);
	}
	prof_symbols_free(&lines->ranges);
	prof_buf_free(&lines->path);
	free(lines->units);
	free(lines->frames);
	free(lines);
}

/* Returns the scope that the entry's children are in. */
static uint32_t add_scope(struct unit *unit, Dwarf_Die *die, int tag, uint32_t around)
{
	if ((tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) ||
	    !PROF_GROW(unit->scopes, unit->scope_capacity, unit->scope_count + 1) ||
	    !add_ranges(&unit->ranges, die, unit->scope_count))
		return around;
	unit->scopes[unit->scope_count++] =
		(struct scope){ .die = *die, .caller = tag == DW_TAG_subprogram ? 0 : around };
	return unit->scope_count;
}

static void read_unit(struct unit *unit)
{
	struct level {
		Dwarf_Die die;
		uint32_t scope;
	} path[MAX_NESTING] = { 0 };
	Dwarf_Die content; /* with split DWARF it is in another file */
	uint8_t type;
	unit->read = true;
	if (dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &content, NULL, NULL, NULL) != 0 ||
	    type != DW_UT_skeleton || !content.addr)
		content = unit->die;

	size_t depth = dwarf_child(&content, &path[0].die) == 0;
	while (depth) {
		struct level *at = &path[depth - 1];
		uint32_t scope = add_scope(unit, &at->die, dwarf_tag(&at->die), at->scope);
		if (depth < MAX_NESTING && dwarf_child(&at->die, &path[depth].die) == 0) {
			path[depth++].scope = scope;
			continue;
		}
		while (depth && dwarf_siblingof(&path[depth - 1].die, &path[depth - 1].die) != 0)
			depth--;
	}
	prof_symbols_index(&unit->ranges);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	const char *text = dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
	return text && text[0] ? text : NULL;
}

/* -1 if there is none. */
static int32_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;
	bool found = dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0;
	return found && value <= INT32_MAX ? (int32_t)value : -1;
}

static int32_t position_of(Dwarf_Die *die, unsigned name)
{
	int32_t value = number_of(die, name);
	return PROF_MAX(value, 0);
}

static const struct prof_name *source_path(struct prof_lines *lines, struct unit *unit,
					   const char *file)
{
	if (!file)
		return NULL;
	const char *directory = file[0] == '/' ? NULL : text_of(&unit->die, DW_AT_comp_dir);
	if (!directory || directory[0] != '/')
		return prof_name_or_null(prof_text_of(file));
	lines->path.len = 0;
	prof_buf_printf(&lines->path, "%s/%s", directory, file);
	return prof_name_or_null(prof_buf_text(&lines->path));
}

/* dwarf_decl_file would not find the table of a split unit. */
static const char *file_of(struct unit *unit, Dwarf_Die *die, unsigned name)
{
	Dwarf_Files *files;
	int32_t file = number_of(die, name);
	return file >= 0 && dwarf_getsrcfiles(&unit->die, &files, NULL) == 0
		       ? dwarf_filesrc(files, file, NULL, NULL)
		       : NULL;
}

static bool follow(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), die);
}

/* g++ gives no linkage name to a lambda, nor to a method of a template that holds one, so all of
 * them would be "operator()". The type of `this` tells them apart. */
static const struct prof_name *method_name(struct prof_lines *lines, struct unit *unit,
					   Dwarf_Die die, const char *name)
{
	if (!follow(&die, DW_AT_object_pointer) || !follow(&die, DW_AT_type) ||
	    dwarf_peel_type(&die, &die) != 0 || !follow(&die, DW_AT_type) ||
	    dwarf_peel_type(&die, &die) != 0)
		return prof_name(prof_text_of(name));
	const char *type = text_of(&die, DW_AT_name);
	const char *file = type ? NULL : file_of(unit, &die, DW_AT_decl_file);
	lines->path.len = 0;
	if (type)
		prof_buf_printf(&lines->path, "%s::", type);
	else if (file)
		prof_buf_printf(&lines->path,
				"{lambda %s:%d}::", prof_text_base_name(prof_text_of(file)).data,
				position_of(&die, DW_AT_decl_line));
	prof_buf_puts(&lines->path, name);
	return prof_name(prof_buf_text(&lines->path));
}

static void describe(struct prof_lines *lines, struct unit *unit, struct scope *scope)
{
	static const unsigned names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	scope->described = true;
	for (size_t i = 0; i < PROF_COUNT_OF(names) && !scope->name; i++) {
		const char *name = text_of(&scope->die, names[i]);
		if (name)
			scope->name = names[i] == DW_AT_name
					      ? method_name(lines, unit, scope->die, name)
					      : prof_name(prof_text_of(name));
	}
	scope->start_line = position_of(&scope->die, DW_AT_decl_line);
	/* The number of a file means nothing in another unit, where an abstract origin may lie. */
	Dwarf_Attribute declared;
	if (dwarf_attr_integrate(&scope->die, DW_AT_decl_file, &declared))
		scope->home = source_path(lines, unit,
					  declared.cu == scope->die.cu
						  ? file_of(unit, &scope->die, DW_AT_decl_file)
						  : dwarf_decl_file(&scope->die));
	if (!scope->caller)
		return;
	scope->call_line = position_of(&scope->die, DW_AT_call_line);
	scope->call_column = position_of(&scope->die, DW_AT_call_column);
	scope->call_file = source_path(lines, unit, file_of(unit, &scope->die, DW_AT_call_file));
}

static struct prof_frame innermost_site(struct prof_lines *lines, struct unit *unit,
					uint64_t address)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
	int line, column;
	if (!row || dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0)
		return (struct prof_frame){ 0 };
	return (struct prof_frame){
		.file = source_path(lines, unit, dwarf_linesrc(row, NULL, NULL)),
		.line = PROF_MAX(line, 0),
		.column = PROF_MAX(column, 0),
	};
}

size_t prof_lines_find(struct prof_lines *lines, uint64_t address, struct prof_frame **frames)
{
	const struct prof_symbol *range = prof_symbols_find(&lines->ranges, address);
	if (!range)
		return 0;
	struct unit *unit = &lines->units[range->tag];
	if (!unit->read)
		read_unit(unit);
	range = prof_symbols_find(&unit->ranges, address);

	size_t count = 0;
	struct prof_frame frame = innermost_site(lines, unit, address);
	for (uint32_t at = range ? range->tag + 1 : 0;;) {
		if (!PROF_GROW(lines->frames, lines->frame_capacity, count + 1))
			return 0;
		struct prof_frame *added = &lines->frames[count++];
		*added = frame;
		if (!at)
			break;
		struct scope *scope = &unit->scopes[at - 1];
		if (!scope->described)
			describe(lines, unit, scope);
		added->name = scope->name;
		added->start_line = scope->start_line;
		added->home = scope->home == added->file ? NULL : scope->home;
		at = scope->caller;
		if (!at)
			break;
		added->flags = PROF_FRAME_INLINED;
		frame = (struct prof_frame){ .file = scope->call_file,
					     .line = scope->call_line,
					     .column = scope->call_column };
	}
	*frames = lines->frames;
	return count;
}
