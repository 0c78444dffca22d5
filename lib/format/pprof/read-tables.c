/* Resolves a pprof file's mappings, functions and locations to frames. */
#include "format/pprof/reader.h"

struct table {
	const char *name;
	const ProtobufCMessageDescriptor *type;
	/* Takes in a row and tells its id. Fails without a position. */
	int (*add)(struct prof_pprof_reader *reader, const void *message, uint32_t row,
		   uint64_t *id, struct prof_error *err);
};

static int name_at(const struct prof_pprof_reader *reader, int64_t index,
		   const struct prof_name **name, struct prof_error *err)
{
	struct prof_text text;
	if (prof_pprof_string(reader, index, &text, err) < 0)
		return -1;
	*name = prof_name_or_null(text);
	return 0;
}

static int32_t line_number(struct prof_pprof_reader *reader, int64_t number)
{
	if (number >= INT32_MIN && number <= INT32_MAX)
		return (int32_t)number;
	reader->lost_lines++;
	return 0;
}

static int add_mapping(struct prof_pprof_reader *reader, const void *message, uint32_t row,
		       uint64_t *id, struct prof_error *err)
{
	const Prof__Pprof__Mapping *from = message;
	struct prof_mapping mapping = { NULL, NULL, from->start, from->limit, from->file_offset };
	if (name_at(reader, from->filename, &mapping.module, err) < 0 ||
	    name_at(reader, from->build_id, &mapping.build_id, err) < 0)
		return -1;
	reader->mapping_flags[row].has = (from->has_functions ? PROF_PPROF_HAS_FUNCTIONS : 0) |
					 (from->has_filenames ? PROF_PPROF_HAS_FILES : 0) |
					 (from->has_line_numbers ? PROF_PPROF_HAS_LINES : 0) |
					 (from->has_inline_frames ? PROF_PPROF_HAS_INLINING : 0);
	*id = from->id;
	return prof_mappings_add(&reader->mappings, mapping) ? 0 : prof_fail_memory(err);
}

static int add_function(struct prof_pprof_reader *reader, const void *message, uint32_t row,
			uint64_t *id, struct prof_error *err)
{
	const Prof__Pprof__Function *from = message;
	struct prof_frame *frame = &reader->functions[row].frame;
	if (name_at(reader, from->name, &frame->name, err) < 0 ||
	    name_at(reader, from->system_name, &frame->linkage_name, err) < 0 ||
	    name_at(reader, from->filename, &frame->file, err) < 0)
		return -1;
	if (from->start_line == PROF_PPROF_BORROWED_FILE)
		frame->flags = PROF_FRAME_BORROWED;
	else
		frame->start_line = line_number(reader, from->start_line);
	if (!frame->name)
		frame->name = frame->linkage_name;
	if (frame->name && !frame->linkage_name)
		reader->same_system_names = false;
	int dropped = prof_pprof_drops(reader, prof_name_text(frame->name), err);
	reader->functions[row].dropped = dropped > 0;
	*id = from->id;
	return dropped < 0 ? -1 : 0;
}

static void add_frame(struct prof_pprof_reader *reader, struct prof_frame *frame)
{
	if (reader->same_system_names && frame->linkage_name == frame->name)
		frame->linkage_name = NULL;
	if (!frame->name)
		frame->name = prof_pprof_nameless(frame);
	reader->frames[reader->frame_count++] = prof_frame_as_wanted(frame, reader->wants);
}

/* The file has them innermost first. */
static int add_lines(struct prof_pprof_reader *reader, const Prof__Pprof__Location *from,
		     const struct prof_frame *place, struct prof_pprof_location *location,
		     struct prof_error *err)
{
	for (size_t level = 0; level < from->n_line; level++) {
		const Prof__Pprof__Line *line = from->line[from->n_line - 1 - level];
		uint32_t found = prof_pprof_find_id(&reader->function_ids, line->function_id);
		if (!found)
			return prof_fail(err, "cut short or corrupt: there is no function %llu",
					 (unsigned long long)line->function_id);
		const struct prof_pprof_function *function = &reader->functions[found - 1];
		if (function->dropped && location->cut == PROF_PPROF_KEEP)
			location->cut = level ? PROF_PPROF_CUT_BELOW : PROF_PPROF_CUT_HERE;
		if (location->cut == PROF_PPROF_CUT_BELOW)
			continue;

		struct prof_frame frame = function->frame;
		frame.module = place->module;
		frame.address = place->address;
		frame.flags |= place->flags | (level ? PROF_FRAME_INLINED : 0);
		frame.line = line_number(reader, line->line);
		frame.column = line_number(reader, line->column);
		add_frame(reader, &frame);
	}
	return 0;
}

