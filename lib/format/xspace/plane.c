#include "format/xspace/plane.h"

#include "record/meta.h"

enum {
	PLANE_NAME = 2,
	PLANE_LINE,
	PLANE_EVENT_KIND,
	PLANE_STAT_KIND,
	PLANE_STAT
};
enum {
	LINE_ID = 1,
	LINE_NAME,
	LINE_START,
	LINE_DISPLAY_NAME = 11
};
enum {
	ENTRY_KEY = 1,
	ENTRY_VALUE,
	ENTRY_FIELDS
};
enum {
	KIND_NAME = 2,
	KIND_DISPLAY_NAME = 4,
	KIND_STAT,
	KIND_FIELDS
};

#define RUN_SIZE PROF_BUFFER_SIZE(512 << 10)

struct reader {
	struct prof_xplane *plane;
	struct prof_cursor *cursor;
	struct prof_sink *sink;
};

static int read_name(struct prof_cursor *cursor, struct prof_stretch stretch,
		     const struct prof_name **name, struct prof_error *err)
{
	struct prof_text text;
	if (prof_cursor_load(cursor, stretch, &text, err) < 0)
		return -1;
	*name = prof_name(text);
	return 0;
}

static int add_event(struct prof_xplane *plane, struct prof_stretch event, struct prof_error *err)
{
	if (plane->run_count) {
		struct prof_xrun *run = &plane->runs[plane->run_count - 1];
		if (run->line == plane->line_count && event.end - run->stretch.start <= RUN_SIZE) {
			run->stretch.end = event.end;
			return 0;
		}
	}
	if (!PROF_GROW(plane->runs, plane->run_capacity, plane->run_count + 1))
		return prof_fail_memory(err);
	plane->runs[plane->run_count++] = (struct prof_xrun){ plane->line_count, event };
	return 0;
}

static int read_line(const struct reader *reader, struct prof_stretch rest, struct prof_error *err)
{
	struct prof_xplane *plane = reader->plane;
	struct prof_xline line = { 0 };
	size_t runs_before = plane->run_count;
	struct prof_placed_field field;
	int got;
	for (uint64_t at = rest.start;
	     (got = prof_cursor_next(reader->cursor, &rest, &field, err)) > 0; at = rest.start) {
		if (field.number == PROF_XLINE_EVENT)
			got = add_event(plane, (struct prof_stretch){ at, rest.start }, err);
		else if (field.number == LINE_ID)
			line.id = (int64_t)field.value;
		else if (field.number == LINE_START)
			line.start = (int64_t)field.value;
		else if (field.number == LINE_NAME)
			got = read_name(reader->cursor, field.body, &line.name, err);
		else if (field.number == LINE_DISPLAY_NAME)
			got = read_name(reader->cursor, field.body, &line.display_name, err);
		if (got < 0)
			return -1;
	}
	if (got < 0 || plane->run_count == runs_before)
		return got;
	if (!PROF_GROW(plane->lines, plane->line_capacity, plane->line_count + 1))
		return prof_fail_memory(err);
	plane->lines[plane->line_count++] = line;
	return 0;
}

/* An entry of a map of kinds. */
struct entry {
	uint64_t id, offset;
	struct prof_text value;
	struct prof_wire_field fields[KIND_FIELDS];
};

static int read_entry(struct prof_cursor *cursor, struct prof_stretch stretch, struct entry *entry,
		      struct prof_error *err)
{
	struct prof_text bytes;
	struct prof_wire_field pair[ENTRY_FIELDS];
	if (prof_cursor_load(cursor, stretch, &bytes, err) < 0)
		return -1;
	if (!prof_wire_index(bytes, pair, ENTRY_FIELDS) ||
	    !prof_wire_index(pair[ENTRY_VALUE].bytes, entry->fields, KIND_FIELDS))
		return prof_fail_byte(err, stretch.start, "corrupt: this is no entry of a map");
	entry->id = pair[ENTRY_KEY].value;
	entry->offset = stretch.start;
	entry->value = pair[ENTRY_VALUE].bytes;
	return 0;
}

