#include "base/tape.h"

#include <unistd.h>

#include "base/temporary.h"

int prof_tape_spill(struct prof_tape *tape, struct prof_error *err)
{
	if (!tape->has_file && (tape->fd = prof_spill_open(err)) < 0)
		return -1;
	tape->has_file = true;
	if (prof_spill_write(tape->fd, tape->file_size, prof_buf_text(&tape->buf), err) < 0)
		return -1;
	tape->file_size += tape->buf.len;
	tape->buf.len = 0;
	return 0;
}

int prof_tape_refill(struct prof_tape *tape, size_t len, struct prof_error *err)
{
	if (prof_memory_check(err) < 0 ||
	    (!tape->is_reading && tape->has_file && prof_tape_spill(tape, err) < 0))
		return -1;
	tape->is_reading = true;
	size_t more =
		PROF_MIN(tape->file_size - tape->file_read, PROF_MAX(len, PROF_TAPE_MEMORY / 8));
	if (more) {
		tape->buf.len -= tape->buf_read;
		memmove(tape->buf.data, tape->buf.data + tape->buf_read, tape->buf.len);
		tape->buf_read = 0;
		char *room = prof_buf_reserve(&tape->buf, more);
		if (!room)
			return prof_fail_memory(err);
		if (prof_spill_read(tape->fd, tape->file_read, room, more, err) < 0)
			return -1;
		tape->buf.len += more;
		tape->file_read += more;
	}
	return len <= tape->buf.len - tape->buf_read ? 0
						     : prof_fail(err, "a temporary file is short");
}

void prof_tape_free(struct prof_tape *tape)
{
	if (tape->has_file)
		close(tape->fd);
	prof_buf_free(&tape->buf);
	*tape = (struct prof_tape){ 0 };
}
