#include "format/perfetto/emit-packets.h"

#define STATELESS_SEQUENCE 1
#define MOST_STRING_BYTES PROF_BUFFER_SIZE(16 << 20)
#define MOST_LATE 32 /* events in a row that are before the clock, and so need their whole time */
/* Rough sizes, in bytes. */
#define SEQUENCE_COST 256
#define STRING_COST 32 /* besides its text */
#define TRACK_COST 2

static void put_clock(struct prof_buf *to, uint32_t id, uint64_t time)
{
	size_t clock = open_message(to, SNAPSHOT_CLOCKS);
	put_uint(to, SNAPSHOT_CLOCK_ID, id);
	put_uint(to, SNAPSHOT_CLOCK_TIME, time);
	if (id == FIRST_OWN_CLOCK)
		put_uint(to, SNAPSHOT_CLOCK_INCREMENTAL, true);
	close_message(to, clock);
}

/* Another clock's reading at time 0 of the trace's own. */
static void put_snapshot(struct prof_buf *to, uint32_t id, uint64_t time)
{
	size_t snapshot = open_message(to, PACKET_CLOCK_SNAPSHOT);
	put_clock(to, BUILTIN_BOOTTIME, 0);
	put_clock(to, id, time);
	close_message(to, snapshot);
}

static void put_snapshot_alone(struct prof_buf *to, uint32_t sequence, uint32_t id, uint64_t time)
{
	size_t packet = open_message(to, TRACE_PACKET);
	put_uint(to, PACKET_SEQUENCE_ID, sequence);
	put_snapshot(to, id, time);
	close_message(to, packet);
}

static void forget_strings(struct prof_pftrace_packets *packets)
{
	for (size_t kind = 0; kind < PROF_PFTRACE_STRING_KINDS; kind++)
		prof_set_free(&packets->strings[kind]);
	packets->string_bytes = 0;
}

static PROF_OUT_OF_LINE void begin_sequence(struct prof_pftrace_packets *packets)
{
	forget_strings(packets);
	packets->sequence = PROF_MAX(packets->sequence, STATELESS_SEQUENCE) + 1;
	packets->usual_track = packets->track;
	packets->clock = 0;
	packets->waste = packets->late_count = 0;

	struct prof_buf *to = &packets->out->buf;
	size_t packet = open_message(to, TRACE_PACKET);
	put_uint(to, PACKET_SEQUENCE_ID, packets->sequence);
	put_uint(to, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
	put_snapshot(to, FIRST_OWN_CLOCK, 0);
	size_t defaults = open_message(to, PACKET_DEFAULTS);
	put_uint(to, DEFAULTS_CLOCK_ID, FIRST_OWN_CLOCK);
	size_t event = open_message(to, DEFAULTS_TRACK_EVENT);
	put_uint(to, EVENT_TRACK_UUID, packets->usual_track);
	close_message(to, event);
	close_message(to, defaults);
	close_message(to, packet);
}

/* After a snapshot, steps count from its reading. */
static PROF_OUT_OF_LINE void rewind_clock(struct prof_pftrace_packets *packets)
{
	packets->clock = 0;
	packets->late_count = 0;
	put_snapshot_alone(&packets->out->buf, packets->sequence, FIRST_OWN_CLOCK, 0);
}

/* A new sequence has to give its strings again, so it begins once as much has been wasted. */
void prof_pftrace_aim(struct prof_pftrace_packets *packets, uint32_t track, int64_t time)
{
	bool stays_away = track != packets->usual_track && track == packets->track;
	packets->waste = stays_away ? packets->waste + TRACK_COST : 0;
	packets->late_count = time < packets->clock && time >= 0 ? packets->late_count + 1 : 0;
	packets->track = track;
	packets->time = time;
	if (packets->waste > packets->string_bytes + SEQUENCE_COST ||
	    packets->string_bytes > MOST_STRING_BYTES || !packets->sequence)
		begin_sequence(packets);
	else if (packets->late_count > MOST_LATE)
		rewind_clock(packets);
}

uint32_t prof_pftrace_intern(struct prof_pftrace_packets *packets, enum prof_pftrace_strings kind,
			     struct prof_text text)
{
	static const uint32_t fields[] = { INTERNED_CATEGORIES, INTERNED_EVENT_NAMES,
					   INTERNED_ANNOTATION_NAMES, INTERNED_ANNOTATION_STRINGS };
	struct prof_set *set = &packets->strings[kind];
	uint32_t known = set->count, id = prof_set_add(set, text.data, text.len) + 1;
	if (id > known) {
		size_t entry = open_message(&packets->new_strings, fields[kind]);
		put_uint(&packets->new_strings, ENTRY_IID, id);
		prof_wire_put_bytes(&packets->new_strings, ENTRY_TEXT, text);
		close_message(&packets->new_strings, entry);
		packets->string_bytes += text.len + STRING_COST;
	}
	return id;
}

void prof_pftrace_put_event(struct prof_pftrace_packets *packets, unsigned type,
			    struct prof_text fields)
{
	struct prof_buf *to = &packets->out->buf;
	struct prof_text strings = prof_buf_text(&packets->new_strings);
	char *p = prof_buf_reserve(to, 10 * PROF_FIELD_ROOM + strings.len + fields.len);
	if (!p)
		return;
	p = format_header(p, TRACE_PACKET, 0);
	size_t packet = (size_t)(p - to->data);
	if (packets->time >= packets->clock) {
		p = format_uint(p, PACKET_TIMESTAMP, (uint64_t)(packets->time - packets->clock));
		packets->clock = packets->time;
	} else {
		p = format_uint(p, PACKET_TIMESTAMP, (uint64_t)packets->time);
		p = format_uint(p, PACKET_CLOCK_ID, BUILTIN_BOOTTIME);
	}
	p = format_uint(p, PACKET_SEQUENCE_ID, packets->sequence);
	p = format_uint(p, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
	if (strings.len) {
		p = format_header(p, PACKET_INTERNED_DATA, strings.len);
		p = mempcpy(p, strings.data, strings.len);
		packets->new_strings.len = 0;
	}
	char head[2 * PROF_FIELD_ROOM], *head_end = head;
	if (type)
		head_end = format_uint(head_end, EVENT_TYPE, type);
	if (packets->track != packets->usual_track)
		head_end = format_uint(head_end, EVENT_TRACK_UUID, packets->track);
	size_t head_len = (size_t)(head_end - head);
	p = format_header(p, PACKET_TRACK_EVENT, head_len + fields.len);
	p = mempcpy(mempcpy(p, head, head_len), fields.data, fields.len);
	to->len = (size_t)(p - to->data);
	close_message(to, packet);
}

void prof_pftrace_put_alone(struct prof_pftrace_packets *packets, uint32_t field,
			    struct prof_text message)
{
	struct prof_buf *to = &packets->out->buf;
	size_t packet = open_message(to, TRACE_PACKET);
	put_uint(to, PACKET_SEQUENCE_ID, STATELESS_SEQUENCE);
	prof_wire_put_bytes(to, field, message);
	close_message(to, packet);
}

void prof_pftrace_put_date(struct prof_pftrace_packets *packets, uint64_t nanoseconds)
{
	put_snapshot_alone(&packets->out->buf, STATELESS_SEQUENCE, BUILTIN_REALTIME, nanoseconds);
}

void prof_pftrace_packets_free(struct prof_pftrace_packets *packets)
{
	forget_strings(packets);
	prof_buf_free(&packets->new_strings);
}
