#include "base/whole-file.h"

#include <errno.h>
#include <unistd.h>

#include "base/temporary.h"

int prof_whole_file_open(struct prof_whole_file *file, struct prof_input *in,
			 struct prof_error *err)
{
	*file = (struct prof_whole_file){ in->fd, in->size, false };
	if (in->seekable && !prof_input_offset(in))
		return 0;
	*file = (struct prof_whole_file){ .fd = prof_spill_open(err) };
	if (file->fd < 0)
		return -1;
	file->is_copy = true;
	int more;
	while ((more = prof_input_fill(in, 1, err)) > 0) {
		struct prof_text bytes = prof_input_window(in);
		if (prof_spill_write(file->fd, file->size, bytes, err) < 0)
			return -1;
		file->size += bytes.len;
		in->at = in->end;
	}
	return more;
}

int prof_whole_file_load(const struct prof_whole_file *file, uint64_t offset, size_t len,
			 struct prof_buf *to, struct prof_error *err)
{
	to->len = 0;
	if (!prof_buf_reserve(to, len))
		return prof_fail_memory(err);
	while (to->len < len) {
		uint64_t at = offset + to->len;
		ssize_t got = pread(file->fd, to->data + to->len, len - to->len, (off_t)at);
		if (got <= 0)
			return prof_fail_byte(err, at, "cannot read: %s",
					      got ? strerror(errno) : "the file has shrunk");
		to->len += (size_t)got;
	}
	return 0;
}

void prof_whole_file_close(struct prof_whole_file *file)
{
	if (file->is_copy)
		close(file->fd);
	file->is_copy = false;
}
