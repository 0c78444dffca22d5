#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/pipe.h"
#include "base/progress.h"
#include "base/unpack.h"

#define CHUNK PROF_BUFFER_SIZE(128 << 10)
/* How long what came from a slow pipe may wait for more. Each program of a pipeline adds this. */
#define PATIENCE_MILLISECONDS 20

/* The bytes as they are stored. */
struct prof_source {
	prof_reader *read_part;
	void *part_context;
	struct prof_text memory; /* if there is neither that nor a descriptor */
	bool may_wait;		 /* a pipe or a terminal */
	int64_t deadline;	 /* in milliseconds; 0 if nothing came since it last fell silent */
	uint64_t offset;
	struct prof_unpacker *unpacker;
	struct prof_buf buffer;
	struct prof_text packed; /* the part of the buffer that is still to be unpacked */
};

static int64_t milliseconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The wait counts from the oldest byte, or a steady trickle would never be passed on. */
static bool falls_silent(const struct prof_input *in)
{
	struct prof_source *source = in->source;
	if (!source->may_wait)
		return false;
	int64_t wait = source->deadline ? source->deadline - milliseconds() : PATIENCE_MILLISECONDS;
	struct pollfd readable = { .fd = in->fd, .events = POLLIN };
	if (poll(&readable, 1, (int)PROF_MAX(wait, 0)) != 0)
		return false;
	source->deadline = 0;
	return true;
}

bool prof_input_is_idle(const struct prof_input *in)
{
	return !in->ended && !in->source->packed.len && falls_silent(in);
}

static ptrdiff_t read_stored(struct prof_input *in, char *to, size_t len, struct prof_error *err)
{
	struct prof_source *source = in->source;
	ptrdiff_t got;
	if (source->read_part) {
		got = source->read_part(source->part_context, to, len, err);
		source->offset += (uint64_t)PROF_MAX(got, 0);
		return got;
	}
	if (in->fd < 0) {
		got = (ptrdiff_t)PROF_MIN(len, source->memory.len - source->offset);
		if (got)
			memcpy(to, source->memory.data + source->offset, (size_t)got);
	} else {
		if (in->on_idle && falls_silent(in) && in->on_idle(in->idle_context, err) < 0)
			return -1;
		got = prof_read(in->fd, to, len);
		if (got < 0)
			return prof_fail_byte(err, source->offset, "cannot read: %s",
					      strerror(errno));
		if (source->may_wait && !source->deadline)
			source->deadline = milliseconds() + PATIENCE_MILLISECONDS;
	}
	source->offset += (uint64_t)got;
	return prof_progress_show(in->name, source->offset, in->size, err) < 0 ? -1 : got;
}

int prof_input_check_cut(const struct prof_input *in, struct prof_error *err)
{
	if (!in->was_cut || in->allow_cut)
		return 0;
	prof_unpacker_end(in->source->unpacker, err);
	return prof_error_at(err, PROF_PLACE_BYTE, in->source->offset);
}

static ptrdiff_t read_packed(struct prof_input *in, char *to, size_t len, struct prof_error *err)
{
	struct prof_source *source = in->source;
	for (;;) {
		ptrdiff_t made = prof_unpack(source->unpacker, &source->packed, to, len, err);
		if (made < 0)
			return prof_error_at(err, PROF_PLACE_BYTE,
					     source->offset - source->packed.len);
		if (made)
			return made;
		source->buffer.len = 0;
		char *buffer = prof_buf_reserve(&source->buffer, CHUNK);
		ptrdiff_t got =
			buffer ? read_stored(in, buffer, CHUNK, err) : prof_fail_memory(err);
		if (got < 0)
			return -1;
		source->packed = (struct prof_text){ buffer, (size_t)got };
		if (got)
			continue;
		in->was_cut = prof_unpacker_end(source->unpacker, err) < 0;
		return prof_input_check_cut(in, err);
	}
}

/* The bytes that follow the window. */
static ptrdiff_t read_more(struct prof_input *in, char *to, size_t len, struct prof_error *err)
{
	if (in->ended)
		return 0;
	if (prof_memory_check(err) < 0)
		return -1;
	ptrdiff_t got = (in->source->unpacker ? read_packed : read_stored)(in, to, len, err);
	in->ended = got == 0;
	in->end_offset += (uint64_t)PROF_MAX(got, 0);
	return got;
}

int prof_input_fill(struct prof_input *in, size_t want, struct prof_error *err)
{
	struct prof_buf *window = &in->window;
	size_t have = (size_t)(in->end - in->at);
	if (have >= want || in->ended)
		return have >= want;
	if (in->at != window->data)
		memmove(window->data, in->at, have);
	window->len = have;
	ptrdiff_t got = 1;
	while (got > 0 && window->len < want) {
		/* The window grows with what arrives, so a length that lies costs no memory. */
		size_t step = PROF_MAX(CHUNK, PROF_MIN(want - window->len, window->len));
		if (step >= window->capacity - window->len && !prof_buf_grow(window, step))
			got = prof_fail_memory(err);
		else
			got = read_more(in, window->data + window->len, step, err);
		window->len += (size_t)PROF_MAX(got, 0);
	}
	memset(window->data + window->len, 0, PROF_PADDING);
	in->at = window->data;
	in->end = window->data + window->len;
	return got < 0 ? -1 : window->len >= want;
}

