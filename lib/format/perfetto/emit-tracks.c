#include "format/perfetto/emit-tracks.h"

#include <inttypes.h>

#define NEVER_MERGED 2 /* a SiblingMergeBehavior */

struct prof_pftrace_process {
	uint32_t track; /* 0 until something is drawn in it */
	uint32_t pid;
	const struct prof_name *name, *old_pid; /* or NULL */
};

void prof_pftrace_tracks_init(struct prof_pftrace_tracks *tracks,
			      struct prof_pftrace_packets *packets)
{
	tracks->packets = packets;
	tracks->no_thread = prof_thread(PROF_TEXT(""), PROF_TEXT(""), PROF_TEXT(""));
	tracks->numbering.needs_positive = true;
}

static struct prof_buf *open_track(struct prof_pftrace_tracks *tracks, uint32_t track,
				   uint32_t parent)
{
	tracks->message.len = 0;
	put_uint(&tracks->message, TRACK_UUID, track);
	if (parent)
		put_uint(&tracks->message, TRACK_PARENT_UUID, parent);
	return &tracks->message;
}

static void close_track(struct prof_pftrace_tracks *tracks)
{
	prof_pftrace_put_alone(tracks->packets, PACKET_TRACK_DESCRIPTOR,
			       prof_buf_text(&tracks->message));
}

static uint32_t number_or_id(uint32_t new_number, const struct prof_name *id)
{
	int64_t number = new_number;
	if (!new_number)
		prof_id_is_number(id->text, &number);
	return (uint32_t)number;
}

/* Says which thread of ours the track is, for when the trace is read back. */
static void put_origin(struct prof_buf *to, const struct prof_thread *thread)
{
	size_t description = open_message(to, TRACK_DESCRIPTION);
	prof_buf_puts(to, OUR_THREAD);
	prof_buf_put_text(to, thread->column);
	close_message(to, description);
}

/* An id that is replaced is the name, if there is no other. */
static void describe_process(struct prof_pftrace_tracks *tracks,
			     const struct prof_pftrace_process *process, bool is_final)
{
	struct prof_buf *to = open_track(tracks, process->track, 0);
	struct prof_text name = prof_name_text(process->name ? process->name : process->old_pid);
	size_t message = open_message(to, TRACK_PROCESS);
	put_uint(to, PROCESS_PID, process->pid);
	if (is_final && name.len)
		prof_wire_put_bytes(to, PROCESS_NAME, name);
	close_message(to, message);
	if (process->old_pid)
		put_origin(to, prof_thread(process->old_pid->text, PROF_TEXT(""),
					   prof_name_text(process->name)));
	close_track(tracks);
}

/* Valid until the next call. */
static struct prof_pftrace_process *process_of(struct prof_pftrace_tracks *tracks,
					       const struct prof_name *pid, bool needs_track)
{
	size_t place = prof_map_get(&tracks->by_pid, pid->id);
	if (!place) {
		place = tracks->by_pid.count + 1;
		if (!PROF_GROW(tracks->processes, tracks->process_capacity, place) ||
		    !prof_map_put(&tracks->by_pid, pid->id, place))
			return NULL;
		uint32_t number = prof_number_process(&tracks->numbering, pid, &(bool){ 0 });
		tracks->processes[place - 1] =
			(struct prof_pftrace_process){ .pid = number_or_id(number, pid),
						       .old_pid = number ? pid : NULL };
	}
	struct prof_pftrace_process *process = &tracks->processes[place - 1];
	if (needs_track && !process->track) {
		process->track = ++tracks->count;
		describe_process(tracks, process, false);
	}
	return process;
}

uint32_t prof_pftrace_process_track(struct prof_pftrace_tracks *tracks,
				    const struct prof_thread *thread)
{
	const struct prof_pftrace_process *process =
		thread && thread->pid->text.len ? process_of(tracks, thread->pid, true) : NULL;
	return process ? process->track : 0;
}

void prof_pftrace_name_process(struct prof_pftrace_tracks *tracks, const struct prof_thread *thread,
			       const struct prof_name *name)
{
	struct prof_pftrace_process *process =
		process_of(tracks, (thread ? thread : tracks->no_thread)->pid, false);
	if (process && name)
		process->name = name;
}

