#include "filter/queue.h"

#include <unistd.h>

#include "base/temporary.h"

#define STORE_BUDGET ((size_t)32 << 20)
#define FULL_EXTENT ((size_t)512 << 10)
#define LEAST_EXTENT ((size_t)2 << 10) /* written only when the store is over its budget */
#define END_OF_INPUT PROF_ERROR	       /* the one kind that no sink is given */

/* Frames, threads and metrics outlive the run, so their addresses can be stored, even in a file.
 * An entry is followed by its extra, the stack, the values, the attrs and any spelled columns. */
struct entry {
	uint8_t kind;
	bool has_time : 1, has_duration : 1, graph : 1, no_default : 1, spelled : 1;
	uint32_t depth, value_count, attrs_len;
	const struct prof_thread *thread;
	struct prof_num time;
};

union extra {
	struct prof_num duration;
	int64_t calls;
	struct {
		size_t stack, sites;
	} spelled; /* their lengths */
};

static bool has_extra(const struct entry *entry)
{
	return entry->has_duration || entry->kind == PROF_ARC || entry->spelled;
}

static size_t size_of(const struct entry *entry, const union extra *extra)
{
	size_t text = entry->attrs_len;
	if (entry->spelled)
		text += extra->spelled.stack + extra->spelled.sites;
	return sizeof *entry + has_extra(entry) * sizeof *extra +
	       entry->depth * sizeof(struct prof_frame *) +
	       entry->value_count * sizeof(struct prof_value) + ((text + 7) & ~(size_t)7);
}

static char *copy(char *to, const void *from, size_t len)
{
	return len ? mempcpy(to, from, len) : to;
}

/* Returns the size, or 0 if memory ran out. */
static size_t pack(struct prof_buf *buf, const struct prof_record *rec)
{
	const struct entry entry = { .kind = rec->kind,
				     .has_time = rec->has_time,
				     .has_duration = rec->has_duration,
				     .graph = rec->graph,
				     .no_default = rec->no_default,
				     .spelled = rec->spelled_stack.len > 0,
				     .depth = rec->depth,
				     .value_count = rec->value_count,
				     .attrs_len = (uint32_t)rec->attrs.len,
				     .thread = rec->thread,
				     .time = rec->time };
	union extra extra = { .duration = rec->duration };
	if (rec->kind == PROF_ARC)
		extra.calls = rec->calls;
	else if (entry.spelled)
		extra = (union extra){ .spelled = { rec->spelled_stack.len,
						    rec->spelled_sites.len } };
	size_t size = size_of(&entry, &extra);
	char *to = prof_buf_reserve(buf, size);
	if (!to)
		return 0;
	to = copy(to, &entry, sizeof entry);
	if (has_extra(&entry))
		to = copy(to, &extra, sizeof extra);
	to = copy(to, rec->stack, rec->depth * sizeof *rec->stack);
	to = copy(to, rec->values, rec->value_count * sizeof *rec->values);
	to = copy(to, rec->attrs.data, rec->attrs.len);
	if (entry.spelled) {
		to = copy(to, rec->spelled_stack.data, rec->spelled_stack.len);
		copy(to, rec->spelled_sites.data, rec->spelled_sites.len);
	}
	buf->len += size;
	return size;
}

static size_t unpack(const void *from, struct prof_record *rec)
{
	const struct entry *entry = from;
	const union extra *extra = (const void *)(entry + 1);
	const struct prof_frame *const *stack = (const void *)(extra + has_extra(entry));
	const struct prof_value *values = (const void *)(stack + entry->depth);
	*rec = (struct prof_record){
		.kind = entry->kind,
		.has_time = entry->has_time,
		.has_duration = entry->has_duration,
		.graph = entry->graph,
		.no_default = entry->no_default,
		.depth = entry->depth,
		.value_count = entry->value_count,
		.stack = stack,
		.values = values,
		.time = entry->time,
		.duration = entry->has_duration ? extra->duration : prof_num_of(0),
		.thread = entry->thread,
		.attrs = { (const void *)(values + entry->value_count), entry->attrs_len },
		.calls = entry->kind == PROF_ARC ? extra->calls : 0,
	};
	if (entry->spelled) {
		const char *text = rec->attrs.data + rec->attrs.len;
		rec->spelled_stack = (struct prof_text){ text, extra->spelled.stack };
		rec->spelled_sites =
			(struct prof_text){ text + extra->spelled.stack, extra->spelled.sites };
	}
	return size_of(entry, extra);
}

