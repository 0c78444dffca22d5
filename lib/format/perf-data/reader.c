#include "format/perf-data/reader.h"

#include <errno.h>
#include <unistd.h>

#include "base/temporary.h"

#define READ_SIZE PROF_BUFFER_SIZE(256 << 10)
#define MAX_SECTION ((uint64_t)256 << 20)

int prof_perf_reader_use_file(struct prof_perf_reader *reader, struct prof_error *err)
{
	struct prof_input *in = reader->in;
	reader->fd = in->seekable ? in->fd : prof_spill_open(err);
	reader->is_file = reader->fd >= 0;
	if (!reader->is_file)
		return -1;
	if (in->seekable) {
		reader->file_size = in->size;
		return 0;
	}
	int more;
	while ((more = prof_input_fill(in, 1, err)) > 0) {
		struct prof_text bytes = prof_input_window(in);
		if (prof_spill_write(reader->fd, reader->file_size, bytes, err) < 0)
			return -1;
		reader->file_size += bytes.len;
		in->at = in->end;
	}
	return more;
}

static ptrdiff_t read_file(const struct prof_perf_reader *reader, uint64_t offset, char *to,
			   size_t len, struct prof_error *err)
{
	ssize_t got = pread(reader->fd, to, len, (off_t)offset);
	return got < 0 ? prof_fail_byte(err, offset, "%s", strerror(errno)) : got;
}

bool prof_perf_reader_holds(struct prof_perf_reader *reader, uint64_t offset, uint64_t size)
{
	if (offset > reader->file_size || size > reader->file_size - offset)
		return false;
	reader->described = PROF_MAX(reader->described, offset + size);
	return true;
}

int prof_perf_reader_section(struct prof_perf_reader *reader, uint64_t offset, uint64_t size,
			     struct prof_buf *to, struct prof_error *err)
{
	to->len = 0;
	if (!prof_perf_reader_holds(reader, offset, size))
		return 0;
	if (size > MAX_SECTION)
		return prof_fail_byte(err, offset, "a part of the header is larger than %d MiB",
				      (int)(MAX_SECTION >> 20));
	char *room = prof_buf_reserve(to, size);
	ptrdiff_t got = room ? read_file(reader, offset, room, size, err) : prof_fail_memory(err);
	if (got < 0)
		return -1;
	to->len = got;
	return to->len == size;
}

static size_t unused(const struct prof_perf_window *window)
{
	return window->bytes.len - window->used;
}

/* Drops what was used, and returns room for READ_SIZE bytes; or NULL. */
static char *make_room(struct prof_perf_window *window)
{
	if (window->used)
		memmove(window->bytes.data, window->bytes.data + window->used, unused(window));
	window->bytes.len = unused(window);
	window->used = 0;
	return prof_buf_reserve(&window->bytes, READ_SIZE);
}

/* 1, or 0 at the end. */
static int read_more(struct prof_perf_reader *reader, struct prof_error *err)
{
	char *room = make_room(&reader->stored);
	if (!room)
		return prof_fail_memory(err);
	ptrdiff_t got =
		reader->is_file
			? read_file(reader, reader->offset, room,
				    PROF_MIN(READ_SIZE, reader->limit - reader->offset), err)
			: prof_input_read(reader->in, room, READ_SIZE, err);
	if (got <= 0)
		return (int)got;
	reader->stored.bytes.len += got;
	reader->offset += got;
	return 1;
}

/* The compressed records of a file are one zstd stream, cut without regard to what is in it. */
static int unpack_more(struct prof_perf_reader *reader, struct prof_error *err)
{
	if (!reader->unpacker)
		reader->unpacker = ZSTD_createDStream();
	ZSTD_outBuffer out = { .dst = make_room(&reader->unpacked), .size = READ_SIZE };
	if (!reader->unpacker || !out.dst)
		return prof_fail_memory(err);
	size_t result = ZSTD_decompressStream(reader->unpacker, &out, &reader->packed);
	if (ZSTD_isError(result))
		return prof_fail_byte(err, reader->position, "a compressed record is corrupt: %s",
				      ZSTD_getErrorName(result));
	reader->unpacked.bytes.len += out.pos;
	reader->is_unpacking = reader->packed.pos < reader->packed.size || out.pos == out.size;
	return 0;
}

