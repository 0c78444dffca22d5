/* Merges a track's runs. A run gets its buffer only when its first interval is due and gives it up
 * at its end, so runs that follow each other in time cost no more than one. */
#include "base/temporary.h"
#include "trace/spool.h"

#define BUFFERS_SIZE ((size_t)16 << 20)
#define MIN_BUFFER ((size_t)4 << 10)
#define MAX_BUFFER ((size_t)128 << 10)

struct prof_spool_cursor {
	struct prof_interval interval; /* until is_loaded, only its times */
	bool is_loaded;
	const char *at, *end;
	uint64_t offset, unread; /* in the file */
	struct prof_buf buffer;
};

static inline bool comes_first(const struct prof_spool_cursor *a, const struct prof_spool_cursor *b)
{
	return a < b ? !prof_times_before(&b->interval.times, &a->interval.times)
		     : prof_times_before(&a->interval.times, &b->interval.times);
}

static inline void sift_down(struct prof_spool_reader *reader, size_t place)
{
	struct prof_spool_cursor **heap = reader->heap, *moving = heap[place];
	for (size_t child; (child = 2 * place + 1) < reader->count; place = child) {
		child += child + 1 < reader->count && comes_first(heap[child + 1], heap[child]);
		if (comes_first(moving, heap[child]))
			break;
		heap[place] = heap[child];
	}
	heap[place] = moving;
}

/* Reads on until `want` bytes or the rest of the run lie at cursor->at. */
static int read_ahead(const struct prof_spool_reader *reader, struct prof_spool_cursor *cursor,
		      size_t want, struct prof_error *err)
{
	struct prof_buf *buffer = &cursor->buffer;
	buffer->len = cursor->at ? (size_t)(cursor->end - cursor->at) : 0;
	if (buffer->len)
		memmove(buffer->data, cursor->at, buffer->len);
	size_t more = PROF_MIN(PROF_MAX(want, reader->buffer_size) - buffer->len, cursor->unread);
	char *to = prof_buf_reserve(buffer, more);
	if (!to)
		return prof_fail_memory(err);
	cursor->at = buffer->data;
	cursor->end = to + more;
	cursor->offset += more;
	cursor->unread -= more;
	return prof_spill_read(reader->fd, cursor->offset - more, to, more, err);
}

/* Loads the run's next interval: 1, or 0 at its end. */
static inline int advance(const struct prof_spool_reader *reader, struct prof_spool_cursor *cursor,
			  struct prof_error *err)
{
	struct prof_interval *interval = &cursor->interval;
	if (cursor->unread && (!cursor->at || cursor->end - cursor->at < PROF_PACKED_ROOM) &&
	    read_ahead(reader, cursor, PROF_PACKED_ROOM, err) < 0)
		return -1;
	if (cursor->at == cursor->end)
		return 0;
	prof_interval_unpack(cursor->at, interval);
	size_t fields = (size_t)(interval->attrs.data - cursor->at);
	if (fields + interval->attrs.len > (size_t)(cursor->end - cursor->at)) {
		if (read_ahead(reader, cursor, fields + interval->attrs.len, err) < 0)
			return -1;
		interval->attrs.data = cursor->at + fields;
	}
	cursor->at += fields + interval->attrs.len;
	return 1;
}

int prof_spool_open(struct prof_spool_reader *reader, const struct prof_spool *spool,
		    const struct prof_spool_track *track, struct prof_error *err)
{
	*reader = (struct prof_spool_reader){ .fd = spool->fd };
	if (!track->run_count)
		return 0;
	reader->buffer_size =
		PROF_MIN(PROF_MAX(BUFFERS_SIZE / track->run_count, MIN_BUFFER), MAX_BUFFER);
	reader->cursors = prof_alloc(track->run_count, sizeof *reader->cursors);
	reader->heap = prof_alloc(track->run_count, sizeof *reader->heap);
	if (!reader->cursors || !reader->heap)
		return prof_fail_memory(err);
	for (; reader->count < track->run_count; reader->count++) {
		const struct prof_spool_run *run = &track->runs[reader->count];
		struct prof_spool_cursor *cursor = &reader->cursors[reader->count];
		reader->heap[reader->count] = cursor;
		cursor->interval.times = run->first;
		if (reader->count < track->spilled_run_count) {
			cursor->offset = run->offset;
			cursor->unread = run->size;
		} else {
			cursor->at = spool->memory.data + run->offset;
			cursor->end = cursor->at + run->size;
		}
	}
	for (size_t i = reader->count; i--;)
		sift_down(reader, i);
	return 0;
}

/* The top of the heap has either been handed out, or has yet to be loaded. */
__attribute__((always_inline)) static inline int next(struct prof_spool_reader *reader,
						      const struct prof_interval **interval,
						      struct prof_error *err)
{
	while (reader->count) {
		struct prof_spool_cursor *top = reader->heap[0];
		top->is_loaded = true;
		int more = advance(reader, top, err);
		if (more < 0)
			return -1;
		if (!more) {
			prof_buf_free(&top->buffer);
			reader->heap[0] = reader->heap[--reader->count];
		}
		sift_down(reader, 0);
		if (reader->count && reader->heap[0]->is_loaded) {
			*interval = &reader->heap[0]->interval;
			return 1;
		}
	}
	return 0;
}

int prof_spool_next(struct prof_spool_reader *reader, const struct prof_interval **interval,
		    struct prof_error *err)
{
	return next(reader, interval, err);
}

void prof_spool_close(struct prof_spool_reader *reader)
{
	while (reader->count)
		prof_buf_free(&reader->heap[--reader->count]->buffer);
	free(reader->cursors);
	free(reader->heap);
}

int prof_spool_read(const struct prof_spool *spool, const struct prof_spool_track *track,
		    prof_interval_visitor *visit, void *context, struct prof_error *err)
{
	struct prof_spool_reader reader;
	const struct prof_interval *interval;
	int result = prof_spool_open(&reader, spool, track, err);
	while (result >= 0 && (result = next(&reader, &interval, err)) > 0)
		result = visit(context, interval, err);
	prof_spool_close(&reader);
	return result;
}
