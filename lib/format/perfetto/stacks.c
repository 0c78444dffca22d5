#include "format/perfetto/stacks.h"

#include <ctype.h>
#include <limits.h>

#include "record/mappings.h"

enum {
	SYMBOLS_PATH = 1,
	SYMBOLS_BUILD_ID,
	SYMBOLS_ADDRESSES
};
enum {
	ADDRESS_VALUE = 1,
	ADDRESS_LINES
};
enum {
	LINE_FUNCTION = 1,
	LINE_FILE,
	LINE_NUMBER
};

typedef struct prof_perfetto_stacks stacks_type;
typedef struct prof_perfetto_sequence sequence_type;

/* These are keys, so they have no holes. */
struct module {
	const struct prof_name *path, *build_id;
};

struct address {
	struct module module;
	uint64_t value;
};

struct place {
	struct address address;
	const struct prof_name *function, *file;
	uint64_t line;
};

/* Chromium's are text already. */
static const struct prof_name *spell_build_id(struct prof_text id, struct prof_buf *scratch)
{
	size_t digits = 0;
	while (digits < id.len && isxdigit((unsigned char)id.data[digits]))
		digits++;
	if (digits == id.len)
		return prof_name_or_null(id);
	scratch->len = 0;
	for (size_t i = 0; i < id.len; i++)
		prof_buf_printf(scratch, "%02x", (unsigned char)id.data[i]);
	return prof_name(prof_buf_text(scratch));
}

static void spell_path(struct prof_buf *path, const sequence_type *sequence,
		       struct prof_text mapping)
{
	struct prof_wire_field field;
	path->len = 0;
	while (prof_wire_take(&mapping, &field) == PROF_WIRE_FIELD) {
		struct prof_perfetto_field parts = prof_perfetto_field_of(&field);
		for (uint64_t iid; field.number == MAPPING_PATH_IDS && path->len < PATH_MAX &&
				   prof_perfetto_next_number(&parts, PROF_WIRE_VARINT, &iid);) {
			struct prof_text part =
				prof_perfetto_text(sequence, TABLE_MAPPING_PATHS, iid);
			bool is_whole = prof_text_starts(part, "/") || prof_text_starts(part, "[");
			prof_buf_put(path, "/", part.len && (path->len || !is_whole));
			prof_buf_put_text(path, part);
		}
	}
}

static struct module module_of(stacks_type *stacks, const sequence_type *sequence, uint64_t iid)
{
	struct prof_perfetto_entry *entry = prof_perfetto_entry(sequence, TABLE_MAPPINGS, iid);
	struct module module = { 0 };
	if (!entry || entry->made)
		return entry ? *(const struct module *)entry->made : module;
	struct prof_wire_field fields[MAPPING_BUILD_ID + 1];
	prof_wire_index(entry->bytes, fields, PROF_COUNT_OF(fields));
	module.build_id = spell_build_id(
		prof_perfetto_text(sequence, TABLE_BUILD_IDS, fields[MAPPING_BUILD_ID].value),
		&stacks->scratch);
	spell_path(&stacks->scratch, sequence, entry->bytes);
	module.path = prof_name_or_null(prof_buf_text(&stacks->scratch));
	uint32_t number = prof_set_add(&stacks->modules, &module, sizeof module);
	entry->made = number == PROF_SET_NONE ? NULL : stacks->modules.keys[number].data;
	return module;
}

/* PROF_SET_NONE wraps around, and is not kept. */
static uint32_t remember(struct prof_perfetto_entry *entry, uint32_t number)
{
	entry->number = number + 1;
	return number;
}

