#include "format/perfetto/emit-events.h"

#include <inttypes.h>

#include "format/dialect.h"
#include "trace/counter.h"

/* Perfetto 47 drops the slices from the first depth on, and later versions from the second. */
#define OLD_DEPTH_LIMIT 255
#define DEPTH_LIMIT 512
#define MOST_READINGS 8 /* on one begin or end */

void prof_pftrace_events_init(struct prof_pftrace_events *events, struct prof_output *out)
{
	events->axis.holds_dates = true;
	events->packets.out = out;
	events->attrs.packets = &events->packets;
	events->cpu_time = prof_metric(PROF_TEXT("cpu_time"), PROF_TEXT("ns"));
	prof_pftrace_tracks_init(&events->tracks, &events->packets);
}

static void put_event(struct prof_pftrace_events *events, unsigned type)
{
	prof_pftrace_put_event(&events->packets, type, prof_buf_text(&events->attrs.fields));
}

/* Chrome's flow events, unlike `flow_ids`, can be in mid-slice, and can give a start several ends.
 * All of one flow must have one name. */
void prof_pftrace_put_arrow(struct prof_pftrace_events *events, const struct prof_pftrace_row *row,
			    int64_t time, const struct prof_flow *flow)
{
	prof_pftrace_aim(&events->packets, row->track, time);
	struct prof_buf *to = &events->attrs.fields;
	to->len = 0;
	put_uint(to, EVENT_NAME_IID,
		 prof_pftrace_intern(&events->packets, PROF_PFTRACE_NAMES, PROF_TEXT("flow")));
	size_t legacy = open_message(to, EVENT_LEGACY);
	put_uint(to, LEGACY_PHASE, (uint64_t) "stf"[flow->role]);
	put_uint(to, LEGACY_UNSCOPED_ID, prof_hash(flow->id.data, flow->id.len));
	if (flow->role == PROF_FLOW_END)
		put_uint(to, LEGACY_BIND_TO_ENCLOSING, true);
	close_message(to, legacy);
	put_event(events, 0);
}

static void put_counter(struct prof_pftrace_events *events, uint32_t track, int64_t time,
			struct prof_num amount)
{
	struct prof_buf *to = &events->attrs.fields;
	prof_pftrace_aim(&events->packets, track, time);
	to->len = 0;
	if (amount.billionths)
		put_double(to, EVENT_DOUBLE_COUNTER_VALUE, prof_num_to_double(amount));
	else
		put_uint(to, EVENT_COUNTER_VALUE, (uint64_t)amount.whole);
	put_event(events, TYPE_COUNTER);
}

static uint32_t track_of_reading(struct prof_pftrace_events *events,
				 const struct prof_pftrace_row *row, const struct prof_value *value)
{
	return prof_pftrace_counter_track(&events->tracks, row->track, value->metric,
					  value->metric == events->cpu_time);
}

/* Writes the begin or end that was rendered, with as many readings as it can hold. */
static PROF_OUT_OF_LINE void put_with_readings(struct prof_pftrace_events *events,
					       const struct prof_pftrace_row *row,
					       const struct prof_record *span, unsigned type)
{
	struct prof_buf *to = &events->attrs.fields;
	uint32_t i = 0;
	for (; i < PROF_MIN(span->value_count, MOST_READINGS); i++) {
		struct prof_num amount = span->values[i].amount;
		put_uint(to, amount.billionths ? EVENT_EXTRA_DOUBLE_TRACKS : EVENT_EXTRA_TRACKS,
			 track_of_reading(events, row, &span->values[i]));
		if (amount.billionths)
			put_double(to, EVENT_EXTRA_DOUBLE_VALUES, prof_num_to_double(amount));
		else
			put_uint(to, EVENT_EXTRA_VALUES, (uint64_t)amount.whole);
	}
	put_event(events, type);
	for (; i < span->value_count; i++)
		put_counter(events, track_of_reading(events, row, &span->values[i]), row->latest,
			    span->values[i].amount);
}

static inline void put_edge(struct prof_pftrace_events *events, struct prof_pftrace_row *row,
			    const struct prof_record *span, unsigned type)
{
	/* The end of a slice that was dropped would close another, unless it has a category that
	 * none of those has. */
	if (row->depth >= OLD_DEPTH_LIMIT) {
		size_t category = open_message(&events->attrs.fields, EVENT_CATEGORIES);
		prof_buf_printf(&events->attrs.fields, "depth %" PRIu32, row->depth);
		close_message(&events->attrs.fields, category);
	}
	if (span->value_count)
		put_with_readings(events, row, span, type);
	else
		put_event(events, type);
	row->after_instant = false;
}

