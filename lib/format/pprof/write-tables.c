/* A pprof file's locations, functions and mappings. */
#include "format/pprof/fields.h"
#include "format/pprof/writer.h"

/* Offsets in a module whose mapping is not known get a made-up one of this size. It does not start
 * at 0, which would make them link-time addresses. */
#define MADE_UP_SIZE ((uint64_t)1 << 40)
#define MOST_MADE_UP (1 << 20)

struct mapping {
	struct prof_mapping place;
	int declared_has, found_has;
};

struct function {
	const struct prof_name *name, *system_name, *file;
	int64_t start_line;
};

struct tables {
	struct prof_pprof_writer *writer;
	const struct prof_pprof_description *about;
	bool from_pprof, same_system_names;

	struct mapping *mappings; /* by id - 1 */
	size_t mapping_count, mapping_capacity;
	struct prof_map id_by_row, id_by_module;
	struct prof_set functions;
	Prof__Pprof__Line *lines, **line_pointers;
	size_t line_capacity, pointer_capacity;
};

/* These three return a mapping's id, or 0. */
static uint64_t add_mapping(struct tables *tables, struct prof_map *ids, uint64_t key,
			    struct mapping mapping)
{
	if (!PROF_GROW(tables->mappings, tables->mapping_capacity, tables->mapping_count + 1) ||
	    !prof_map_put(ids, key, tables->mapping_count + 1))
		return 0;
	tables->mappings[tables->mapping_count] = mapping;
	return ++tables->mapping_count;
}

static uint64_t declared_mapping(struct tables *tables, uint32_t row)
{
	uint64_t id = prof_map_get(&tables->id_by_row, row);
	struct mapping mapping = { tables->about->mappings.rows[row],
				   tables->about->mapping_has[row], 0 };
	return id ? id : add_mapping(tables, &tables->id_by_row, row, mapping);
}

static uint64_t made_up_mapping(struct tables *tables, const struct prof_frame *frame,
				uint64_t *address)
{
	bool is_offset = frame->flags & PROF_FRAME_OFFSET && frame->address < MADE_UP_SIZE;
	uint64_t key = prof_map_pair(frame->module ? frame->module->id + 1 : 0, is_offset);
	uint64_t known = prof_map_get(&tables->id_by_module, key);
	uint64_t id = known ? known : tables->mapping_count + 1;
	struct prof_mapping place = { .module = frame->module };
	if (is_offset) {
		place.start = id % MOST_MADE_UP * MADE_UP_SIZE;
		place.limit = place.start + MADE_UP_SIZE;
	}
	*address += place.start;
	if (known)
		return known;
	place.build_id = prof_mappings_build_id(&tables->about->mappings, frame->module);
	/* Without the flag pprof would look the addresses up, and with these bounds find wrong
	 * names. */
	struct mapping mapping = { place, PROF_PPROF_HAS_UNKNOWN, PROF_PPROF_HAS_FUNCTIONS };
	return add_mapping(tables, &tables->id_by_module, key, mapping);
}

/* A link-time address may lie outside the place where its module was loaded. */
static bool can_hold(const struct prof_mapping *mapping, uint64_t address)
{
	return !mapping->limit || (mapping->start <= address && address < mapping->limit);
}

static void place_location(struct tables *tables, const struct prof_frame *frame,
			   Prof__Pprof__Location *location)
{
	const struct prof_mappings *declared = &tables->about->mappings;
	uint32_t row = prof_mappings_locate(declared, frame, &location->address);
	if (row != PROF_NO_MAPPING &&
	    (tables->from_pprof || can_hold(&declared->rows[row], location->address)))
		location->mapping_id = declared_mapping(tables, row);
	else if (!tables->from_pprof ||
		 (frame->module && !prof_text_is(frame->module->text, PROF_PPROF_UNMAPPED)))
		location->mapping_id = made_up_mapping(tables, frame, &location->address);
	location->is_folded = (frame->flags & PROF_FRAME_FOLDED) != 0;
}