static int add_location(struct prof_pprof_reader *reader, const void *message, uint32_t row,
			uint64_t *id, struct prof_error *err)
{
	const Prof__Pprof__Location *from = message;
	if (from->n_line > PROF_MAX_DEPTH)
		return prof_fail(err, "a location has more than %d lines", PROF_MAX_DEPTH);
	if (!PROF_GROW(reader->frames, reader->frame_capacity,
		       reader->frame_count + from->n_line + PROF_PPROF_FRAME_GROUP))
		return prof_fail_memory(err);

	/* As in pprof, a mapping that is not there is no mapping. */
	uint32_t found = prof_pprof_find_id(&reader->mapping_ids, from->mapping_id);
	struct prof_frame place = { .flags = from->is_folded ? PROF_FRAME_FOLDED : 0 };
	prof_mappings_place(&reader->mappings, found ? found - 1 : PROF_NO_MAPPING, from->address,
			    &place);
	uint64_t unused;
	uint32_t located = prof_mappings_locate(&reader->mappings, &place, &unused);
	if (found) {
		reader->mapping_flags[found - 1].has_lines |= from->n_line > 0;
		reader->mapping_flags[found - 1].takes_rest |=
			!from->address && place.module && located != found - 1;
	} else if (located != PROF_NO_MAPPING) {
		place.module = prof_name(PROF_TEXT(PROF_PPROF_UNMAPPED));
	}

	struct prof_pprof_location *location = &reader->locations[row];
	location->first = (uint32_t)reader->frame_count;
	if (!from->n_line) {
		reader->has_unresolved = true;
		add_frame(reader, &place);
	} else if (add_lines(reader, from, &place, location, err) < 0) {
		return -1;
	}
	location->count = (uint32_t)(reader->frame_count - location->first);
	*id = from->id;
	return 0;
}

static int add_id(struct prof_pprof_ids *ids, const char *table, uint64_t id, uint32_t row,
		  struct prof_error *err)
{
	if (!id)
		return prof_fail(err, "corrupt: a %s has no id", table);
	if (prof_pprof_find_id(ids, id))
		return prof_fail(err,
				 "two %ss have the id %llu: pprof files cannot be joined with cat",
				 table, (unsigned long long)id);
	if (row == ids->in_order && id == row + 1)
		ids->in_order++;
	else if (!prof_map_put(&ids->others, id, row + 1))
		return prof_fail_memory(err);
	return 0;
}

static int read_table(struct prof_pprof_reader *reader, const struct table *table,
		      const struct prof_pprof_parts *parts, struct prof_pprof_ids *ids,
		      struct prof_error *err)
{
	for (uint32_t row = 0; row < parts->count; row++) {
		void *message =
			prof_wire_unpack(table->type, parts->rows[row], reader->origin, err);
		uint64_t id = 0;
		int result = message ? table->add(reader, message, row, &id, err) : -1;
		prof_wire_free(message);
		if (result < 0 || add_id(ids, table->name, id, row, err) < 0)
			return prof_pprof_error_at(reader, parts->rows[row].data, err);
	}
	return 0;
}

int prof_pprof_read_tables(struct prof_pprof_reader *reader, struct prof_error *err)
{
	static const struct table mappings = { "mapping", &prof__pprof__mapping__descriptor,
					       add_mapping },
				  functions = { "function", &prof__pprof__function__descriptor,
						add_function },
				  locations = { "location", &prof__pprof__location__descriptor,
						add_location };

	reader->mapping_flags =
		prof_alloc(reader->mapping_parts.count + 1, sizeof *reader->mapping_flags);
	reader->functions = prof_alloc(reader->function_parts.count + 1, sizeof *reader->functions);
	reader->locations = prof_alloc(reader->location_parts.count + 1, sizeof *reader->locations);
	if (!reader->mapping_flags || !reader->functions || !reader->locations)
		return prof_fail_memory(err);
	reader->same_system_names = reader->function_parts.count > 0;

	if (read_table(reader, &mappings, &reader->mapping_parts, &reader->mapping_ids, err) < 0 ||
	    read_table(reader, &functions, &reader->function_parts, &reader->function_ids, err) < 0)
		return -1;
	prof_mappings_sort(&reader->mappings);
	return read_table(reader, &locations, &reader->location_parts, &reader->location_ids, err);
}
