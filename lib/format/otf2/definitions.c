#include "format/otf2/definitions.h"

#include <inttypes.h>

#include "base/buf.h"
#include "record/anonymous.h"
#include "trace/clock.h"

/* The type of reference that means this kind of definition, or NONE. */
static enum prof_otf2_type space_of(enum prof_otf2_kind kind)
{
	const struct prof_otf2_field *first = &prof_otf2_kinds[kind].fields[0];
	return prof_text_is(first->key, "self") ? first->type : PROF_OTF2_NONE;
}

static bool add_to_space(struct prof_otf2_space *space, struct prof_otf2_def *def)
{
	uint64_t id = prof_otf2_id(def);
	if (!PROF_GROW(space->defs, space->capacity, space->count + 1))
		return false;
	def->index = space->count;
	space->defs[space->count++] = def;
	space->next_id = PROF_MAX(space->next_id, id + 1);
	if (id == def->index && id == space->dense_count)
		space->dense_count++;
	else if (!prof_map_get(&space->by_id, id))
		return prof_map_put(&space->by_id, id, space->count);
	return true;
}

struct prof_otf2_def *prof_otf2_defs_add(struct prof_otf2_defs *defs, enum prof_otf2_kind kind,
					 const union prof_otf2_cell *fields)
{
	unsigned count = prof_otf2_kinds[kind].field_count;
	struct prof_otf2_def *def =
		prof_arena_alloc(&defs->arena, sizeof *def + count * sizeof *fields);
	if (!def || !PROF_GROW(defs->all, defs->capacity, defs->count + 1))
		return NULL;
	def->kind = kind;
	def->name = PROF_TEXT("");
	for (unsigned i = 0; i < count; i++) {
		size_t size = prof_otf2_array_size(kind, fields, i);
		def->fields[i] = fields[i];
		if (size) {
			void *copy = prof_arena_alloc(&defs->arena, size);
			if (!copy)
				return NULL;
			def->fields[i].array = memcpy(copy, fields[i].array, size);
		}
	}
	defs->all[defs->count++] = def;
	if (kind == PROF_OTF2_ClockProperties && !defs->clock_properties)
		defs->clock_properties = def;
	enum prof_otf2_type type = space_of(kind);
	return !type || add_to_space(&defs->spaces[type], def) ? def : NULL;
}

/* Lets the definition be found by this name, which is copied. */
static void give_name(struct prof_otf2_defs *defs, struct prof_otf2_def *def, struct prof_text name)
{
	struct prof_otf2_space *space = &defs->spaces[space_of(def->kind)];
	uint32_t known = space->names.count;
	uint32_t number = prof_set_add(&space->names, name.data, name.len);
	if (number == PROF_SET_NONE ||
	    !PROF_GROW(space->first_of_name, space->first_capacity, number + 1))
		return;
	def->name = space->names.keys[number];
	if (number == known) {
		space->first_of_name[number] = def->index;
		return;
	}
	def->needs_id = true;
	/* Equal strings mean the same, so the first can stand for any. */
	if (def->kind != PROF_OTF2_String)
		space->defs[space->first_of_name[number]]->needs_id = true;
}

struct prof_otf2_def *prof_otf2_find_named(const struct prof_otf2_defs *defs,
					   enum prof_otf2_type type, struct prof_text name)
{
	const struct prof_otf2_space *space = &defs->spaces[type];
	uint32_t number = prof_set_find(&space->names, name.data, name.len);
	return number < space->first_capacity ? space->defs[space->first_of_name[number]] : NULL;
}

struct prof_text prof_otf2_name(const struct prof_otf2_defs *defs, enum prof_otf2_type type,
				uint64_t id)
{
	const struct prof_otf2_def *def = prof_otf2_find(defs, type, id);
	return def ? def->name : PROF_TEXT("");
}