/* Such a location goes without a function, so that pprof can look it up, and is then shown under
 * its module's name as we show it. pprof would put more brackets around "[vdso]". */
static bool is_unresolved(const struct tables *tables, const struct prof_frame *frame)
{
	struct prof_text module = prof_name_text(frame->module);
	return !frame->file && !frame->line && frame->name == prof_name_unresolved(module) &&
	       (tables->from_pprof || (module.len && module.data[0] != '['));
}

static uint64_t function_id(struct tables *tables, const struct prof_frame *frame)
{
	struct function function = { frame->name, frame->linkage_name, frame->file,
				     frame->start_line };
	bool has_moved =
		frame->flags & PROF_FRAME_MOVED; /* Go's PGO needs each build's start line */
	if (!frame->file && !has_moved)
		function.file = frame->home;
	else if (!has_moved &&
		 (prof_frame_home(frame) != frame->file || frame->flags & PROF_FRAME_GROUPED))
		function.start_line = PROF_PPROF_BORROWED_FILE;
	if (tables->from_pprof && strchr("([", frame->name->text.data[0]) &&
	    frame->name == prof_pprof_nameless(frame))
		function.name = NULL;
	if (tables->same_system_names && !function.system_name)
		function.system_name = function.name;
	return (uint64_t)prof_set_add(&tables->functions, &function, sizeof function) + 1;
}

/* Returns what the line gives its mapping. */
static int add_line(struct tables *tables, const struct prof_frame *frame,
		    Prof__Pprof__Location *location)
{
	if (!PROF_GROW(tables->lines, tables->line_capacity, location->n_line + 1))
		return 0;
	Prof__Pprof__Line *line = &tables->lines[location->n_line++];
	*line = (Prof__Pprof__Line)PROF__PPROF__LINE__INIT;
	line->function_id = function_id(tables, frame);
	line->line = frame->line;
	line->column = frame->column;
	return PROF_PPROF_HAS_FUNCTIONS | (frame->file ? PROF_PPROF_HAS_FILES : 0) |
	       (frame->line ? PROF_PPROF_HAS_LINES : 0) |
	       (location->n_line > 1 ? PROF_PPROF_HAS_INLINING : 0);
}

static int write_location(struct tables *tables, uint32_t id, struct prof_error *err)
{
	const struct prof_pprof_locations *locations = &tables->writer->locations;
	const struct prof_frame *const *frames = locations->stacks->frames;
	Prof__Pprof__Location location = PROF__PPROF__LOCATION__INIT;
	location.id = id;

	int has = 0;
	uint32_t node = locations->used[id - 1];
	for (; locations->nodes[node].outer != node; node = locations->nodes[node].outer)
		has |= add_line(tables, frames[locations->nodes[node].frame], &location);
	if (location.n_line || !is_unresolved(tables, frames[node]))
		has |= add_line(tables, frames[node], &location);
	place_location(tables, frames[node], &location);
	if (location.mapping_id)
		tables->mappings[location.mapping_id - 1].found_has |= has;

	if (!PROF_GROW(tables->line_pointers, tables->pointer_capacity, location.n_line))
		return prof_fail_memory(err);
	for (size_t i = 0; i < location.n_line; i++)
		tables->line_pointers[i] = &tables->lines[i];
	location.line = tables->line_pointers;
	prof_wire_put_message(&tables->writer->out->buf, PROF_PPROF_LOCATION, &location.base);
	return prof_output_drain(tables->writer->out, err);
}

