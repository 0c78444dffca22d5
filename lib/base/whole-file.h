/* An input that can be read at any offset, by several threads. One that is piped or packed is first
 * copied to TMPDIR. */
#ifndef PROF_BASE_WHOLE_FILE_H
#define PROF_BASE_WHOLE_FILE_H
#include "base/input.h"

struct prof_whole_file {
	int fd;
	uint64_t size;
	bool is_copy;
};

/* Consumes the input, of which nothing may have been consumed. Close it even after a failure. */
int prof_whole_file_open(struct prof_whole_file *file, struct prof_input *in,
			 struct prof_error *err);
/* Replaces the buffer's content with `len` bytes, which the file must have. */
int prof_whole_file_load(const struct prof_whole_file *file, uint64_t offset, size_t len,
			 struct prof_buf *to, struct prof_error *err);
void prof_whole_file_close(struct prof_whole_file *file);
#endif
