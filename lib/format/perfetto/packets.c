#include "format/perfetto/packets.h"

#include "base/input.h"
#include "base/unpack.h"

#define KEY(number, type) ((uint64_t)(number) << PROF_WIRE_TYPE_BITS | PROF_WIRE_##type)
#define MOST_AT_ONCE 65536
/* No writer comes near this. It bounds what one packet can make us hold. */
#define MOST_FIELDS (1 << 20)
#define UNPACKING_STEP PROF_BUFFER_SIZE(256 << 10)

/* As prof_wire_varint, but it may read into the padding. */
__attribute__((always_inline)) static inline const char *varint(const char *p, uint64_t *value)
{
	*value = (unsigned char)*p++;
	if (__builtin_expect(*value < 0x80, 1))
		return p;
#pragma GCC unroll 9
	for (unsigned shift = 7; shift < 64; shift += 7) {
		uint64_t byte = (unsigned char)*p++;
		*value += (byte - 1) << shift; /* the 1 takes out the last byte's top bit */
		if (byte < 0x80)
			break;
	}
	return p;
}

/* Returns where the field ends, which is where its bytes do, or NULL if that is past `end`. A
 * packet has 35 bytes and a dozen fields, so this is leaner than prof_wire_take. */
__attribute__((always_inline)) static inline const char *take(const char *p, const char *end,
							      uint64_t *key, uint64_t *value)
{
	p = varint(p, key);
	unsigned type = *key & ((1 << PROF_WIRE_TYPE_BITS) - 1);
	if (__builtin_expect(type == PROF_WIRE_VARINT, 1)) {
		p = varint(p, value);
	} else if (type == PROF_WIRE_BYTES) {
		p = varint(p, value);
		return p <= end && *value <= (size_t)(end - p) ? p + *value : NULL;
	} else if (type == PROF_WIRE_FIXED64 || type == PROF_WIRE_FIXED32) {
		memcpy(value, p, sizeof *value);
		*value = type == PROF_WIRE_FIXED64 ? *value : (uint32_t)*value;
		p += type == PROF_WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
	} else {
		return NULL;
	}
	return p <= end ? p : NULL;
}

size_t prof_perfetto_whole_packets(struct prof_text bytes)
{
	const char *p = bytes.data, *end = p + bytes.len;
	while (p < end && *p == KEY(TRACE_PACKET, BYTES)) {
		uint64_t len;
		const char *body = varint(p + 1, &len);
		if (body > end || len > (size_t)(end - body))
			return body <= end && len > PROF_MAX_LINE - PROF_PADDING
				       ? bytes.len
				       : (size_t)(p - bytes.data);
		p = body + len;
	}
	return bytes.len;
}

/* This and the functions like it return what they find the packet to have. */
static inline unsigned keep(struct prof_perfetto_packets *packets,
			    struct prof_perfetto_packet *packet, uint32_t level, uint64_t key,
			    uint64_t value, const char *field_end)
{
	enum prof_wire_type type = (enum prof_wire_type)(key & ((1 << PROF_WIRE_TYPE_BITS) - 1));
	if (key < KEY(1, VARINT) || key > UINT32_MAX || packet->field_count == MOST_FIELDS ||
	    !PROF_GROW(packets->fields, packets->field_capacity, packets->field_count + 1))
		return HAS_FAULT;
	packet->field_count++;
	packets->fields[packets->field_count++] = (struct prof_perfetto_field){
		level | (uint32_t)(key >> PROF_WIRE_TYPE_BITS), type, value,
		type == PROF_WIRE_BYTES ? field_end - value : field_end
	};
	return 0;
}

