#include "base/buf.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>

bool prof_buf_grow(struct prof_buf *buf, size_t more)
{
	size_t capacity = PROF_MAX(buf->len + more + 1, 2 * buf->capacity + 64);
	char *data = more < PTRDIFF_MAX / 4 ? realloc(buf->data, capacity + PROF_PADDING) : NULL;
	if (!prof_memory_obtained(data, capacity + PROF_PADDING))
		return false;
	buf->data = data;
	buf->capacity = capacity;
	return true;
}

void prof_buf_free(struct prof_buf *buf)
{
	free(buf->data);
	*buf = (struct prof_buf){ 0 };
}

void prof_buf_put_utf8(struct prof_buf *buf, uint32_t code)
{
	char bytes[4];
	prof_buf_put_text(buf, prof_text_between(bytes, prof_format_utf8(bytes, code)));
}

void prof_buf_put_int(struct prof_buf *buf, int64_t value)
{
	prof_buf_put_num(buf, prof_num_of(value));
}

void prof_buf_put_uint(struct prof_buf *buf, uint64_t value)
{
	char *to = prof_buf_reserve(buf, PROF_NUMBER_ROOM);
	if (to)
		buf->len += (size_t)(prof_format_uint(to, value) - to);
}

void prof_buf_put_hex(struct prof_buf *buf, uint64_t value)
{
	char *to = prof_buf_reserve(buf, PROF_NUMBER_ROOM);
	if (to)
		buf->len += (size_t)(prof_format_hex(to, value) - to);
}

void prof_buf_put_num(struct prof_buf *buf, struct prof_num value)
{
	char *to = prof_buf_reserve(buf, PROF_NUMBER_ROOM);
	if (to)
		buf->len += (size_t)(prof_format_num(to, value) - to);
}

void prof_buf_put_double(struct prof_buf *buf, double value)
{
	struct prof_num exact;
	if (fabs(value) < 1e6 && prof_num_from_double(value, &exact) &&
	    (double)(int64_t)prof_num_to_wide(exact) / PROF_BILLION == value) {
		prof_buf_put_num(buf, exact);
		return;
	}
	char digits[PROF_NUMBER_ROOM];
	int precision = DBL_DIG;
	do
		snprintf(digits, sizeof digits, "%.*g", precision, value);
	while (precision++ < DBL_DECIMAL_DIG && strtod(digits, NULL) != value);
	prof_buf_puts(buf, digits);
}

void prof_buf_printf(struct prof_buf *buf, const char *format, ...)
{
	for (size_t room = 128; prof_buf_reserve(buf, room);) {
		va_list args;
		va_start(args, format);
		int len = vsnprintf(buf->data + buf->len, buf->capacity - buf->len, format, args);
		va_end(args);
		room = (size_t)PROF_MAX(len, 0);
		if (room < buf->capacity - buf->len) {
			buf->len += room;
			return;
		}
	}
}

const char *prof_buf_string(struct prof_buf *buf)
{
	char *end = prof_buf_reserve(buf, 0);
	if (!end)
		return "";
	*end = '\0';
	return buf->data;
}
