#include "base/wire.h"

int prof_wire_fail(enum prof_wire_status status, uint64_t offset, struct prof_error *err)
{
	if (status == PROF_WIRE_CUT)
		return prof_fail_byte(err, offset,
				      "cut short or corrupt: a field runs past the end");
	return prof_fail_byte(err, offset, "corrupt: this is not a protobuf field");
}

bool prof_wire_index(struct prof_text message, struct prof_wire_field *by_number, size_t count)
{
	for (size_t i = 0; i < count; i++)
		by_number[i] = (struct prof_wire_field){ .bytes = PROF_TEXT("") };
	struct prof_wire_field field;
	enum prof_wire_status status;
	while ((status = prof_wire_take(&message, &field)) == PROF_WIRE_FIELD)
		if (field.number < count)
			by_number[field.number] = field;
	return status == PROF_WIRE_END;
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

void prof_wire_put_varint(struct prof_buf *to, uint64_t value)
{
	char *p = prof_buf_reserve(to, PROF_WIRE_MAX_VARINT);
	if (p)
		to->len = (size_t)(prof_wire_format_varint(p, value) - to->data);
}

static void put_header(struct prof_buf *to, uint32_t number, size_t len)
{
	prof_wire_put_varint(to, (uint64_t)number << PROF_WIRE_TYPE_BITS | PROF_WIRE_BYTES);
	prof_wire_put_varint(to, len);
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