static inline unsigned sort_event_field(struct prof_perfetto_packets *packets,
					struct prof_perfetto_packet *packet, uint64_t key,
					uint64_t value, const char *field_end)
{
	switch (key >> PROF_WIRE_TYPE_BITS) {
	case EVENT_FLOW_IDS:
	case EVENT_TERMINATING_FLOW_IDS:
	case EVENT_OLD_FLOW_IDS:
	case EVENT_OLD_TERMINATING_FLOW_IDS:
		return keep(packets, packet, IN_EVENT, key, value, field_end);
	case EVENT_TIME_DELTA_US:
	case EVENT_TIME_US:
	case EVENT_THREAD_TIME_DELTA_US:
	case EVENT_THREAD_TIME_US:
	case EVENT_LEGACY:
	case EVENT_NAME:
	case EVENT_SOURCE_LOCATION:
	case EVENT_SOURCE_LOCATION_IID:
	case EVENT_COUNTER_VALUE:
	case EVENT_DOUBLE_COUNTER_VALUE:
	case EVENT_EXTRA_VALUES:
	case EVENT_EXTRA_TRACKS:
	case EVENT_EXTRA_DOUBLE_VALUES:
	case EVENT_EXTRA_DOUBLE_TRACKS:
		return HAS_EVENT_FIELDS | keep(packets, packet, IN_EVENT, key, value, field_end);
	default:
		return prof_perfetto_gives_attrs(key >> PROF_WIRE_TYPE_BITS)
			       ? keep(packets, packet, IN_EVENT, key, value, field_end)
			       : HAS_UNREAD_ARGUMENTS;
	}
}

__attribute__((always_inline)) static inline unsigned
split_event(struct prof_perfetto_packets *packets, struct prof_perfetto_packet *packet,
	    const char *p, const char *end, unsigned has)
{
	for (uint64_t key, value; p < end;) {
		if (!(p = take(p, end, &key, &value)))
			return HAS_FAULT;
		if (key == KEY(EVENT_TYPE, VARINT)) {
			packet->type = (uint8_t)PROF_MIN(value, UINT8_MAX);
		} else if (key == KEY(EVENT_EXTRA_VALUES, VARINT) && !(has & HAS_EXTRA_VALUE)) {
			packet->extra_value = value;
			has |= HAS_EXTRA_VALUE;
		} else if (key == KEY(EVENT_CATEGORY_IIDS, VARINT) && !(has & HAS_CATEGORY)) {
			packet->category_iid = value;
			has |= HAS_CATEGORY;
		} else if (key == KEY(EVENT_NAME_IID, VARINT)) {
			packet->name_iid = value;
		} else if (key == KEY(EVENT_TRACK_UUID, VARINT)) {
			packet->track_uuid = value;
			has |= HAS_TRACK;
		} else {
			has |= sort_event_field(packets, packet, key, value, p);
		}
	}
	return has | HAS_EVENT;
}

/* False if the data is corrupt, or too long. */
static bool unpack(struct prof_perfetto_packets *packets, struct prof_text packed)
{
	struct prof_buf *to =
		&packets->unpacked[packets->unpacked_count++ % PROF_COUNT_OF(packets->unpacked)];
	struct prof_unpacker *unpacker =
		prof_is_packed(packed) || prof_is_zlib(packed) ? prof_unpacker_new(packed) : NULL;
	struct prof_error ignored;
	ptrdiff_t made = unpacker ? 1 : -1;
	for (to->len = 0; made > 0; to->len += (size_t)PROF_MAX(made, 0)) {
		char *room = to->len <= PROF_MAX_LINE ? prof_buf_reserve(to, UNPACKING_STEP) : NULL;
		made = room ? prof_unpack(unpacker, &packed, room, UNPACKING_STEP, &ignored) : -1;
	}
	bool is_sound = made == 0 && prof_unpacker_end(unpacker, &ignored) == 0;
	prof_unpacker_free(unpacker);
	if (is_sound) {
		memset(to->data + to->len, 0, PROF_PADDING);
		packets->unpacked_rest = prof_buf_text(to);
	}
	return is_sound;
}