static int start_unpacking(struct prof_perf_reader *reader, const struct prof_perf_record *record,
			   struct prof_error *err)
{
	struct prof_perf_fields fields = prof_perf_fields_of(prof_perf_body(record));
	struct prof_text packed = record->header.type == PROF_PERF_COMPRESSED2
					  ? prof_perf_take(&fields, prof_perf_u64(&fields))
					  : prof_perf_take_rest(&fields);
	if (prof_perf_check(&fields, "a compressed record", err) < 0)
		return prof_error_at(err, PROF_PLACE_BYTE, record->position);
	reader->packed = (ZSTD_inBuffer){ packed.data, packed.len, 0 };
	reader->is_unpacking = packed.len;
	return 0;
}

/* 1, or 0 if the window holds no whole record. */
static int take_record(struct prof_perf_window *window, uint64_t position,
		       struct prof_perf_record *record, struct prof_error *err)
{
	if (unused(window) < sizeof record->header)
		return 0;
	const char *start = window->bytes.data + window->used;
	memcpy(&record->header, start, sizeof record->header);
	/* Types are numbered from 1, by perf from 64 and by Android's simpleperf from 32768. */
	if (record->header.size < sizeof record->header || !record->header.type ||
	    record->header.type > UINT16_MAX)
		return memcmp(start, PROF_PERF_MAGIC, sizeof record->header) == 0
			       ? prof_perf_fail_joined(err, position)
			       : prof_fail_byte(err, position,
						"a record is corrupt: type %u, size %u",
						record->header.type, record->header.size);
	if (unused(window) < record->header.size)
		return 0;
	record->body = start + sizeof record->header;
	record->position = position;
	window->used += record->header.size;
	return 1;
}

static int next_stored(struct prof_perf_reader *reader, struct prof_perf_record *record,
		       struct prof_error *err)
{
	reader->position = reader->offset - unused(&reader->stored);
	int result;
	while (!(result = take_record(&reader->stored, reader->position, record, err)))
		if ((result = read_more(reader, err)) <= 0)
			break;
	if (result)
		return result;
	if (reader->is_file && !reader->is_cut && unused(&reader->stored))
		return prof_fail_byte(err, reader->position,
				      "a record reaches past the data's end");
	reader->is_cut |=
		unused(&reader->stored) || unused(&reader->unpacked) || reader->in->was_cut;
	return 0;
}

int prof_perf_reader_next(struct prof_perf_reader *reader, struct prof_perf_record *record,
			  struct prof_error *err)
{
	for (;;) {
		int result = take_record(&reader->unpacked, reader->position, record, err);
		if (result)
			return result;
		if (reader->is_unpacking) {
			if (unpack_more(reader, err) < 0)
				return -1;
			continue;
		}
		result = next_stored(reader, record, err);
		if (result <= 0 || (record->header.type != PROF_PERF_COMPRESSED &&
				    record->header.type != PROF_PERF_COMPRESSED2))
			return result;
		if (start_unpacking(reader, record, err) < 0)
			return -1;
	}
}

int prof_perf_reader_take(struct prof_perf_reader *reader, uint64_t len, struct prof_text *data,
			  struct prof_error *err)
{
	*data = PROF_TEXT("");
	if (len > MAX_SECTION)
		return prof_fail(err, "tracing data is larger than %d MiB",
				 (int)(MAX_SECTION >> 20));
	if (reader->is_unpacking)
		return prof_fail(err, "tracing data is inside a compressed record");
	while (len > unused(&reader->stored)) {
		int more = read_more(reader, err);
		if (more <= 0) {
			reader->stored.used = reader->stored.bytes.len;
			reader->is_cut = true;
			return more;
		}
	}
	*data = (struct prof_text){ reader->stored.bytes.data + reader->stored.used, len };
	reader->stored.used += len;
	return 0;
}

void prof_perf_reader_free(struct prof_perf_reader *reader)
{
	if (reader->is_file && !reader->in->seekable)
		close(reader->fd);
	prof_buf_free(&reader->stored.bytes);
	prof_buf_free(&reader->unpacked.bytes);
	ZSTD_freeDStream(reader->unpacker);
}