static uint32_t place_of(stacks_type *stacks, const sequence_type *sequence, uint64_t iid)
{
	struct prof_perfetto_entry *entry = prof_perfetto_entry(sequence, TABLE_FRAMES, iid);
	if (!entry || entry->number)
		return entry ? entry->number - 1 : PROF_SET_NONE;
	struct prof_wire_field fields[FRAME_LINE + 1];
	prof_wire_index(entry->bytes, fields, PROF_COUNT_OF(fields));
	struct place place = {
		.address = { module_of(stacks, sequence, fields[FRAME_MAPPING_ID].value),
			     fields[FRAME_ADDRESS].value },
		.line = fields[FRAME_LINE].value,
	};
	if (fields[FRAME_NAME_ID].number)
		place.function = prof_perfetto_name(sequence, TABLE_FUNCTION_NAMES,
						    fields[FRAME_NAME_ID].value);
	if (fields[FRAME_SOURCE_PATH_ID].number)
		place.file = prof_perfetto_name(sequence, TABLE_SOURCE_PATHS,
						fields[FRAME_SOURCE_PATH_ID].value);
	return remember(entry, prof_set_add(&stacks->places, &place, sizeof place));
}

uint32_t prof_perfetto_stack(stacks_type *stacks, const sequence_type *sequence, uint64_t iid)
{
	struct prof_perfetto_entry *entry = prof_perfetto_entry(sequence, TABLE_CALLSTACKS, iid);
	if (!entry || entry->number)
		return entry ? entry->number - 1 : PROF_SET_NONE;
	struct prof_wire_field field;
	stacks->numbers.len = 0;
	for (struct prof_text rest = entry->bytes;
	     prof_wire_take(&rest, &field) == PROF_WIRE_FIELD;) {
		struct prof_perfetto_field frames = prof_perfetto_field_of(&field);
		for (uint64_t frame;
		     field.number == CALLSTACK_FRAME_IDS &&
		     prof_perfetto_next_number(&frames, PROF_WIRE_VARINT, &frame);) {
			uint32_t place = place_of(stacks, sequence, frame);
			if (place == PROF_SET_NONE)
				return PROF_SET_NONE;
			prof_buf_put(&stacks->numbers, &place, sizeof place);
		}
	}
	struct prof_text key = prof_buf_text(&stacks->numbers);
	return remember(entry, prof_set_add(&stacks->stacks, key.data, key.len));
}

bool prof_perfetto_read_symbols(stacks_type *stacks, struct prof_text symbols)
{
	struct prof_wire_field fields[SYMBOLS_BUILD_ID + 1], field;
	if (!prof_wire_index(symbols, fields, PROF_COUNT_OF(fields)))
		return false;
	struct address address = { .module = { prof_name_or_null(fields[SYMBOLS_PATH].bytes),
					       spell_build_id(fields[SYMBOLS_BUILD_ID].bytes,
							      &stacks->scratch) } };
	while (prof_wire_take(&symbols, &field) == PROF_WIRE_FIELD) {
		if (field.number != SYMBOLS_ADDRESSES)
			continue;
		if (!prof_wire_index(field.bytes, fields, PROF_COUNT_OF(fields)))
			return false;
		address.value = fields[ADDRESS_VALUE].value;
		uint32_t number = prof_set_add(&stacks->symbolized, &address, sizeof address);
		if (number == PROF_SET_NONE ||
		    !PROF_GROW(stacks->symbols, stacks->symbol_capacity, (size_t)number + 1))
			return false;
		stacks->symbols[number] = prof_arena_copy(&stacks->arena, field.bytes);
	}
	return true;
}

int prof_perfetto_put_mappings(stacks_type *stacks, struct prof_sink *sink, struct prof_error *err)
{
	for (uint32_t i = 0; i < stacks->modules.count; i++) {
		const struct module *module = (const void *)stacks->modules.keys[i].data;
		stacks->scratch.len = 0;
		prof_mapping_describe(&(struct prof_mapping){ .module = module->path,
							      .build_id = module->build_id },
				      &stacks->scratch);
		if (module->path &&
		    prof_put_meta(sink, "mapping", NULL, prof_buf_text(&stacks->scratch), err) < 0)
			return -1;
	}
	return 0;
}

