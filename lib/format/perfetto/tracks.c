#include "format/perfetto/tracks.h"

#include "base/wire.h"
#include "format/perfetto/fields.h"
#include "record/attrs.h"

/* Tracks further above are ignored, which also ends a cycle. */
#define MOST_ANCESTORS 32

enum {
	TREE_PROCESSES = 1,
	TREE_THREADS = 2
};
enum {
	TREE_CMDLINE = 3
}; /* and a process has its PID where a thread has its TID */
enum {
	TREE_TID = 1,
	TREE_THREAD_NAME,
	TREE_TGID
};

typedef struct prof_perfetto_track track_type;

static track_type *find_or_add(struct prof_perfetto_tracks *tracks, struct prof_map *map,
			       uint64_t key)
{
	track_type *track = prof_map_get_pointer(map, key);
	if (track || !(track = prof_arena_alloc(&tracks->arena, sizeof *track)))
		return track;
	return prof_map_put(map, key, (uintptr_t)track) ? track : NULL;
}

track_type *prof_perfetto_track(struct prof_perfetto_tracks *tracks, uint64_t uuid)
{
	track_type *track = find_or_add(tracks, &tracks->by_uuid, uuid);
	if (track) {
		track->uuid = uuid;
		track->is_described |= !uuid; /* that of the whole trace */
	}
	return track;
}

static void give_thread(track_type *track, const struct prof_thread *thread)
{
	track->thread = thread;
	track->is_thread = track->is_described = true;
	track->gives_marks = false;
}

track_type *prof_perfetto_thread_track(struct prof_perfetto_tracks *tracks, int64_t pid,
				       int64_t tid)
{
	const struct prof_thread *thread = prof_thread_numbered(pid, tid, PROF_TEXT(""));
	track_type *track = find_or_add(tracks, &tracks->by_thread, thread->id);
	if (track)
		give_thread(track, thread);
	return track;
}

/* A name that is shown outranks one that the system's list of processes gives. */
static void set_name(struct prof_perfetto_tracks *tracks, const struct prof_thread *thread,
		     struct prof_text name, bool is_shown)
{
	uint64_t number = prof_map_get(&tracks->by_identity, thread->identity->id);
	if (!number) {
		number = tracks->named_count + 1;
		if (!PROF_GROW(tracks->named, tracks->named_capacity, number) ||
		    !prof_map_put(&tracks->by_identity, thread->identity->id, number))
			return;
		tracks->named[tracks->named_count++].thread = thread->identity;
	}
	struct prof_perfetto_named *named = &tracks->named[number - 1];
	if (name.len && (is_shown || !named->is_shown || !named->thread->name->text.len))
		named->thread = prof_thread(thread->pid->text, thread->tid->text, name);
	named->is_shown |= is_shown;
}

void prof_perfetto_name_thread(struct prof_perfetto_tracks *tracks,
			       const struct prof_thread *thread, struct prof_text name)
{
	set_name(tracks, thread, name, true);
}

void prof_perfetto_name_process(struct prof_perfetto_tracks *tracks, struct prof_text pid,
				struct prof_text name)
{
	set_name(tracks, prof_thread(pid, PROF_TEXT(""), PROF_TEXT("")), name, true);
}

const struct prof_thread *prof_perfetto_named(const struct prof_perfetto_tracks *tracks,
					      const struct prof_thread *thread)
{
	uint64_t number = prof_map_get(&tracks->by_identity, thread->identity->id);
	if (!number || !thread->tid->text.len)
		return thread;
	return tracks->named[number - 1].thread;
}

const struct prof_thread *prof_perfetto_process(uint32_t pid)
{
	char digits[PROF_NUMBER_ROOM];
	return prof_thread(prof_text_between(digits, prof_format_int(digits, (int32_t)pid)),
			   PROF_TEXT(""), PROF_TEXT(""));
}

/* Options may hold secrets. Chromium runs them together with the command, even in a name. */
static struct prof_text without_options(struct prof_text name)
{
	for (size_t i = 0; i + 2 < name.len; i++)
		if (name.data[i] == ' ' && name.data[i + 1] == '-' && name.data[i + 2] != ' ')
			return (struct prof_text){ name.data, i };
	return name;
}