static PROF_OUT_OF_LINE unsigned sort_packet_field(struct prof_perfetto_packets *packets,
						   struct prof_perfetto_packet *packet,
						   bool is_inner, uint64_t key, uint64_t value,
						   const char *field_end)
{
	switch (key) {
	case KEY(PACKET_CLOCK_ID, VARINT):
		packet->clock = (uint32_t)value;
		return 0;
	case KEY(PACKET_MACHINE_ID, VARINT):
		packet->machine = (uint32_t)value;
		return 0;
	case KEY(PACKET_STATE_CLEARED, VARINT):
		return value ? HAS_CLEARED_STATE : 0;
	case KEY(PACKET_PREVIOUS_DROPPED, VARINT):
		return value ? HAS_LOSS_BEFORE : 0;
	case KEY(PACKET_TRUSTED_PID, VARINT):
	case KEY(PACKET_FIRST_ON_SEQUENCE, VARINT):
	case KEY(PACKET_SYNCHRONIZATION_MARKER, BYTES):
		return 0;
	case KEY(PACKET_DEFLATED, BYTES):
	case KEY(PACKET_ZSTD, BYTES):
		if (is_inner || packets->unpacked_rest.len ||
		    (value && !unpack(packets, (struct prof_text){ field_end - value, value })))
			return HAS_FAULT;
		packets->packed_offset = packet->offset;
		return 0;
	default:
		packets->has_ftrace |= key == KEY(PACKET_FTRACE_EVENTS, BYTES);
		return HAS_PACKET_FIELDS | keep(packets, packet, 0, key, value, field_end);
	}
}

__attribute__((always_inline)) static inline unsigned
split_packet(struct prof_perfetto_packets *packets, struct prof_perfetto_packet *packet,
	     bool is_inner, const char *p, const char *end)
{
	unsigned has = 0;
	for (uint64_t key, value; p < end;) {
		if (!(p = take(p, end, &key, &value)))
			return HAS_FAULT;
		if (key == KEY(PACKET_TIMESTAMP, VARINT)) {
			packet->time = value;
			has |= HAS_TIME;
		} else if (key == KEY(PACKET_TRACK_EVENT, BYTES)) {
			has |= split_event(packets, packet, p - value, p, has);
		} else if (key == KEY(PACKET_SEQUENCE_ID, VARINT)) {
			packet->sequence = (uint32_t)value;
		} else if (key == KEY(PACKET_SEQUENCE_FLAGS, VARINT)) {
			has |= (value & SEQUENCE_STATE_CLEARED ? HAS_CLEARED_STATE : 0) |
			       (value & SEQUENCE_NEEDS_STATE ? HAS_NEED_OF_STATE : 0);
		} else if (key != KEY(PACKET_TRUSTED_UID, VARINT)) {
			has |= sort_packet_field(packets, packet, is_inner, key, value, p);
		}
	}
	return has;
}

void prof_perfetto_packets_start(struct prof_perfetto_packets *packets, struct prof_text block)
{
	packets->start = block.data;
	packets->rest = block;
	packets->unpacked_rest.len = 0;
}

bool prof_perfetto_packets_split(struct prof_perfetto_packets *packets)
{
	packets->count = packets->field_count = 0;
	packets->has_ftrace = false;
	/* One buffer may still be in use. */
	size_t last_buffer = packets->unpacked_count + PROF_COUNT_OF(packets->unpacked) - 1;
	while (packets->count + packets->field_count < MOST_AT_ONCE) {
		bool is_inner = packets->unpacked_rest.len;
		struct prof_text *from = is_inner ? &packets->unpacked_rest : &packets->rest;
		if (!from->len ||
		    !PROF_GROW(packets->packets, packets->capacity, packets->count + 1))
			return false;
		if (!is_inner && packets->unpacked_count == last_buffer)
			break;
		const char *start = from->data, *end = start + from->len;
		uint64_t key, len = 0;
		const char *next = take(start, end, &key, &len);
		bool is_packet = next && key == KEY(TRACE_PACKET, BYTES);
		if (!is_packet && !is_inner)
			return false;
		struct prof_perfetto_packet *packet = &packets->packets[packets->count++];
		*packet = (struct prof_perfetto_packet){
			.offset = is_inner ? packets->packed_offset
					   : (uint32_t)(start - packets->start),
		};
		*from = prof_text_between(is_packet ? next : end, end);
		packet->has = (uint16_t)(is_packet ? split_packet(packets, packet, is_inner,
								  next - len, next)
						   : HAS_FAULT);
	}
	return true;
}

void prof_perfetto_packets_free(struct prof_perfetto_packets *packets)
{
	free(packets->packets);
	free(packets->fields);
	for (size_t i = 0; i < PROF_COUNT_OF(packets->unpacked); i++)
		prof_buf_free(&packets->unpacked[i]);
}