static void describe_thread(struct prof_pftrace_tracks *tracks, const struct prof_pftrace_row *row,
			    struct prof_text name)
{
	struct prof_buf *to = open_track(tracks, row->first_track, 0);
	size_t message = open_message(to, TRACK_THREAD);
	put_uint(to, THREAD_PID, row->pid);
	put_uint(to, THREAD_TID, row->tid);
	if (name.len)
		prof_wire_put_bytes(to, THREAD_NAME, name);
	close_message(to, message);
	if (prof_thread_numbered(row->pid, row->tid, PROF_TEXT("")) != row->thread->identity)
		put_origin(to, row->thread);
	close_track(tracks);
}

/* A thread without a tid is its process's first, if it can be. */
static bool add_thread(struct prof_pftrace_tracks *tracks, struct prof_pftrace_row *row)
{
	const struct prof_thread *thread = row->thread;
	const struct prof_pftrace_process *process = process_of(tracks, thread->pid, true);
	if (!process)
		return false;
	const struct prof_thread *numbered =
		thread->tid->text.len
			? thread
			: prof_thread_numbered(process->pid, process->pid, PROF_TEXT(""));
	bool is_taken = prof_tid_is_taken(&tracks->numbering, number_or_id(0, numbered->tid));
	uint32_t number = prof_number_thread(&tracks->numbering, numbered, process->pid);
	row->shares_tid = is_taken && !number;
	row->owner = row;
	row->pid = process->pid;
	row->tid = number_or_id(number, numbered->tid);
	row->track = row->first_track = ++tracks->count;
	describe_thread(tracks, row,
			(number && !thread->name->text.len ? thread->tid : thread->name)->text);
	return true;
}

/* A thread beside this one, with a tid like "7 (overlap 1)". */
static const struct prof_thread *make_up_thread(struct prof_pftrace_tracks *tracks,
						const struct prof_thread *thread,
						const char *purpose, uint32_t number)
{
	struct prof_buf *tid = &tracks->name;
	tid->len = 0;
	prof_buf_put_text(tid, thread->tid->text);
	prof_buf_printf(tid, " (%s %" PRIu32 ")", purpose, number);
	return prof_thread(thread->pid->text, prof_buf_text(tid), thread->name->text);
}

static void put_side_name(struct prof_buf *to, const struct prof_pftrace_row *row)
{
	size_t name = open_message(to, TRACK_NAME);
	prof_buf_put_text(to, row->thread->name->text);
	prof_buf_puts(to, row->thread->name->text.len ? " (" : "(");
	if (row->moves)
		prof_buf_printf(to, "overlap %" PRIu32 " of ", row->moves);
	if (row->metric) {
		prof_buf_put_text(to, row->metric->name->text);
		prof_buf_puts(to, " of ");
	} else if (row->owner != row) {
		prof_buf_puts(to, "lane ");
	}
	prof_buf_put_text(to, row->thread->tid->text);
	prof_buf_putc(to, ')');
	close_message(to, name);
}

/* Puts the row on a new track under its thread. Newer Perfetto would merge tracks of one name, and
 * then finds no slice on them for an arrow. */
static void add_side_track(struct prof_pftrace_tracks *tracks, struct prof_pftrace_row *row)
{
	const struct prof_thread *thread = row->thread;
	row->track = ++tracks->count;
	struct prof_buf *to = open_track(tracks, row->track, row->owner->first_track);
	put_side_name(to, row);
	put_uint(to, TRACK_SIBLING_MERGE, NEVER_MERGED);
	if (row->metric) {
		size_t description = open_message(to, TRACK_DESCRIPTION);
		prof_buf_puts(to, OUR_SAMPLES);
		prof_buf_put_text(to, row->metric->column);
		prof_buf_putc(to, '\t');
		if (thread != tracks->no_thread)
			prof_buf_put_text(to, thread->column);
		close_message(to, description);
	} else {
		put_origin(to, row->moves ? make_up_thread(tracks, thread, "overlap", row->moves)
					  : thread);
	}
	close_track(tracks);
}

static struct prof_pftrace_row *add_row(struct prof_pftrace_tracks *tracks,
					const struct prof_thread *thread)
{
	uint32_t id = thread->identity->id;
	if (!PROF_GROW(tracks->rows, tracks->row_capacity, (size_t)id + 1) ||
	    !(tracks->rows[id] = prof_arena_alloc(&tracks->arena, sizeof **tracks->rows)))
		return NULL;
	*tracks->rows[id] = (struct prof_pftrace_row){ .thread = thread, .latest = INT64_MIN };
	return tracks->rows[id];
}

static struct prof_pftrace_row *known_row(const struct prof_pftrace_tracks *tracks,
					  const struct prof_thread *thread)
{
	uint32_t id = thread->identity->id;
	return id < tracks->row_capacity ? tracks->rows[id] : NULL;
}