/* The first word of a command line. */
static struct prof_text command_of(struct prof_text process, uint32_t number)
{
	struct prof_wire_field field;
	while (prof_wire_take(&process, &field) == PROF_WIRE_FIELD)
		if (field.number == number)
			return without_options(field.bytes);
	return PROF_TEXT("");
}

static bool read_process(struct prof_perfetto_tracks *tracks, struct prof_text descriptor,
			 struct prof_text track_name, uint32_t *pid)
{
	struct prof_wire_field fields[PROCESS_NAME + 1];
	if (!prof_wire_index(descriptor, fields, PROF_COUNT_OF(fields)))
		return false;
	*pid = (uint32_t)fields[PROCESS_PID].value;
	struct prof_text name = without_options(fields[PROCESS_NAME].bytes);
	name = name.len ? name : command_of(descriptor, PROCESS_CMDLINE);
	set_name(tracks, prof_perfetto_process(*pid), name.len ? name : track_name, true);
	return true;
}

bool prof_perfetto_read_process(struct prof_perfetto_tracks *tracks, struct prof_text descriptor)
{
	uint32_t pid;
	return read_process(tracks, descriptor, PROF_TEXT(""), &pid);
}

static bool read_thread(struct prof_perfetto_tracks *tracks, struct prof_text descriptor,
			struct prof_text track_name, struct prof_perfetto_writer *writer)
{
	struct prof_wire_field fields[THREAD_REFERENCE_THREAD_TIME_US + 1];
	if (!prof_wire_index(descriptor, fields, PROF_COUNT_OF(fields)))
		return false;
	int64_t pid = (int32_t)fields[THREAD_PID].value, tid = (int64_t)fields[THREAD_TID].value;
	track_type *track = prof_perfetto_thread_track(tracks, pid, tid);
	if (!track)
		return false;
	*writer = (struct prof_perfetto_writer){ track, pid, tid,
						 fields[THREAD_REFERENCE_TIME_US].value * NS_PER_US,
						 fields[THREAD_REFERENCE_THREAD_TIME_US].value *
							 NS_PER_US };
	struct prof_text name =
		fields[THREAD_NAME].bytes.len ? fields[THREAD_NAME].bytes : track_name;
	set_name(tracks, track->thread, name, true);
	if (tid == (uint32_t)tid)
		prof_kernel_describe(tracks->kernel, (uint32_t)tid, (uint32_t)pid, name);
	return true;
}

bool prof_perfetto_read_thread(struct prof_perfetto_tracks *tracks, struct prof_text descriptor,
			       struct prof_perfetto_writer *writer)
{
	return read_thread(tracks, descriptor, PROF_TEXT(""), writer);
}

static bool read_counter(struct prof_perfetto_tracks *tracks, struct prof_text descriptor,
			 track_type *track)
{
	struct prof_wire_field fields[COUNTER_UNIT_NAME + 1];
	if (!prof_wire_index(descriptor, fields, PROF_COUNT_OF(fields)) ||
	    !(track->counter = prof_arena_alloc(&tracks->arena, sizeof *track->counter)))
		return false;
	uint64_t type = fields[COUNTER_TYPE].value, unit = fields[COUNTER_UNIT].value;
	bool is_thread_time = type == COUNTER_TYPE_THREAD_TIME;
	struct prof_text unit_name = fields[COUNTER_UNIT_NAME].bytes;
	*track->counter = (struct prof_perfetto_counter){
		.unit = prof_name(is_thread_time || unit == COUNTER_UNIT_NS ? PROF_TEXT("ns")
				  : unit == COUNTER_UNIT_BYTES		    ? PROF_TEXT("bytes")
				  : unit || !unit_name.len
					  ? PROF_TEXT("count")
					  /* A metric is split at its last colon. */
					  : prof_text_cut(&unit_name, ':')),
		.multiplier = PROF_MAX((int64_t)fields[COUNTER_MULTIPLIER].value, 1),
		.is_incremental = fields[COUNTER_INCREMENTAL].value,
		.is_thread_time = is_thread_time,
	};
	if (!track->name && (is_thread_time || type == COUNTER_TYPE_INSTRUCTIONS))
		track->name = prof_name(is_thread_time ? PROF_TEXT("thread_time")
						       : PROF_TEXT("thread_instruction_count"));
	return true;
}