static struct prof_text compose_name(const struct prof_otf2_defs *defs,
				     const struct prof_otf2_def *def, struct prof_buf *scratch)
{
	if (def->kind == PROF_OTF2_String)
		return prof_text_of(PROF_OTF2_ARRAY(def, String, text));
	enum prof_otf2_type type = prof_otf2_kinds[def->kind].fields[1].type;
	if (type != PROF_OTF2_STRING && type != PROF_OTF2_REGION)
		return PROF_TEXT("");
	struct prof_text name = prof_otf2_name(defs, type, def->fields[1].number);
	if (def->kind == PROF_OTF2_Region && !name.len) {
		const struct prof_name *file = prof_name_or_null(
			prof_otf2_name(defs, PROF_OTF2_STRING, PROF_OTF2_FIELD(def, Region, file)));
		return prof_name_anonymous(file,
					   prof_otf2_line(PROF_OTF2_FIELD(def, Region, begin)))
			->text;
	}
	if (def->kind != PROF_OTF2_SourceCodeLocation)
		return name;
	scratch->len = 0;
	prof_buf_put_text(scratch, name);
	prof_buf_printf(scratch, ":%" PRIu64, PROF_OTF2_FIELD(def, SourceCodeLocation, line));
	return prof_buf_text(scratch);
}

/* An event finds its location by id, and a stack is a walk through the parents of a context. */
static int check_definition(const struct prof_otf2_defs *defs, const struct prof_otf2_def *def,
			    struct prof_error *err)
{
	uint64_t id = prof_otf2_id(def);
	if (def->kind == PROF_OTF2_Location && id == OTF2_UNDEFINED_LOCATION)
		return prof_fail(err, "a location has no id");
	if (def->kind == PROF_OTF2_Location && prof_otf2_find(defs, PROF_OTF2_LOCATION, id) != def)
		return prof_fail(err, "location %" PRIu64 " is defined twice", id);
	if (def->kind == PROF_OTF2_CallingContext) {
		const struct prof_otf2_def *parent =
			prof_otf2_find(defs, PROF_OTF2_CALLING_CONTEXT,
				       PROF_OTF2_FIELD(def, CallingContext, parent));
		if (parent && parent->index >= def->index)
			return prof_fail(err, "calling context %" PRIu64 " precedes its parent",
					 id);
	}
	return 0;
}

int prof_otf2_defs_complete(struct prof_otf2_defs *defs, struct prof_error *err)
{
	const struct prof_otf2_def *clock = defs->clock_properties;
	uint64_t resolution = clock ? PROF_OTF2_FIELD(clock, ClockProperties, resolution) : 0;
	if (!resolution || resolution > PROF_OTF2_MAX_RESOLUTION)
		return prof_fail(err, "the clock's ticks per second are missing or out of range");
	defs->clock = prof_otf2_clock(resolution, PROF_OTF2_FIELD(clock, ClockProperties, offset));

	/* In the order of the types, a name is known before it is borrowed. */
	struct prof_buf scratch = { 0 };
	int result = 0;
	for (unsigned type = PROF_OTF2_STRING; type <= PROF_OTF2_LAST_REFERENCE; type++) {
		const struct prof_otf2_space *space = &defs->spaces[type];
		for (uint32_t i = 0; i < space->count && result == 0; i++) {
			struct prof_otf2_def *def = space->defs[i];
			give_name(defs, def, compose_name(defs, def, &scratch));
			result = check_definition(defs, def, err);
		}
	}
	prof_buf_free(&scratch);
	return result < 0 ? -1 : prof_memory_check(err);
}

void prof_otf2_defs_free(struct prof_otf2_defs *defs)
{
	for (size_t type = 0; type < PROF_COUNT_OF(defs->spaces); type++) {
		struct prof_otf2_space *space = &defs->spaces[type];
		free(space->defs);
		free(space->first_of_name);
		prof_map_free(&space->by_id);
		prof_set_free(&space->names);
	}
	free(defs->all);
	prof_arena_free(&defs->arena);
}

static int check_reference(const struct prof_otf2_defs *defs, enum prof_otf2_type type, uint64_t id,
			   struct prof_error *err)
{
	if (!prof_otf2_is_reference(type) || prof_otf2_find(defs, type, id) ||
	    id == prof_otf2_undefined(type))
		return 0;
	return prof_fail(err, "%s %" PRIu64 " is not defined", prof_otf2_types[type].name, id);
}

