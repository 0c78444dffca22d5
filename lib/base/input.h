/* A file or standard input, unpacked if it is gzip or zstd, seen through a sliding window. */
#ifndef PROF_BASE_INPUT_H
#define PROF_BASE_INPUT_H
#include "base/buf.h"

#define PROF_MAX_LINE ((size_t)128 << 20)
/* For formats that are held in memory. */
#define PROF_MAX_WHOLE_INPUT ((size_t)2 << 30)
#define PROF_UTF8_BOM "\xef\xbb\xbf"

#define prof_fail_long_line(err, line)                                                      \
	prof_fail_line(err, line, "the line or record is longer than the limit of %zu MiB", \
		       PROF_MAX_LINE >> 20)

struct prof_input {
	const char *name; /* for messages */
	const char *path; /* NULL for standard input and memory */
	int fd;		  /* -1 for memory or a part */
	bool is_directory, is_regular;
	bool seekable; /* a regular file that is not packed: pread(fd) gives the same bytes */
	uint64_t size; /* of a regular file, as stored */

	/* The window. Consume bytes by advancing `at`. PROF_PADDING bytes after `end` are readable.
	 */
	const char *at, *end;
	bool ended; /* nothing follows the window */

	uint64_t line;	   /* the number of lines that prof_input_line has returned */
	bool line_unended; /* the last of them had no newline */

	/* Packed data that stops early is an error, unless the decoder sets allow_cut: then the
	 * input ends there with was_cut set. */
	bool allow_cut, was_cut;
	/* Called before waiting on a pipe that has fallen silent, so that output can be flushed. */
	int (*on_idle)(void *context, struct prof_error *err);
	void *idle_context;

	uint64_t end_offset;
	struct prof_buf window;
	struct prof_source *source;
};

/* "-" is standard input. A UTF-8 byte order mark is skipped. Close it even after a failure. */
int prof_input_open(struct prof_input *in, const char *path, struct prof_error *err);
/* Reads from data, which must outlive the input. */
int prof_input_open_memory(struct prof_input *in, const char *name, struct prof_text data,
			   struct prof_error *err);
/* Reads a part of another input, as `read` gives it: up to len bytes, 0 at the end, or -1. */
typedef ptrdiff_t prof_reader(void *context, char *to, size_t len, struct prof_error *err);
int prof_input_open_part(struct prof_input *in, const char *name, prof_reader *read, void *context,
			 struct prof_error *err);
/* Takes the window and all that follows for packed data, which may be zlib too. */
int prof_input_unpack(struct prof_input *in, struct prof_error *err);
void prof_input_close(struct prof_input *in);

static inline struct prof_text prof_input_window(const struct prof_input *in)
{
	return prof_text_between(in->at, in->end);
}

/* The offset of `at` in the unpacked bytes. */
static inline uint64_t prof_input_offset(const struct prof_input *in)
{
	return in->end_offset - (uint64_t)(in->end - in->at);
}

/* Makes the window at least `want` bytes long: 1, or 0 if the input ends first. It may move. */
int prof_input_fill(struct prof_input *in, size_t want, struct prof_error *err);
/* Makes the window hold all the rest, up to PROF_MAX_WHOLE_INPUT. */
int prof_input_fill_all(struct prof_input *in, struct prof_error *err);
/* The next line without its LF or CRLF, valid until the next call: 1, or 0 at the end. */
int prof_input_line(struct prof_input *in, struct prof_text *line, struct prof_error *err);
/* Consumes up to len bytes into `to`, without a copy through the window. Returns how many, which
 * may be fewer than are to come, 0 at the end, or -1. */
ptrdiff_t prof_input_read(struct prof_input *in, char *to, size_t len, struct prof_error *err);
/* Fails if the packed data was cut and that is not allowed. */
int prof_input_check_cut(const struct prof_input *in, struct prof_error *err);
/* True if this is a pipe on which nothing more arrives, and what came has waited for a moment. */
bool prof_input_is_idle(const struct prof_input *in);
#endif
