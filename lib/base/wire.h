/* The fields of a protocol buffer, one at a time. protobuf-c holds a whole message in memory and
 * cannot say where it went wrong, so large messages are walked here and it is given their parts. */
#ifndef PROF_BASE_WIRE_H
#define PROF_BASE_WIRE_H
#include <protobuf-c/protobuf-c.h>

#include "base/buf.h"

#define PROF_WIRE_MAX_VARINT 10
#define PROF_WIRE_TYPE_BITS 3

enum prof_wire_type {
	PROF_WIRE_VARINT = 0,
	PROF_WIRE_FIXED64 = 1,
	PROF_WIRE_BYTES = 2,
	PROF_WIRE_FIXED32 = 5,
};

struct prof_wire_field {
	uint32_t number;
	enum prof_wire_type type;
	uint64_t value;		/* a number's bits, or the length that the field claims */
	struct prof_text bytes; /* all that follows the key and any length */
	struct prof_text whole;
};

enum prof_wire_status {
	PROF_WIRE_FIELD,
	PROF_WIRE_END,
	PROF_WIRE_CUT, /* the field holds what there is of it; its number may be 0 */
	PROF_WIRE_MALFORMED,
};

/* Where the varint ends, or NULL if it is cut or too long. */
static inline const char *prof_wire_varint(const char *p, const char *end, uint64_t *value)
{
	if (__builtin_expect(p < end && !(*p & 0x80), 1)) {
		*value = (unsigned char)*p;
		return p + 1;
	}
	*value = 0;
	for (unsigned shift = 0; p < end && shift < 64; shift += 7) {
		unsigned char byte = (unsigned char)*p++;
		*value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return p;
	}
	return NULL;
}

static inline char *prof_wire_format_varint(char *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	return to;
}

/* Takes the next field off *rest, which stays as it was unless there is a whole one. */
__attribute__((always_inline)) static inline enum prof_wire_status
prof_wire_take(struct prof_text *rest, struct prof_wire_field *field)
{
	if (!rest->len)
		return PROF_WIRE_END;
	const char *start = rest->data, *end = start + rest->len;
	*field = (struct prof_wire_field){ .bytes = { end, 0 } };

	uint64_t key, len = 0;
	const char *p = start, *body = prof_wire_varint(p, end, &key);
	if (body) {
		if (!(key >> PROF_WIRE_TYPE_BITS) || key > UINT32_MAX)
			return PROF_WIRE_MALFORMED;
		field->number = (uint32_t)(key >> PROF_WIRE_TYPE_BITS);
		field->type = (enum prof_wire_type)(key & ((1 << PROF_WIRE_TYPE_BITS) - 1));
		p = body;
		if (field->type == PROF_WIRE_BYTES) {
			body = prof_wire_varint(p, end, &len);
			field->value = body ? len : 0;
		} else if (field->type == PROF_WIRE_VARINT) {
			const char *after = prof_wire_varint(p, end, &field->value);
			body = after ? p : NULL;
			len = after ? (uint64_t)(after - p) : 0;
		} else if (field->type == PROF_WIRE_FIXED64 || field->type == PROF_WIRE_FIXED32) {
			len = field->type == PROF_WIRE_FIXED64 ? sizeof(uint64_t)
							       : sizeof(uint32_t);
		} else {
			return PROF_WIRE_MALFORMED;
		}
	}
	if (!body)
		return end - p < PROF_WIRE_MAX_VARINT ? PROF_WIRE_CUT : PROF_WIRE_MALFORMED;
	if (len > (size_t)(end - body)) {
		field->bytes = prof_text_between(body, end);
		return PROF_WIRE_CUT;
	}
	if (field->type == PROF_WIRE_FIXED64 || field->type == PROF_WIRE_FIXED32)
		for (size_t i = 0; i < len; i++)
			field->value |= (uint64_t)(unsigned char)body[i] << 8 * i;
	field->bytes = (struct prof_text){ body, len };
	field->whole = prof_text_between(start, body + len);
	*rest = prof_text_between(body + len, end);
	return PROF_WIRE_FIELD;
}

int prof_wire_fail(enum prof_wire_status status, uint64_t offset, struct prof_error *err);

/* As prof_wire_take, but 1, 0 at the end, or an error placed at its distance from `origin`. */
__attribute__((always_inline)) static inline int prof_wire_next(struct prof_text *rest,
								const char *origin,
								struct prof_wire_field *field,
								struct prof_error *err)
{
	enum prof_wire_status status = prof_wire_take(rest, field);
	if (status == PROF_WIRE_FIELD || status == PROF_WIRE_END)
		return status == PROF_WIRE_FIELD;
	prof_wire_fail(status, (uint64_t)(rest->data - origin), err);
	return -1;
}

/* For a small message of single fields: sets by_number[n] to the last field n, for each n below
 * `count`. One that is absent has the number 0 and no bytes. False if the message is malformed. */
bool prof_wire_index(struct prof_text message, struct prof_wire_field *by_number, size_t count);

/* The next field with this number, which must be a string or a message. */
int prof_wire_next_of(struct prof_text *rest, uint32_t number, const char *origin,
		      struct prof_text *bytes, struct prof_error *err);

/* The message, for prof_wire_free; or NULL, with an error placed as above. */
void *prof_wire_unpack(const ProtobufCMessageDescriptor *type, struct prof_text bytes,
		       const char *origin, struct prof_error *err);
/* Accepts NULL. */
void prof_wire_free(void *message);

void prof_wire_put_varint(struct prof_buf *to, uint64_t value);
void prof_wire_put_bytes(struct prof_buf *to, uint32_t number, struct prof_text bytes);
void prof_wire_put_message(struct prof_buf *to, uint32_t number, const ProtobufCMessage *message);
/* The fields of a message without a header, which continues the message that `to` is in. */
void prof_wire_put_fields(struct prof_buf *to, const ProtobufCMessage *message);

static inline double prof_wire_double(uint64_t bits)
{
	double value;
	memcpy(&value, &bits, sizeof value);
	return value;
}

static inline struct prof_text prof_wire_text(ProtobufCBinaryData bytes)
{
	return (struct prof_text){ bytes.len ? (const char *)bytes.data : "", bytes.len };
}
#endif
