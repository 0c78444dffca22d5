/* Standard output or a named file. A regular file is written beside its place and renamed when
 * committed, so it is whole or untouched. Append to `buf`, and call drain between records. */
#ifndef PROF_BASE_OUTPUT_H
#define PROF_BASE_OUTPUT_H
#include "base/buf.h"
#include "base/pipe.h"

#define PROF_OUTPUT_CHUNK ((size_t)128 << 10)

struct prof_output {
	struct prof_buf buf;
	const char *name; /* for messages */
	bool is_terminal, is_zstd;
	uint64_t flushed; /* bytes that have left buf, before packing */

	int fd;
	char *path, *temporary;
	struct prof_packer *packer;
	bool came_packed;
	struct prof_pipe_ring ring;
};

/* NULL and "-" are standard output. It is packed as the path's ending says, and otherwise gzipped
 * if asked. A file that the run reads is refused. */
struct prof_output *prof_output_open(const char *path, bool gzip, struct prof_error *err);
int prof_output_flush(struct prof_output *out, struct prof_error *err);
/* Appends; large data is not copied. */
int prof_output_write(struct prof_output *out, struct prof_text data, struct prof_error *err);
/* For a writer that does all the packing itself, on any one thread at a time. */
int prof_output_write_packed(struct prof_output *out, struct prof_text data,
			     struct prof_error *err);
/* Ends the writing and frees the buffers and descriptor, but does not yet put the file in place.
 * For programs that make many files, all or none. */
int prof_output_close(struct prof_output *out, struct prof_error *err);
/* Closes, if need be, and puts the file in place. */
int prof_output_commit(struct prof_output *out, struct prof_error *err);
/* Discards what was not committed. Accepts NULL. */
void prof_output_free(struct prof_output *out);
/* The columns of a terminal, or 0. */
size_t prof_output_width(const struct prof_output *out);
/* True on a terminal, unless NO_COLOR is set. */
bool prof_output_has_colour(const struct prof_output *out);

static inline int prof_output_drain(struct prof_output *out, struct prof_error *err)
{
	return out->buf.len < PROF_OUTPUT_CHUNK ? 0 : prof_output_flush(out, err);
}
#endif