static int write_function(struct tables *tables, uint32_t id, struct prof_error *err)
{
	struct prof_pprof_writer *writer = tables->writer;
	const struct function *function = (const void *)tables->functions.keys[id - 1].data;
	Prof__Pprof__Function message = PROF__PPROF__FUNCTION__INIT;
	message.id = id;
	message.name = prof_pprof_add_name(writer, function->name);
	message.system_name = prof_pprof_add_name(writer, function->system_name);
	message.filename = prof_pprof_add_name(writer, function->file);
	message.start_line = function->start_line;
	prof_wire_put_message(&writer->out->buf, PROF_PPROF_FUNCTION, &message.base);
	return prof_output_drain(writer->out, err);
}

static int write_mapping(struct tables *tables, size_t id, struct prof_error *err)
{
	struct prof_pprof_writer *writer = tables->writer;
	const struct mapping *mapping = &tables->mappings[id - 1];
	int has = mapping->declared_has == PROF_PPROF_HAS_UNKNOWN ? mapping->found_has
								  : mapping->declared_has;
	Prof__Pprof__Mapping message = PROF__PPROF__MAPPING__INIT;
	message.id = id;
	message.start = mapping->place.start;
	message.limit = mapping->place.limit;
	message.file_offset = mapping->place.offset;
	message.filename = prof_pprof_add_name(writer, mapping->place.module);
	message.build_id = prof_pprof_add_name(writer, mapping->place.build_id);
	message.has_functions = (has & PROF_PPROF_HAS_FUNCTIONS) != 0;
	message.has_filenames = (has & PROF_PPROF_HAS_FILES) != 0;
	message.has_line_numbers = (has & PROF_PPROF_HAS_LINES) != 0;
	message.has_inline_frames = (has & PROF_PPROF_HAS_INLINING) != 0;
	prof_wire_put_message(&writer->out->buf, PROF_PPROF_MAPPING, &message.base);
	return prof_output_drain(writer->out, err);
}

static bool is_program(const struct prof_name *module)
{
	return module && module->text.data[0] != '[' && !prof_text_ends(module->text, ".so") &&
	       !strstr(module->text.data, ".so.");
}

/* pprof takes the first mapping for the main program. */
static void order_mappings(struct tables *tables)
{
	const struct prof_pprof_locations *locations = &tables->writer->locations;
	bool keeps_all = !tables->writer->process;
	for (uint32_t i = 0; i < locations->used_count && !(tables->from_pprof && keeps_all); i++) {
		const struct prof_frame *frame =
			locations->stacks->frames[locations->nodes[locations->used[i]].frame];
		if (is_program(frame->module)) {
			place_location(tables, frame, &(Prof__Pprof__Location){ 0 });
			break;
		}
	}
	const struct prof_mappings *declared = &tables->about->mappings;
	for (uint32_t row = 0; row < declared->count && keeps_all; row++)
		if (tables->from_pprof || declared->rows[row].limit)
			declared_mapping(tables, row);
}

static int write_rows(struct tables *tables, struct prof_error *err)
{
	order_mappings(tables);
	for (uint32_t i = 0; i < tables->writer->locations.used_count; i++)
		if (write_location(tables, i + 1, err) < 0)
			return -1;
	for (uint32_t i = 0; i < tables->functions.count; i++)
		if (write_function(tables, i + 1, err) < 0)
			return -1;
	for (size_t i = 0; i < tables->mapping_count; i++)
		if (write_mapping(tables, i + 1, err) < 0)
			return -1;
	return 0;
}

int prof_pprof_write_tables(struct prof_pprof_writer *writer, struct prof_error *err)
{
	const struct prof_pprof_description *about = &writer->summary->about;
	struct tables tables = {
		.writer = writer,
		.about = about,
		.from_pprof = prof_pprof_is_only_source(about),
		.same_system_names = prof_pprof_is_only_source(about) &&
				     about->profiles_with_same_names == about->profiles,
	};
	int result = write_rows(&tables, err);
	free(tables.mappings);
	prof_map_free(&tables.id_by_row);
	prof_map_free(&tables.id_by_module);
	prof_set_free(&tables.functions);
	free(tables.lines);
	free(tables.line_pointers);
	return result;
}