static int read_kind_stats(struct prof_xplane *plane, const struct entry *entry,
			   struct prof_xevent_kind *kind, struct prof_error *err)
{
	struct prof_text rest = entry->value;
	struct prof_wire_field field;
	while (prof_wire_take(&rest, &field) == PROF_WIRE_FIELD) {
		struct prof_xstat stat = { 0 };
		if (field.number == KIND_STAT &&
		    !prof_xstat_read(&plane->stat_kinds, field.bytes, &stat))
			return prof_wire_fail(PROF_WIRE_MALFORMED, entry->offset, err);
		if (stat.type == PROF_XSTAT_UNREAD)
			continue;
		enum prof_xstat_role role = stat.kind->role;
		if (role == PROF_XSTAT_PROGRAM)
			kind->program = stat.bits;
		kind->is_async |= role == PROF_XSTAT_ASYNC && stat.bits;
		prof_attrs_add_xstat(role == PROF_XSTAT_SOURCE_STACK ? &plane->description
								     : &plane->attrs,
				     &stat);
	}
	return 0;
}

static int add_event_kind(const struct reader *reader, const struct entry *entry,
			  struct prof_error *err)
{
	struct prof_xplane *plane = reader->plane;
	struct prof_xevent_kind *kind = prof_arena_alloc(&plane->arena, sizeof *kind);
	if (!kind || !prof_map_put(&plane->event_kinds, entry->id, (uintptr_t)kind))
		return prof_fail_memory(err);
	kind->next = plane->last_kind;
	plane->last_kind = kind;

	/* Where there are two names, the longer can be a whole instruction. */
	struct prof_text long_name = entry->fields[KIND_NAME].bytes;
	struct prof_text name = entry->fields[KIND_DISPLAY_NAME].bytes;
	name = name.len ? name : long_name.len ? long_name : PROF_TEXT("(unnamed)");
	kind->frame = prof_frame_named(name);
	kind->starts_region = prof_text_is(name, "ThreadpoolListener::StartRegion");
	kind->ends_region = prof_text_is(name, "ThreadpoolListener::StopRegion");

	plane->attrs.len = plane->description.len = 0;
	prof_attrs_add_text(&plane->description, PROF_TEXT("name"), name);
	prof_attrs_add_text(&plane->description, PROF_TEXT("plane"), prof_name_text(plane->name));
	size_t bare_len = plane->description.len;
	if (long_name.len && !prof_text_equal(name, long_name))
		prof_attrs_add_text(&plane->description, PROF_TEXT("long_name"), long_name);
	if (read_kind_stats(plane, entry, kind, err) < 0)
		return -1;
	if (reader->sink->wants & PROF_WANT_EVENT_ATTRS && plane->attrs.len)
		kind->attrs = prof_arena_copy(&plane->arena, prof_buf_text(&plane->attrs));
	if (plane->description.len == bare_len)
		return 0;
	if (kind->program)
		prof_attrs_add_uint(&plane->description, PROF_TEXT("program_id"), kind->program);
	return prof_put_meta(reader->sink, "description", NULL, prof_buf_text(&plane->description),
			     err);
}

static int read_plane_stat(const struct reader *reader, struct prof_stretch stretch,
			   struct prof_error *err)
{
	struct prof_xplane *plane = reader->plane;
	struct prof_text bytes;
	struct prof_xstat stat;
	if (stretch.end - stretch.start > RUN_SIZE) /* a whole graph, and none of ours */
		return 0;
	if (prof_cursor_load(reader->cursor, stretch, &bytes, err) < 0)
		return -1;
	if (!prof_xstat_read(&plane->stat_kinds, bytes, &stat))
		return prof_wire_fail(PROF_WIRE_MALFORMED, stretch.start, err);
	if (stat.kind && stat.kind->role == PROF_XSTAT_START_DATE)
		plane->start_date = (int64_t)stat.bits;
	if (stat.kind && stat.kind->role == PROF_XSTAT_PID)
		plane->pid = stat.bits;
	return 0;
}

