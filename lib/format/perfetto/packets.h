/* Takes a block of packets apart, as far as that needs no state, so that any thread can do it. */
#ifndef PROF_FORMAT_PERFETTO_PACKETS_H
#define PROF_FORMAT_PERFETTO_PACKETS_H
#include "base/wire.h"
#include "format/perfetto/fields.h"

/* The fields of a track event have this added to their numbers, to set them apart. */
#define IN_EVENT (1u << 30)

enum prof_perfetto_has {
	HAS_TIME = 1 << 0,
	HAS_EVENT = 1 << 1,
	HAS_TRACK = 1 << 2,
	HAS_EXTRA_VALUE = 1 << 3,
	HAS_CLEARED_STATE = 1 << 4,
	HAS_NEED_OF_STATE = 1 << 5,
	HAS_LOSS_BEFORE = 1 << 6,
	HAS_PACKET_FIELDS = 1 << 7,
	HAS_EVENT_FIELDS = 1 << 8, /* other than those that only give attrs */
	HAS_UNREAD_ARGUMENTS = 1 << 9,
	HAS_CATEGORY = 1 << 10,
	HAS_FAULT = 1 << 11,
};

struct prof_perfetto_field {
	uint32_t number;
	enum prof_wire_type type;
	uint64_t value; /* a number's bits, or the length of `data` */
	const char *data;
};

/* What nearly every packet has. The rest is among its fields, as are further categories and extra
 * counter values. An id is 0 if there is none. */
struct prof_perfetto_packet {
	uint64_t time, track_uuid, name_iid, category_iid, extra_value;
	uint32_t sequence, clock, machine;
	uint32_t offset; /* in the block; that of the outer packet, if it was compressed */
	uint32_t field_count;
	uint16_t has;
	uint8_t type;
};

/* Zeroed is empty. */
struct prof_perfetto_packets {
	struct prof_perfetto_packet *packets;
	struct prof_perfetto_field *fields; /* those of each packet in turn */
	size_t count, field_count;
	bool has_ftrace;
	/* What is still to be split. At the end, it starts with what is no whole packet. */
	struct prof_text rest;

	const char *start;
	struct prof_text unpacked_rest;
	uint32_t packed_offset;
	struct prof_buf unpacked[8];
	size_t unpacked_count, capacity, field_capacity;
};

/* The length of the part that holds whole packets, or of all if something else follows them. */
size_t prof_perfetto_whole_packets(struct prof_text bytes);
/* The block must have padding. */
void prof_perfetto_packets_start(struct prof_perfetto_packets *packets, struct prof_text block);
/* Replaces the packets with the next ones, and returns true if more may follow: compressed packets
 * can hold any number. */
bool prof_perfetto_packets_split(struct prof_perfetto_packets *packets);
void prof_perfetto_packets_free(struct prof_perfetto_packets *packets);

/* For a field of a track event. */
static inline bool prof_perfetto_gives_attrs(uint64_t number)
{
	switch (number) {
	case EVENT_ANNOTATIONS:
	case EVENT_CATEGORY_IIDS:
	case EVENT_CATEGORIES:
	case EVENT_TASK_EXECUTION:
	case EVENT_LOG_MESSAGE:
	case EVENT_CORRELATION_ID:
	case EVENT_CORRELATION_TEXT:
	case EVENT_CORRELATION_TEXT_IID:
		return true;
	default:
		return false;
	}
}

static inline struct prof_text prof_perfetto_bytes(const struct prof_perfetto_field *field)
{
	return field->type == PROF_WIRE_BYTES ? (struct prof_text){ field->data, field->value }
					      : PROF_TEXT("");
}

static inline struct prof_perfetto_field prof_perfetto_field_of(const struct prof_wire_field *field)
{
	return (struct prof_perfetto_field){ field->number, field->type, field->value,
					     field->bytes.data };
}

/* Takes the next number off a repeated field, which is either one number or has them packed, each
 * of this type. False if none is left. */
static inline bool prof_perfetto_next_number(struct prof_perfetto_field *field,
					     enum prof_wire_type type, uint64_t *number)
{
	if (field->type != PROF_WIRE_BYTES) {
		*number = field->value;
		*field = (struct prof_perfetto_field){ .type = PROF_WIRE_BYTES, .data = "" };
		return true;
	}
	const char *next = NULL;
	if (type == PROF_WIRE_VARINT) {
		next = prof_wire_varint(field->data, field->data + field->value, number);
	} else if (field->value >= sizeof *number) {
		memcpy(number, field->data, sizeof *number);
		next = field->data + sizeof *number;
	}
	if (!next)
		return false;
	field->value -= (uint64_t)(next - field->data);
	field->data = next;
	return true;
}
#endif
