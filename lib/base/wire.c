#include "base/wire.h"

#define TYPE_BITS 3
#define MAX_NUMBER ((1u << 29) - 1)

static enum prof_wire_status bad_varint(const char *p, const char *end)
{
	return end - p < PROF_WIRE_MAX_VARINT ? PROF_WIRE_CUT : PROF_WIRE_MALFORMED;
}

enum prof_wire_status prof_wire_take(struct prof_text *rest, struct prof_wire_field *field)
{
	if (!rest->len)
		return PROF_WIRE_END;
	const char *end = rest->data + rest->len;
	*field = (struct prof_wire_field){ .bytes = { end, 0 }, .whole = *rest };

	uint64_t key;
	const char *body = prof_wire_varint(rest->data, end, &key);
	if (!body)
		return bad_varint(rest->data, end);
	if (!(key >> TYPE_BITS) || key >> TYPE_BITS > MAX_NUMBER)
		return PROF_WIRE_MALFORMED;
	field->number = (uint32_t)(key >> TYPE_BITS);
	field->type = (enum prof_wire_type)(key & ((1 << TYPE_BITS) - 1));

	const char *p = body;
	uint64_t len = 0;
	switch (field->type) {
	case PROF_WIRE_VARINT:
		p = prof_wire_varint(body, end, &field->value);
		break;
	case PROF_WIRE_BYTES:
		p = prof_wire_varint(body, end, &len);
		break;
	case PROF_WIRE_FIXED64:
		len = sizeof(uint64_t);
		break;
	case PROF_WIRE_FIXED32:
		len = sizeof(uint32_t);
		break;
	default:
		return PROF_WIRE_MALFORMED;
	}
	if (!p)
		return bad_varint(body, end);
	field->bytes = (struct prof_text){ p, PROF_MIN(len, (size_t)(end - p)) };
	if (field->bytes.len < len)
		return PROF_WIRE_CUT;
	field->whole = prof_text_between(rest->data, p + len);
	*rest = prof_text_between(p + len, end);
	return PROF_WIRE_FIELD;
}

int prof_wire_next(struct prof_text *rest, const char *origin, struct prof_wire_field *field,
		   struct prof_error *err)
{
	enum prof_wire_status status = prof_wire_take(rest, field);
	if (status == PROF_WIRE_FIELD || status == PROF_WIRE_END)
		return status == PROF_WIRE_FIELD;
	return prof_fail_byte(err, (uint64_t)(rest->data - origin), "%s",
			      status == PROF_WIRE_CUT
				      ? "cut short or corrupt: a field runs past the end"
				      : "corrupt: this is not a protobuf field");
}

int prof_wire_next_of(struct prof_text *rest, uint32_t number, const char *origin,
		      struct prof_text *bytes, struct prof_error *err)
{
	struct prof_wire_field field;
	int got;
	while ((got = prof_wire_next(rest, origin, &field, err)) > 0) {
		if (field.number != number)
			continue;
		if (field.type != PROF_WIRE_BYTES)
			return prof_fail_byte(err, (uint64_t)(field.whole.data - origin),
					      "corrupt: field %u has the wrong type", number);
		*bytes = field.bytes;
		break;
	}
	return got;
}

void *prof_wire_unpack(const ProtobufCMessageDescriptor *type, struct prof_text bytes,
		       const char *origin, struct prof_error *err)
{
	void *message =
		protobuf_c_message_unpack(type, NULL, bytes.len, (const uint8_t *)bytes.data);
	if (!message)
		prof_error_set(err, PROF_PLACE_BYTE, (uint64_t)(bytes.data - origin),
			       "corrupt: this is not a valid %s message", type->short_name);
	return message;
}

void prof_wire_free(void *message)
{
	protobuf_c_message_free_unpacked(message, NULL);
}

static void put_header(struct prof_buf *to, uint32_t number, size_t len)
{
	char *p = prof_buf_reserve(to, 2 * PROF_WIRE_MAX_VARINT);
	if (!p)
		return;
	p = prof_wire_format_varint(p, (uint64_t)number << TYPE_BITS | PROF_WIRE_BYTES);
	to->len = (size_t)(prof_wire_format_varint(p, len) - to->data);
}

void prof_wire_put_bytes(struct prof_buf *to, uint32_t number, struct prof_text bytes)
{
	put_header(to, number, bytes.len);
	prof_buf_put_text(to, bytes);
}

static void put_packed(struct prof_buf *to, const ProtobufCMessage *message, size_t len)
{
	char *room = prof_buf_reserve(to, len);
	if (room)
		to->len += protobuf_c_message_pack(message, (uint8_t *)room);
}

void prof_wire_put_message(struct prof_buf *to, uint32_t number, const ProtobufCMessage *message)
{
	size_t len = protobuf_c_message_get_packed_size(message);
	put_header(to, number, len);
	put_packed(to, message, len);
}

void prof_wire_put_fields(struct prof_buf *to, const ProtobufCMessage *message)
{
	put_packed(to, message, protobuf_c_message_get_packed_size(message));
}
