/* Growing bytes. Zeroed is empty. Appending cannot fail visibly: see base/memory.h. */
#ifndef PROF_BASE_BUF_H
#define PROF_BASE_BUF_H
#include "base/memory.h"
#include "base/number.h"

struct prof_buf {
	char *data;
	size_t len, capacity;
};

bool prof_buf_grow(struct prof_buf *buf, size_t more);
void prof_buf_free(struct prof_buf *buf);

/* Room for `more` bytes and PROF_PADDING beyond, or NULL. Write there, then add to len. */
static inline char *prof_buf_reserve(struct prof_buf *buf, size_t more)
{
	if (more >= buf->capacity - buf->len && !prof_buf_grow(buf, more))
		return NULL;
	return buf->data + buf->len;
}

static inline void prof_buf_put(struct prof_buf *buf, const void *data, size_t len)
{
	char *to = prof_buf_reserve(buf, len);
	if (to && len) {
		memcpy(to, data, len);
		buf->len += len;
	}
}

static inline void prof_buf_put_text(struct prof_buf *buf, struct prof_text text)
{
	prof_buf_put(buf, text.data, text.len);
}

static inline void prof_buf_puts(struct prof_buf *buf, const char *string)
{
	prof_buf_put(buf, string, strlen(string));
}

static inline void prof_buf_putc(struct prof_buf *buf, char c)
{
	prof_buf_put(buf, &c, 1);
}

static inline struct prof_text prof_buf_text(const struct prof_buf *buf)
{
	return (struct prof_text){ buf->data ? buf->data : "", buf->len };
}

void prof_buf_put_utf8(struct prof_buf *buf, uint32_t code);
void prof_buf_put_int(struct prof_buf *buf, int64_t value);
void prof_buf_put_uint(struct prof_buf *buf, uint64_t value);
/* Lower case, without "0x". */
void prof_buf_put_hex(struct prof_buf *buf, uint64_t value);
void prof_buf_put_num(struct prof_buf *buf, struct prof_num value);
/* With the fewest digits that give it back. */
void prof_buf_put_double(struct prof_buf *buf, double value);
void prof_buf_printf(struct prof_buf *buf, const char *format, ...) PROF_PRINTF(2, 3);
/* The content followed by NUL, which is not counted in len. */
const char *prof_buf_string(struct prof_buf *buf);
#endif
