/* Protobuf fields, written as they come. */
#ifndef PROF_FORMAT_PERFETTO_EMIT_WIRE_H
#define PROF_FORMAT_PERFETTO_EMIT_WIRE_H
#include "base/wire.h"
#include "format/perfetto/fields.h"

/* A key and a number or length. */
#define PROF_FIELD_ROOM ((size_t)2 * PROF_WIRE_MAX_VARINT)

static inline char *format_key(char *to, uint32_t field, enum prof_wire_type type)
{
	return prof_wire_format_varint(to, field << PROF_WIRE_TYPE_BITS | type);
}

static inline char *format_uint(char *to, uint32_t field, uint64_t value)
{
	return prof_wire_format_varint(format_key(to, field, PROF_WIRE_VARINT), value);
}

/* The key and length of a string or message. */
static inline char *format_header(char *to, uint32_t field, size_t len)
{
	return prof_wire_format_varint(format_key(to, field, PROF_WIRE_BYTES), len);
}

static inline void put_uint(struct prof_buf *to, uint32_t field, uint64_t value)
{
	char *p = prof_buf_reserve(to, PROF_FIELD_ROOM);
	if (p)
		to->len = (size_t)(format_uint(p, field, value) - to->data);
}

static inline void put_double(struct prof_buf *to, uint32_t field, double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof bits);
	prof_wire_put_varint(to, field << PROF_WIRE_TYPE_BITS | PROF_WIRE_FIXED64);
	for (size_t i = 0; i < sizeof bits; i++, bits >>= 8)
		prof_buf_putc(to, (char)bits);
}

/* What is appended from here to close_message, which takes the result, is the field's value. */
static inline size_t open_message(struct prof_buf *to, uint32_t field)
{
	char *p = prof_buf_reserve(to, PROF_FIELD_ROOM);
	if (p)
		to->len = (size_t)(format_header(p, field, 0) - to->data);
	return to->len;
}

/* Most lengths fit in the one byte that was left for them. */
static inline void close_message(struct prof_buf *to, size_t start)
{
	size_t len = to->len - start;
	if (!start || !prof_buf_reserve(to, PROF_WIRE_MAX_VARINT))
		return;
	if (len < 0x80) {
		to->data[start - 1] = (char)len;
		return;
	}
	char digits[PROF_WIRE_MAX_VARINT];
	size_t more = (size_t)(prof_wire_format_varint(digits, len) - digits) - 1;
	memmove(to->data + start + more, to->data + start, len);
	memcpy(to->data + start - 1, digits, more + 1);
	to->len += more;
}
#endif