static int check_fields(const struct prof_otf2_defs *defs, enum prof_otf2_kind kind,
			const union prof_otf2_cell *fields, struct prof_error *err)
{
	const struct prof_otf2_kind_info *info = &prof_otf2_kinds[kind];
	for (unsigned i = 0; i < info->field_count; i++) {
		enum prof_otf2_type type = info->fields[i].type;
		if (check_reference(defs, type, fields[i].number, err) < 0)
			return -1;
		if (type != PROF_OTF2_STRINGS && type != PROF_OTF2_MEMBERS)
			continue;
		const uint32_t *ids = fields[i].array;
		for (uint64_t n = 0; n < fields[i - 1].number; n++)
			if (check_reference(defs, prof_otf2_element_type(type), ids[n], err) < 0)
				return -1;
	}
	return 0;
}

int prof_otf2_check_event(const struct prof_otf2_defs *defs, const struct prof_otf2_event *event,
			  struct prof_error *err)
{
	for (uint32_t i = 0; i < event->attribute_count; i++) {
		const struct prof_otf2_attribute *attribute = &event->attributes[i];
		if (!prof_otf2_find(defs, PROF_OTF2_ATTRIBUTE, attribute->id))
			return prof_fail(err, "ATTRIBUTE %" PRIu32 " is not defined",
					 attribute->id);
		if (check_reference(defs, attribute->type, attribute->number, err) < 0)
			return -1;
	}
	return check_fields(defs, event->kind, event->fields, err);
}

uint64_t prof_otf2_count_dangling(const struct prof_otf2_defs *defs)
{
	struct prof_error ignored;
	uint64_t count = 0;
	for (size_t i = 0; i < defs->count; i++)
		count += check_fields(defs, defs->all[i]->kind, defs->all[i]->fields, &ignored) < 0;
	return count;
}

struct prof_otf2_def *prof_otf2_define(struct prof_otf2_defs *defs, enum prof_otf2_kind kind,
				       union prof_otf2_cell *fields)
{
	enum prof_otf2_type type = space_of(kind);
	fields[0].number = defs->spaces[type].next_id;
	if (fields[0].number < prof_otf2_undefined(type))
		return prof_otf2_defs_add(defs, kind, fields);
	prof_memory_ran_out();
	return NULL;
}

uint64_t prof_otf2_define_string(struct prof_otf2_defs *defs, struct prof_text text)
{
	text = text.len ? prof_text_cut(&text, '\0') : PROF_TEXT("");
	struct prof_otf2_def *def = prof_otf2_find_named(defs, PROF_OTF2_STRING, text);
	if (def)
		return prof_otf2_id(def);
	def = prof_otf2_define(defs, PROF_OTF2_String,
			       (union prof_otf2_cell[]){ { 0 }, { .array = "" } });
	if (!def)
		return OTF2_UNDEFINED_STRING;
	give_name(defs, def, text);
	PROF_OTF2_ARRAY(def, String, text) = def->name.data;
	return prof_otf2_id(def);
}

int prof_otf2_put_clock(const struct prof_otf2_defs *defs, struct prof_sink *sink,
			struct prof_error *err)
{
	uint64_t date = PROF_OTF2_FIELD(defs->clock_properties, ClockProperties, date);
	if (date && date <= INT64_MAX)
		return prof_put_clock(sink, NULL, prof_unix_clock(prof_num_of((int64_t)date)), err);
	struct prof_num base;
	if (!defs->clock.offset || !prof_otf2_duration_of(&defs->clock, defs->clock.offset, &base))
		return 0;
	/* A rate that each run measures anew is too rough to compare offsets by. */
	char name[PROF_NUMBER_ROOM + sizeof "Hz"];
	memcpy(prof_format_uint(name, defs->clock.resolution), "Hz", sizeof "Hz");
	struct prof_clock ticks = { prof_name(prof_text_of(name)), base };
	return prof_put_clock(sink, NULL, prof_is_unix_time(base) ? prof_unix_clock(base) : ticks,
			      err);
}
