/* Merges a track's runs. A run gets its buffer only when its first interval is due and gives it up
 * at its end, so runs that follow each other in time cost no more than one. */
#include "analysis/spool.h"
#include "base/temporary.h"

#define BUFFERS_SIZE ((size_t)16 << 20)
#define MIN_BUFFER ((size_t)4 << 10)
#define MAX_BUFFER ((size_t)128 << 10)

struct cursor {
	struct prof_interval interval; /* until is_loaded, only its times */
	bool is_loaded;
	const char *at, *end;
	uint64_t offset, unread; /* in the file */
	struct prof_buf buffer;
};

struct merge {
	int fd;
	size_t buffer_size;
	struct cursor *cursors; /* in the order of the runs, which decides ties */
	struct cursor **heap;
	size_t count;
};

static inline bool comes_first(const struct cursor *a, const struct cursor *b)
{
	return a < b ? !prof_times_before(&b->interval.times, &a->interval.times)
		     : prof_times_before(&a->interval.times, &b->interval.times);
}

static inline void sift_down(struct merge *merge, size_t place)
{
	struct cursor **heap = merge->heap, *moving = heap[place];
	for (size_t child; (child = 2 * place + 1) < merge->count; place = child) {
		child += child + 1 < merge->count && comes_first(heap[child + 1], heap[child]);
		if (comes_first(moving, heap[child]))
			break;
		heap[place] = heap[child];
	}
	heap[place] = moving;
}

/* Reads on until `want` bytes or the rest of the run lie at cursor->at. */
static int read_ahead(const struct merge *merge, struct cursor *cursor, size_t want,
		      struct prof_error *err)
{
	struct prof_buf *buffer = &cursor->buffer;
	buffer->len = cursor->at ? (size_t)(cursor->end - cursor->at) : 0;
	if (buffer->len)
		memmove(buffer->data, cursor->at, buffer->len);
	size_t more = PROF_MIN(PROF_MAX(want, merge->buffer_size) - buffer->len, cursor->unread);
	char *to = prof_buf_reserve(buffer, more);
	if (!to)
		return prof_fail_memory(err);
	cursor->at = buffer->data;
	cursor->end = to + more;
	cursor->offset += more;
	cursor->unread -= more;
	return prof_spill_read(merge->fd, cursor->offset - more, to, more, err);
}

/* Loads the run's next interval: 1, or 0 at its end. */
static inline int advance(const struct merge *merge, struct cursor *cursor, struct prof_error *err)
{
	struct prof_interval *interval = &cursor->interval;
	if (cursor->unread && (!cursor->at || cursor->end - cursor->at < PROF_PACKED_ROOM) &&
	    read_ahead(merge, cursor, PROF_PACKED_ROOM, err) < 0)
		return -1;
	if (cursor->at == cursor->end)
		return 0;
	prof_interval_unpack(cursor->at, interval);
	size_t fields = (size_t)(interval->attrs.data - cursor->at);
	if (fields + interval->attrs.len > (size_t)(cursor->end - cursor->at)) {
		if (read_ahead(merge, cursor, fields + interval->attrs.len, err) < 0)
			return -1;
		interval->attrs.data = cursor->at + fields;
	}
	cursor->at += fields + interval->attrs.len;
	return 1;
}

static int run_merge(struct merge *merge, prof_interval_visitor *visit, void *context,
		     struct prof_error *err)
{
	for (size_t i = merge->count; i--;)
		sift_down(merge, i);
	while (merge->count) {
		struct cursor *top = merge->heap[0];
		if (top->is_loaded && visit(context, &top->interval, err) < 0)
			return -1;
		top->is_loaded = true;
		int more = advance(merge, top, err);
		if (more < 0)
			return -1;
		if (!more) {
			prof_buf_free(&top->buffer);
			merge->heap[0] = merge->heap[--merge->count];
		}
		sift_down(merge, 0);
	}
	return 0;
}

int prof_spool_read(const struct prof_spool *spool, const struct prof_spool_track *track,
		    prof_interval_visitor *visit, void *context, struct prof_error *err)
{
	if (!track->run_count)
		return 0;
	struct merge merge = {
		.fd = spool->fd,
		.buffer_size =
			PROF_MIN(PROF_MAX(BUFFERS_SIZE / track->run_count, MIN_BUFFER), MAX_BUFFER),
		.cursors = prof_alloc(track->run_count, sizeof *merge.cursors),
		.heap = prof_alloc(track->run_count, sizeof *merge.heap),
	};
	size_t count = merge.cursors && merge.heap ? track->run_count : 0;
	for (; merge.count < count; merge.count++) {
		const struct prof_spool_run *run = &track->runs[merge.count];
		struct cursor *cursor = merge.heap[merge.count] = &merge.cursors[merge.count];
		cursor->interval.times = run->first;
		if (merge.count < track->spilled_run_count) {
			cursor->offset = run->offset;
			cursor->unread = run->size;
		} else {
			cursor->at = spool->memory.data + run->offset;
			cursor->end = cursor->at + run->size;
		}
	}
	int result = count ? run_merge(&merge, visit, context, err) : prof_fail_memory(err);
	for (size_t i = 0; i < count; i++)
		prof_buf_free(&merge.cursors[i].buffer);
	free(merge.cursors);
	free(merge.heap);
	return result;
}
