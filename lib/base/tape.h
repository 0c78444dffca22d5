/* Bytes that are written once and then read back in order. Past a few megabytes they go to TMPDIR.
 * Zeroed is empty. */
#ifndef PROF_BASE_TAPE_H
#define PROF_BASE_TAPE_H
#include "base/buf.h"

#define PROF_TAPE_MEMORY ((size_t)2 << 20)

struct prof_tape {
	struct prof_buf buf;
	bool has_file, is_reading;
	int fd;
	uint64_t file_size, file_read;
	size_t buf_read;
};

int prof_tape_spill(struct prof_tape *tape, struct prof_error *err);
int prof_tape_refill(struct prof_tape *tape, size_t len, struct prof_error *err);
void prof_tape_free(struct prof_tape *tape);

static inline int prof_tape_write(struct prof_tape *tape, const void *data, size_t len,
				  struct prof_error *err)
{
	prof_buf_put(&tape->buf, data, len);
	return tape->buf.len < PROF_TAPE_MEMORY ? 0 : prof_tape_spill(tape, err);
}

/* Write nothing after this. It fails if fewer than len bytes are left. */
static inline int prof_tape_read(struct prof_tape *tape, void *to, size_t len,
				 struct prof_error *err)
{
	if ((!tape->is_reading || len > tape->buf.len - tape->buf_read) &&
	    prof_tape_refill(tape, len, err) < 0)
		return -1;
	if (len)
		memcpy(to, tape->buf.data + tape->buf_read, len);
	tape->buf_read += len;
	return 0;
}
#endif