struct prof_pftrace_row *prof_pftrace_describe_row(struct prof_pftrace_tracks *tracks,
						   const struct prof_thread *thread)
{
	struct prof_pftrace_row *row = known_row(tracks, thread);
	if (row) {
		row->thread = thread;
		if (row->owner == row && thread->name->text.len)
			describe_thread(tracks, row, thread->name->text);
		return row;
	}
	if (!(row = add_row(tracks, thread)))
		return NULL;
	const struct prof_thread *whole = prof_thread_without_lane(thread);
	if (whole == thread)
		return add_thread(tracks, row) ? row : NULL;
	struct prof_pftrace_row *owner = known_row(tracks, whole);
	if (!owner && (!(owner = add_row(tracks, whole)) || !add_thread(tracks, owner)))
		return NULL;
	row->owner = owner->owner;
	add_side_track(tracks, row);
	row->first_track = row->track;
	return row;
}

void prof_pftrace_move_row(struct prof_pftrace_tracks *tracks, struct prof_pftrace_row *row)
{
	row->moves++;
	add_side_track(tracks, row);
}

const struct prof_thread *prof_pftrace_chart(struct prof_pftrace_tracks *tracks,
					     const struct prof_thread *thread,
					     const struct prof_metric *metric)
{
	const struct prof_pftrace_row *sampled = prof_pftrace_row(tracks, thread);
	if (!sampled)
		return NULL;
	uint64_t key = prof_map_pair(sampled->first_track, metric->id);
	const struct prof_thread *made = prof_map_get_pointer(&tracks->charts, key);
	if (made)
		return made;
	uint32_t number = tracks->count;
	do
		made = make_up_thread(tracks, sampled->thread, "chart", number++);
	while (known_row(tracks, made) && made->tid->text.len);
	struct prof_pftrace_row *row = add_row(tracks, made);
	if (!row || !prof_map_put(&tracks->charts, key, (uintptr_t)made))
		return NULL;
	row->thread = sampled->thread;
	row->owner = sampled->owner;
	row->metric = metric;
	add_side_track(tracks, row);
	return made;
}

static void put_unit(struct prof_buf *to, struct prof_text unit)
{
	static const char *const known[] = { [COUNTER_UNIT_NS] = "ns",
					     [COUNTER_UNIT_COUNT] = "count",
					     [COUNTER_UNIT_BYTES] = "bytes" };
	size_t number = COUNTER_UNIT_NS;
	while (number < PROF_COUNT_OF(known) && !prof_text_is(unit, known[number]))
		number++;
	if (number < PROF_COUNT_OF(known))
		put_uint(to, COUNTER_UNIT, number);
	else if (unit.len)
		prof_wire_put_bytes(to, COUNTER_UNIT_NAME, unit);
}

uint32_t prof_pftrace_counter_track(struct prof_pftrace_tracks *tracks, uint32_t parent,
				    const struct prof_metric *metric, bool is_thread_time)
{
	uint64_t key = prof_map_pair(parent, is_thread_time ? 0 : metric->id);
	uint32_t track = (uint32_t)prof_map_get(&tracks->counters, key);
	if (track)
		return track;
	prof_map_put(&tracks->counters, key, track = ++tracks->count);
	struct prof_buf *to = open_track(tracks, track, parent);
	if (!is_thread_time)
		prof_wire_put_bytes(to, TRACK_NAME, metric->name->text);
	size_t counter = open_message(to, TRACK_COUNTER);
	if (is_thread_time)
		put_uint(to, COUNTER_TYPE, COUNTER_TYPE_THREAD_TIME);
	put_unit(to, metric->unit->text);
	close_message(to, counter);
	close_track(tracks);
	return track;
}

void prof_pftrace_tracks_finish(struct prof_pftrace_tracks *tracks)
{
	for (size_t i = 0; i < tracks->by_pid.count; i++) {
		const struct prof_pftrace_process *process = &tracks->processes[i];
		if (process->track && (process->name || process->old_pid))
			describe_process(tracks, process, true);
	}
}

void prof_pftrace_tracks_free(struct prof_pftrace_tracks *tracks)
{
	prof_numbering_free(&tracks->numbering);
	free(tracks->rows);
	free(tracks->processes);
	prof_map_free(&tracks->by_pid);
	prof_map_free(&tracks->counters);
	prof_map_free(&tracks->charts);
	prof_arena_free(&tracks->arena);
	prof_buf_free(&tracks->message);
	prof_buf_free(&tracks->name);
}