static int spill(struct prof_queue_store *store, struct prof_queue *queue, struct prof_error *err)
{
	if (!store->is_open && (store->fd = prof_spill_open(err)) < 0)
		return -1;
	store->is_open = true;
	if (!PROF_GROW(queue->extents, queue->extent_capacity, queue->extent_count + 1))
		return prof_fail_memory(err);
	size_t len = queue->tail.len;
	if (prof_spill_write(store->fd, store->size, prof_buf_text(&queue->tail), err))
		return -1;
	queue->extents[queue->extent_count++] = (struct prof_queue_extent){ store->size, len };
	store->size += len;
	if (store->held > STORE_BUDGET / 2)
		prof_buf_free(&queue->tail);
	store->held -= len;
	queue->tail.len = 0;
	return 0;
}

int prof_queue_add(struct prof_queue_store *store, struct prof_queue *queue,
		   const struct prof_record *rec, struct prof_error *err)
{
	size_t size = pack(&queue->tail, rec);
	if (!size)
		return prof_fail_memory(err);
	queue->added++;
	store->held += size;
	size_t enough = store->held > STORE_BUDGET ? LEAST_EXTENT : FULL_EXTENT;
	return queue->tail.len < enough ? 0 : spill(store, queue, err);
}

int prof_queue_end_input(struct prof_queue_store *store, struct prof_queue *queue,
			 struct prof_error *err)
{
	return prof_queue_add(store, queue, &(struct prof_record){ .kind = END_OF_INPUT }, err);
}

static int load(const struct prof_queue_store *store, struct prof_queue_extent extent,
		struct prof_buf *buf, struct prof_error *err)
{
	buf->len = 0;
	if (!prof_buf_reserve(buf, extent.len))
		return prof_fail_memory(err);
	buf->len = extent.len;
	return prof_spill_read(store->fd, extent.offset, buf->data, extent.len, err);
}

static int refill_head(struct prof_queue_store *store, struct prof_queue *queue,
		       struct prof_error *err)
{
	queue->at = 0;
	if (queue->next_extent < queue->extent_count)
		return load(store, queue->extents[queue->next_extent++], &queue->head, err);
	struct prof_buf used = queue->head;
	used.len = 0;
	store->held -= queue->tail.len;
	queue->head = queue->tail;
	queue->tail = used;
	return 0;
}

int prof_queue_take(struct prof_queue_store *store, struct prof_queue *queue,
		    struct prof_record *rec, struct prof_error *err)
{
	if (queue->at == queue->head.len && refill_head(store, queue, err))
		return -1;
	queue->at += unpack(queue->head.data + queue->at, rec);
	queue->taken++;
	return 0;
}

static int deliver(const struct prof_record *rec, struct prof_sink *sink, struct prof_error *err)
{
	return rec->kind == END_OF_INPUT ? prof_sink_end_input(sink, err)
					 : prof_sink_put(sink, rec, err);
}

int prof_queue_drain(struct prof_queue_store *store, struct prof_queue *queue,
		     struct prof_sink *sink, struct prof_error *err)
{
	struct prof_record rec;
	while (!prof_queue_is_empty(queue))
		if (prof_queue_take(store, queue, &rec, err) || deliver(&rec, sink, err))
			return -1;
	prof_queue_free(queue);
	return 0;
}

static int deliver_all(const struct prof_buf *buf, struct prof_sink *sink, struct prof_error *err)
{
	struct prof_record rec;
	for (size_t at = 0; at < buf->len;) {
		at += unpack(buf->data + at, &rec);
		if (deliver(&rec, sink, err))
			return -1;
	}
	return 0;
}

int prof_queue_replay(struct prof_queue_store *store, const struct prof_queue *queue,
		      struct prof_sink *sink, struct prof_error *err)
{
	struct prof_buf loaded = { 0 };
	bool failed = false;
	for (size_t i = 0; i < queue->extent_count && !failed; i++)
		failed = load(store, queue->extents[i], &loaded, err) ||
			 deliver_all(&loaded, sink, err);
	prof_buf_free(&loaded);
	return failed ? -1 : deliver_all(&queue->tail, sink, err);
}

void prof_queue_free(struct prof_queue *queue)
{
	prof_buf_free(&queue->head);
	prof_buf_free(&queue->tail);
	free(queue->extents);
	*queue = (struct prof_queue){ 0 };
}

void prof_queue_store_free(struct prof_queue_store *store)
{
	if (store->is_open)
		close(store->fd);
	*store = (struct prof_queue_store){ 0 };
}

struct adder {
	struct prof_sink sink;
	struct prof_queue_store *store;
	struct prof_queue *queue;
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct adder *self = (struct adder *)sink;
	return prof_queue_add(self->store, self->queue, rec, err);
}

struct prof_sink *prof_queue_sink(struct prof_queue_store *store, struct prof_queue *queue)
{
	const struct prof_sink methods = { .put = put };
	struct adder *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->store = store;
	self->queue = queue;
	return &self->sink;
}