static int read_lines_and_stat_kinds(const struct reader *reader, struct prof_stretch rest,
				     struct prof_error *err)
{
	struct prof_placed_field field;
	struct entry entry;
	int got;
	while ((got = prof_cursor_next(reader->cursor, &rest, &field, err)) > 0) {
		if (field.number == PLANE_NAME)
			got = read_name(reader->cursor, field.body, &reader->plane->name, err);
		else if (field.number == PLANE_LINE)
			got = read_line(reader, field.body, err);
		else if (field.number == PLANE_STAT_KIND &&
			 (got = read_entry(reader->cursor, field.body, &entry, err)) == 0)
			prof_xstat_kinds_add(&reader->plane->stat_kinds, entry.id,
					     entry.fields[KIND_NAME].bytes);
		if (got < 0)
			return -1;
	}
	return got;
}

/* The kinds of a plane without events are passed over: they hold whole programs. */
static int read_event_kinds_and_stats(const struct reader *reader, struct prof_stretch rest,
				      struct prof_error *err)
{
	struct prof_placed_field field;
	struct entry entry;
	int got;
	while ((got = prof_cursor_next(reader->cursor, &rest, &field, err)) > 0) {
		if (field.number == PLANE_STAT)
			got = read_plane_stat(reader, field.body, err);
		else if (field.number == PLANE_EVENT_KIND && reader->plane->line_count &&
			 (got = read_entry(reader->cursor, field.body, &entry, err)) == 0)
			got = add_event_kind(reader, &entry, err);
		if (got < 0)
			return -1;
	}
	return got;
}

const struct prof_frame *prof_xspace_frame(const struct prof_name *name, struct prof_text module,
					   unsigned wants)
{
	if (!module.len || !(wants & (PROF_WANT_SITES | PROF_WANT_HOMES)))
		return &name->bare;
	return prof_frame_as_wanted(
		&(struct prof_frame){ .name = name, .module = prof_name(module) }, wants);
}

/* Each program has its own `fusion.1`. A program's own event is called NAME(ID). */
static void place_in_programs(struct prof_xplane *plane, unsigned wants)
{
	struct prof_map programs = { 0 };
	for (const struct prof_xevent_kind *kind = plane->last_kind; kind; kind = kind->next) {
		struct prof_text rest = kind->frame->name->text, name = prof_text_cut(&rest, '(');
		uint64_t id;
		if (prof_text_ends(rest, ")") && prof_parse_uint(prof_text_cut(&rest, ')'), &id))
			prof_map_put(&programs, id, (uintptr_t)prof_name(name));
	}
	for (struct prof_xevent_kind *kind = plane->last_kind; kind; kind = kind->next) {
		const struct prof_name *program =
			kind->program ? prof_map_get_pointer(&programs, kind->program) : NULL;
		kind->frame = prof_xspace_frame(kind->frame->name, prof_name_text(program), wants);
	}
	prof_map_free(&programs);
}

int prof_xplane_read(struct prof_xplane *plane, struct prof_cursor *cursor,
		     struct prof_stretch stretch, struct prof_sink *sink, struct prof_error *err)
{
	const struct reader reader = { plane, cursor, sink };
	if (read_lines_and_stat_kinds(&reader, stretch, err) < 0 ||
	    read_event_kinds_and_stats(&reader, stretch, err) < 0)
		return -1;
	place_in_programs(plane, sink->wants);
	return prof_memory_check(err);
}

void prof_xplane_free(struct prof_xplane *plane)
{
	free(plane->lines);
	free(plane->runs);
	prof_xstat_kinds_free(&plane->stat_kinds);
	prof_map_free(&plane->event_kinds);
	prof_arena_free(&plane->arena);
	prof_buf_free(&plane->attrs);
	prof_buf_free(&plane->description);
	*plane = (struct prof_xplane){ 0 };
}