bool prof_perfetto_read_track(struct prof_perfetto_tracks *tracks, struct prof_text descriptor,
			      struct prof_perfetto_writer *writer)
{
	struct prof_wire_field fields[TRACK_DESCRIPTION + 1];
	if (!prof_wire_index(descriptor, fields, PROF_COUNT_OF(fields)))
		return false;
	track_type *track = prof_perfetto_track(tracks, fields[TRACK_UUID].value);
	if (!track)
		return false;
	struct prof_text name = fields[TRACK_NAME].bytes, ours = fields[TRACK_DESCRIPTION].bytes;
	name = name.len ? name : fields[TRACK_STATIC_NAME].bytes;
	name = name.len ? name : fields[TRACK_ATRACE_NAME].bytes;
	track->name = name.len ? prof_name(name) : track->name;
	track->is_described = true;
	if (fields[TRACK_PARENT_UUID].value)
		track->parent = prof_perfetto_track(tracks, fields[TRACK_PARENT_UUID].value);
	if (fields[TRACK_COUNTER].number)
		return track->counter || read_counter(tracks, fields[TRACK_COUNTER].bytes, track);
	if (prof_text_skip(&ours, OUR_SAMPLES))
		return track->chart ||
		       (track->chart = prof_perfetto_chart_new(&tracks->charts, ours));
	if (prof_text_skip(&ours, OUR_THREAD)) {
		const struct prof_thread *thread = prof_thread_parse(ours);
		give_thread(track, thread);
		if (prof_thread_without_lane(thread) == thread && thread->tid->text.len)
			set_name(tracks, thread, thread->name->text, true);
		else if (fields[TRACK_PROCESS].number)
			prof_perfetto_name_process(tracks, thread->pid->text, thread->name->text);
	} else if (fields[TRACK_THREAD].number) {
		if (!read_thread(tracks, fields[TRACK_THREAD].bytes, name, writer))
			return false;
		give_thread(track, writer->track->thread);
	} else if (fields[TRACK_PROCESS].number) {
		track->is_process = true;
		return read_process(tracks, fields[TRACK_PROCESS].bytes, name, &track->pid);
	}
	return true;
}

bool prof_perfetto_read_process_tree(struct prof_perfetto_tracks *tracks, struct prof_text tree)
{
	struct prof_wire_field entry, fields[TREE_TGID + 1];
	while (prof_wire_take(&tree, &entry) == PROF_WIRE_FIELD) {
		if (entry.number != TREE_PROCESSES && entry.number != TREE_THREADS)
			continue;
		if (!prof_wire_index(entry.bytes, fields, PROF_COUNT_OF(fields)))
			return false;
		uint32_t tid = (uint32_t)fields[TREE_TID].value, pid = tid;
		struct prof_text name = PROF_TEXT("");
		if (entry.number == TREE_PROCESSES) {
			set_name(tracks, prof_perfetto_process(pid),
				 command_of(entry.bytes, TREE_CMDLINE), false);
		} else {
			pid = (uint32_t)fields[TREE_TGID].value;
			name = fields[TREE_THREAD_NAME].bytes;
			set_name(tracks, prof_thread_numbered(pid, tid, PROF_TEXT("")), name,
				 false);
		}
		prof_kernel_describe(tracks->kernel, tid, pid, name);
	}
	return !tree.len;
}

/* The track and those above it, up to a thread or process. Returns how many. */
static size_t lineage_of(const track_type *track, const track_type *lineage[MOST_ANCESTORS])
{
	size_t count = 0;
	for (; track && count < MOST_ANCESTORS; track = track->parent) {
		lineage[count++] = track;
		if (track->is_thread || track->is_process)
			break;
	}
	return count;
}

bool prof_perfetto_track_is_known(const track_type *track)
{
	const track_type *lineage[MOST_ANCESTORS];
	return lineage[lineage_of(track, lineage) - 1]->is_described;
}

/* The names from the top down, between slashes. Returns the thread or process at the top. */
static const struct prof_thread *spell_path(struct prof_buf *path, const track_type *track)
{
	const track_type *lineage[MOST_ANCESTORS];
	size_t count = lineage_of(track, lineage);
	const track_type *top = lineage[count - 1];
	path->len = 0;
	for (count -= top->is_thread || top->is_process; count--;) {
		struct prof_text name = prof_name_text(lineage[count]->name);
		prof_buf_put(path, "/", path->len && name.len);
		prof_buf_put_text(path, name);
	}
	if (top->is_thread)
		return top->thread;
	return top->is_process ? prof_perfetto_process(top->pid)
			       : prof_thread(PROF_TEXT(""), PROF_TEXT(""), PROF_TEXT(""));
}