int prof_input_fill_all(struct prof_input *in, struct prof_error *err)
{
	int too_large = in->seekable && in->size > PROF_MAX_WHOLE_INPUT
				? 1
				: prof_input_fill(in, PROF_MAX_WHOLE_INPUT + 1, err);
	if (too_large > 0)
		return prof_fail_file(err, in->name, "larger than this format's limit of %zu GiB",
				      PROF_MAX_WHOLE_INPUT >> 30);
	return too_large;
}

int prof_input_line(struct prof_input *in, struct prof_text *line, struct prof_error *err)
{
	const char *newline;
	for (size_t searched = 0;;) {
		size_t have = (size_t)(in->end - in->at);
		newline = memchr(in->at + searched, '\n', have - searched);
		if (newline || in->ended)
			break;
		if (have > PROF_MAX_LINE)
			return prof_fail_long_line(err, in->line + 1);
		searched = have;
		if (prof_input_fill(in, have + 1, err) < 0)
			return -1;
	}
	if (in->at == in->end)
		return 0;
	*line = prof_text_between(in->at, newline ? newline : in->end);
	in->at += line->len + (newline != NULL);
	in->line++;
	in->line_unended = !newline;
	line->len -= prof_text_ends(*line, "\r");
	return 1;
}

ptrdiff_t prof_input_read(struct prof_input *in, char *to, size_t len, struct prof_error *err)
{
	size_t have = PROF_MIN(len, (size_t)(in->end - in->at));
	if (!have)
		return len ? read_more(in, to, len, err) : 0;
	memcpy(to, in->at, have);
	in->at += have;
	return (ptrdiff_t)have;
}

/* What was read as the window becomes the source's buffer. */
int prof_input_unpack(struct prof_input *in, struct prof_error *err)
{
	struct prof_source *source = in->source;
	source->packed = prof_input_window(in);
	source->buffer = in->window;
	in->window = (struct prof_buf){ 0 };
	in->at = in->end = prof_buf_string(&in->window);
	in->end_offset = 0;
	in->ended = in->seekable = false;
	source->unpacker = prof_unpacker_new(source->packed);
	if (!source->unpacker || !in->window.data)
		return prof_fail_memory(err);
	return prof_input_fill(in, PROF_PACKED_MAGIC_SIZE, err) < 0 ? -1 : 0;
}

static int start(struct prof_input *in, struct prof_source source, struct prof_error *err)
{
	in->source = prof_alloc(1, sizeof source);
	in->at = in->end = prof_buf_string(&in->window);
	if (!in->source || !in->window.data)
		return prof_fail_memory(err);
	*in->source = source;
	if (prof_input_fill(in, PROF_PACKED_MAGIC_SIZE, err) < 0 ||
	    (prof_is_packed(prof_input_window(in)) && prof_input_unpack(in, err) < 0))
		return prof_error_in(err, in->name);
	if (prof_text_starts(prof_input_window(in), PROF_UTF8_BOM))
		in->at += strlen(PROF_UTF8_BOM);
	return 0;
}

int prof_input_open(struct prof_input *in, const char *path, struct prof_error *err)
{
	*in = (struct prof_input){ .name = "standard input", .fd = STDIN_FILENO };
	if (strcmp(path, "-") != 0) {
		in->name = in->path = path;
		in->fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	struct stat status;
	if (in->fd < 0 || fstat(in->fd, &status) < 0)
		return prof_fail_file(err, in->name, "cannot open: %s", strerror(errno));
	if (prof_guard_input(in->path, in->fd, err) < 0)
		return -1;
	in->ended = in->is_directory = S_ISDIR(status.st_mode);
	in->is_regular = S_ISREG(status.st_mode);
	in->seekable = in->is_regular && lseek(in->fd, 0, SEEK_CUR) == 0;
	in->size = in->seekable ? (uint64_t)status.st_size : 0;
	if (S_ISFIFO(status.st_mode))
		prof_pipe_start_reading(in->fd);
	return start(in, (struct prof_source){ .may_wait = !in->is_regular }, err);
}

int prof_input_open_memory(struct prof_input *in, const char *name, struct prof_text data,
			   struct prof_error *err)
{
	*in = (struct prof_input){ .name = name, .fd = -1 };
	return start(in, (struct prof_source){ .memory = data }, err);
}

int prof_input_open_part(struct prof_input *in, const char *name, prof_reader *read, void *context,
			 struct prof_error *err)
{
	*in = (struct prof_input){ .name = name, .fd = -1 };
	return start(in, (struct prof_source){ .read_part = read, .part_context = context }, err);
}

void prof_input_close(struct prof_input *in)
{
	if (in->path && in->fd >= 0)
		close(in->fd);
	if (in->source) {
		prof_unpacker_free(in->source->unpacker);
		prof_buf_free(&in->source->buffer);
	}
	free(in->source);
	prof_buf_free(&in->window);
	*in = (struct prof_input){ .name = in->name, .fd = -1 };
}
