/* The records of a recording, in the order of the file, with compressed ones unpacked. */
#ifndef PROF_FORMAT_PERF_DATA_READER_H
#define PROF_FORMAT_PERF_DATA_READER_H
#include <zstd.h>

#include "base/input.h"
#include "format/perf-data/fields.h"

struct prof_perf_window {
	struct prof_buf bytes;
	size_t used;
};

/* Set `in` and zero the rest. It then reads on from where the input stands. */
struct prof_perf_reader {
	struct prof_input *in;
	bool is_cut; /* the input ended early */

	bool is_file;
	int fd;
	uint64_t file_size;
	uint64_t described;	/* the end of the last part that the header refers to */
	uint64_t offset, limit; /* of the next read, and of the end of a file's records */

	struct prof_perf_window stored, unpacked;
	uint64_t position; /* of the latest stored record */
	ZSTD_DStream *unpacker;
	ZSTD_inBuffer packed;
	bool is_unpacking;
};

/* Lets the reader go anywhere in the input, which is copied to TMPDIR if it is a pipe or packed.
 * The records are then those from `offset` to `limit`. */
int prof_perf_reader_use_file(struct prof_perf_reader *reader, struct prof_error *err);
/* False if that file ends before the part does. */
bool prof_perf_reader_holds(struct prof_perf_reader *reader, uint64_t offset, uint64_t size);
/* Replaces the buffer's content with a part of that file: 1, or 0 if the file ends before. */
int prof_perf_reader_section(struct prof_perf_reader *reader, uint64_t offset, uint64_t size,
			     struct prof_buf *to, struct prof_error *err);
/* 1, or 0 at the end. The record lasts until the next call. */
int prof_perf_reader_next(struct prof_perf_reader *reader, struct prof_perf_record *record,
			  struct prof_error *err);
/* Takes data that follows a record without being part of it, or nothing if the input ends first. It
 * lasts until the next call, and the record no longer does. */
int prof_perf_reader_take(struct prof_perf_reader *reader, uint64_t len, struct prof_text *data,
			  struct prof_error *err);
void prof_perf_reader_free(struct prof_perf_reader *reader);
#endif