/* Counters of one name and owner are numbered from the second on, lest they become one series. */
static void settle_counter(struct prof_perfetto_tracks *tracks, track_type *track)
{
	struct prof_buf *name = &tracks->scratch;
	track->thread = spell_path(name, track);
	prof_buf_puts(name, name->len ? "" : "(unnamed)");
	uint64_t key =
		prof_map_pair(track->thread->identity->id, prof_name(prof_buf_text(name))->id);
	uint64_t count = prof_map_get(&tracks->counter_counts, key) + 1;
	prof_map_put(&tracks->counter_counts, key, count);
	if (count > 1)
		prof_buf_printf(name, " #%ju", (uintmax_t)count);
	track->counter->metric = prof_metric(prof_buf_text(name), track->counter->unit->text);
}

void prof_perfetto_track_settle(struct prof_perfetto_tracks *tracks, track_type *track,
				bool gives_spans)
{
	track->gives_marks = !gives_spans;
	if (track->counter) {
		settle_counter(tracks, track);
		return;
	}
	const struct prof_thread *owner = spell_path(&tracks->scratch, track);
	const struct prof_name *path = prof_name(prof_buf_text(&tracks->scratch));
	uint64_t key = prof_map_pair(owner->identity->id, path->id);
	if (!gives_spans && (track->thread = prof_map_get_pointer(&tracks->shared, key)))
		return;
	struct prof_buf *tid = &tracks->scratch;
	tid->len = 0;
	prof_buf_printf(tid, "%st%ju", owner->tid->text.data, (uintmax_t)++tracks->made_up_threads);
	track->thread = prof_thread(owner->pid->text, prof_buf_text(tid), path->text);
	if (!gives_spans)
		prof_map_put(&tracks->shared, key, (uintptr_t)track->thread);
}

bool prof_perfetto_threads_have_slices(const struct prof_perfetto_tracks *tracks)
{
	const struct prof_map *const maps[] = { &tracks->by_uuid, &tracks->by_thread };
	for (size_t m = 0; m < PROF_COUNT_OF(maps); m++) {
		size_t at = 0;
		for (const track_type *track; (track = prof_map_next_pointer(maps[m], &at));)
			if (track->is_thread && track->has_slices)
				return true;
	}
	return false;
}

int prof_perfetto_add_names(struct prof_perfetto_tracks *tracks, struct prof_timeline *timeline,
			    struct prof_error *err)
{
	for (size_t i = 0; i < tracks->named_count; i++) {
		const struct prof_thread *thread = tracks->named[i].thread;
		bool is_process = !thread->tid->text.len;
		if (is_process ? !thread->name->text.len : !tracks->named[i].is_shown)
			continue;
		tracks->scratch.len = 0;
		if (is_process)
			prof_attrs_add_text(&tracks->scratch, PROF_TEXT("name"),
					    thread->name->text);
		const struct prof_interval meta = {
			.kind = PROF_INTERVAL_META,
			.flags = PROF_INTERVAL_UNTIMED | (is_process || !thread->name->text.len
								  ? 0
								  : PROF_INTERVAL_NAMES_THREAD),
			.thread = is_process ? thread->identity : thread,
			.frame = prof_frame_named(prof_text_of(is_process ? "process" : "thread")),
			.attrs = prof_buf_text(&tracks->scratch),
		};
		if (prof_timeline_add(timeline, &meta, err) < 0)
			return -1;
	}
	return 0;
}

void prof_perfetto_tracks_free(struct prof_perfetto_tracks *tracks)
{
	prof_perfetto_charts_free(tracks->charts);
	prof_map_free(&tracks->by_uuid);
	prof_map_free(&tracks->by_thread);
	prof_map_free(&tracks->shared);
	prof_map_free(&tracks->counter_counts);
	prof_map_free(&tracks->by_identity);
	prof_arena_free(&tracks->arena);
	free(tracks->named);
	prof_buf_free(&tracks->scratch);
}