/* Symbols without a build id hold for any build. */
static struct prof_text symbols_of(const stacks_type *stacks, struct address address)
{
	uint32_t number = prof_set_find(&stacks->symbolized, &address, sizeof address);
	address.module.build_id = NULL;
	if (number == PROF_SET_NONE)
		number = prof_set_find(&stacks->symbolized, &address, sizeof address);
	return number == PROF_SET_NONE ? PROF_TEXT("") : stacks->symbols[number];
}

static void add_frame(struct prof_buf *frames, const struct place *place, bool is_inlined,
		      unsigned wants)
{
	const struct prof_name *module = place->address.module.path;
	const struct prof_frame *frame = prof_frame_as_wanted(
		&(struct prof_frame){
			.name = place->function ? place->function
						: prof_name_unresolved(prof_name_text(module)),
			.file = place->file,
			.line = place->line <= INT32_MAX ? (int32_t)place->line : 0,
			.module = module,
			.address = place->address.value,
			.flags = is_inlined ? PROF_FRAME_INLINED : 0,
		},
		wants);
	prof_buf_put(frames, &frame, sizeof(const struct prof_frame *));
}

/* The frames of a place, the innermost first, as a symbolizer lists them. */
static struct prof_text make_frames(stacks_type *stacks, const struct place *given, unsigned wants)
{
	struct prof_buf *frames = &stacks->scratch;
	struct prof_text rest = symbols_of(stacks, given->address);
	struct prof_wire_field field, fields[LINE_NUMBER + 1];
	struct place place = *given;
	frames->len = 0;
	for (bool has_line = false; prof_wire_take(&rest, &field) == PROF_WIRE_FIELD;) {
		if (field.number != ADDRESS_LINES ||
		    !prof_wire_index(field.bytes, fields, PROF_COUNT_OF(fields)) ||
		    !fields[LINE_FUNCTION].bytes.len)
			continue;
		if (has_line)
			add_frame(frames, &place, true, wants);
		has_line = true;
		place.function = prof_name(fields[LINE_FUNCTION].bytes);
		place.file = prof_name_or_null(fields[LINE_FILE].bytes);
		place.line = fields[LINE_NUMBER].value;
	}
	add_frame(frames, &place, false, wants);
	return prof_arena_copy(&stacks->arena, prof_buf_text(frames));
}

int prof_perfetto_put_sample(stacks_type *stacks, uint32_t stack, struct prof_record *sample,
			     struct prof_sink *sink, struct prof_error *err)
{
	struct prof_text key = stack == PROF_SET_NONE ? PROF_TEXT("") : stacks->stacks.keys[stack];
	if (!PROF_GROW(stacks->made, stacks->made_capacity, stacks->places.count))
		return prof_fail_memory(err);
	size_t depth = 0;
	for (size_t at = 0; at < key.len; at += sizeof(uint32_t)) {
		uint32_t place;
		memcpy(&place, key.data + at, sizeof place);
		struct prof_text *made = &stacks->made[place];
		if (!made->len)
			*made = make_frames(stacks, (const void *)stacks->places.keys[place].data,
					    sink->wants);
		const struct prof_frame *const *frames = (const void *)made->data;
		size_t count = made->len / sizeof *frames;
		if (depth + count > PROF_MAX_DEPTH)
			return prof_fail(err, "a stack is deeper than the limit of %d",
					 PROF_MAX_DEPTH);
		if (!PROF_GROW(stacks->frames, stacks->frame_capacity, depth + count))
			return prof_fail_memory(err);
		while (count)
			stacks->frames[depth++] = frames[--count];
	}
	sample->kind = PROF_SAMPLE;
	sample->stack = stacks->frames;
	sample->depth = (uint32_t)depth;
	return prof_sink_put(sink, sample, err);
}

void prof_perfetto_stacks_free(stacks_type *stacks)
{
	prof_set_free(&stacks->places);
	prof_set_free(&stacks->stacks);
	prof_set_free(&stacks->modules);
	prof_set_free(&stacks->symbolized);
	free(stacks->symbols);
	free(stacks->made);
	free(stacks->frames);
	prof_arena_free(&stacks->arena);
	prof_buf_free(&stacks->scratch);
	prof_buf_free(&stacks->numbers);
}