void prof_pftrace_put_enter(struct prof_pftrace_events *events, struct prof_pftrace_row *row,
			    const struct prof_record *enter)
{
	int64_t time = prof_pftrace_time(events, enter->time);
	/* Perfetto sorts by time, and would nest it in a slice that has ended. */
	if (time < row->latest && !row->depth)
		prof_pftrace_move_row(&events->tracks, row);
	prof_pftrace_aim(&events->packets, row->track, row->latest = time);
	if (row->depth < OLD_DEPTH_LIMIT)
		prof_pftrace_render_enter(&events->attrs, enter);
	else
		prof_pftrace_render(&events->attrs, enter, PROF_PFTRACE_UNCATEGORISED);
	put_edge(events, row, enter, TYPE_SLICE_BEGIN);
	events->too_deep += row->depth++ >= DEPTH_LIMIT;
}

void prof_pftrace_put_leave(struct prof_pftrace_events *events, struct prof_pftrace_row *row,
			    const struct prof_record *leave)
{
	row->latest = prof_pftrace_time(events, leave->time);
	row->depth--;
	prof_pftrace_aim(&events->packets, row->track, row->latest);
	prof_pftrace_render(&events->attrs, leave, 0);
	put_edge(events, row, leave, TYPE_SLICE_END);
}

static bool put_counters(struct prof_pftrace_events *events, const struct prof_record *mark,
			 bool of_process)
{
	uint32_t parent;
	if (of_process || !mark->thread || !mark->thread->tid->text.len) {
		parent = prof_pftrace_process_track(&events->tracks, mark->thread);
	} else {
		const struct prof_pftrace_row *row =
			prof_pftrace_row(&events->tracks, mark->thread);
		if (!row)
			return false;
		parent = row->first_track;
	}
	for (uint32_t i = 0; i < mark->value_count; i++) {
		const struct prof_metric *metric =
			prof_counter_of(mark, &mark->values[i], &events->scratch);
		put_counter(events,
			    prof_pftrace_counter_track(&events->tracks, parent, metric, false),
			    prof_pftrace_time(events, mark->time), mark->values[i].amount);
	}
	return true;
}

/* Perfetto pairs these itself, by their id and category, and gives each operation a track. */
static void put_async(struct prof_pftrace_events *events, const struct prof_record *mark,
		      struct prof_mark_sense sense, unsigned manner)
{
	struct prof_buf *to = &events->attrs.fields;
	struct prof_record event = *mark;
	if (sense.has_bare_end) {
		manner |= PROF_PFTRACE_UNCATEGORISED;
		event.depth = sense.kind == PROF_SENSE_END ? 0 : event.depth;
	}
	prof_pftrace_render(&events->attrs, &event, manner);
	size_t legacy = open_message(to, EVENT_LEGACY);
	put_uint(to, LEGACY_PHASE, (uint64_t) "bne"[sense.kind - PROF_SENSE_BEGIN]);
	put_uint(to, sense.is_global ? LEGACY_GLOBAL_ID : LEGACY_LOCAL_ID, sense.operation);
	close_message(to, legacy);
	put_event(events, 0);
}

/* True if the arrow can hold on to the mark's span, and the mark has nothing else to say.
 * Perfetto's topmost slice is an instant until the next begin or end. */
static bool needs_no_instant(const struct prof_pftrace_row *row, const struct prof_record *mark,
			     enum prof_sense sense, const struct prof_flow *flow, int64_t time)
{
	bool is_bare = prof_text_starts(mark->attrs, "flow=");
	if (flow->binds_next)
		return is_bare || sense == PROF_SENSE_ONLY_FLOW;
	return row->depth && !row->after_instant &&
	       (sense == PROF_SENSE_ONLY_FLOW ? time >= row->latest
					      : is_bare && time == row->latest);
}

bool prof_pftrace_put_mark(struct prof_pftrace_events *events, const struct prof_record *mark)
{
	struct prof_mark_sense sense = prof_sense_of(mark);
	if (mark->value_count)
		return put_counters(events, mark, sense.kind == PROF_SENSE_OF_PROCESS);
	struct prof_pftrace_row *row = prof_pftrace_row(&events->tracks, mark->thread);
	if (!row)
		return false;
	int64_t time = prof_pftrace_time(events, mark->time);
	prof_pftrace_aim(&events->packets, row->track, time);
	struct prof_flow flow;
	bool has_flow = prof_flow_of(mark, &flow), is_async = sense.kind >= PROF_SENSE_BEGIN;
	unsigned manner = has_flow ? PROF_PFTRACE_WITHOUT_FLOW : 0;
	if (is_async)
		put_async(events, mark, sense, manner);
	if (has_flow ? !needs_no_instant(row, mark, sense.kind, &flow, time) : !is_async) {
		prof_pftrace_render(&events->attrs, mark, manner);
		put_event(events, TYPE_INSTANT);
		row->after_instant = true;
	}
	if (has_flow && !flow.binds_next)
		prof_pftrace_put_arrow(events, row, time, &flow);
	return true;
}

void prof_pftrace_events_free(struct prof_pftrace_events *events)
{
	prof_pftrace_tracks_free(&events->tracks);
	prof_pftrace_attrs_free(&events->attrs);
	prof_pftrace_packets_free(&events->packets);
	prof_buf_free(&events->scratch);
}
