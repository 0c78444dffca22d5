#include "record/queue.h"

#include <unistd.h>

#include "base/temporary.h"

#define STORE_BUDGET ((size_t)32 << 20)
#define FULL_EXTENT ((size_t)512 << 10)
#define LEAST_EXTENT ((size_t)2 << 10) /* written only when the store is over its budget */
#define END_OF_INPUT PROF_ERROR	       /* the one kind that no sink is given */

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

PROF_OUT_OF_LINE static int add_interned(struct prof_queue_store *store, struct prof_queue *queue,
					 const struct prof_record *rec, struct prof_error *err)
{
	const struct prof_frame *frames[] = { prof_frame(rec->stack[0]),
					      prof_frame(rec->stack[rec->depth - 1]) };
	struct prof_record kept = *rec;
	kept.stack = frames;
	return prof_memory_check(err) < 0 ? -1 : prof_queue_add(store, queue, &kept, err);
}

int prof_queue_add(struct prof_queue_store *store, struct prof_queue *queue,
		   const struct prof_record *rec, struct prof_error *err)
{
	if (rec->depth && rec->depth <= 2 && !(rec->stack[0]->id && rec->stack[rec->depth - 1]->id))
		return add_interned(store, queue, rec, err); /* they were lent */
	size_t before = queue->tail.len;
	if (!prof_record_pack(&queue->packing, rec, &queue->tail))
		return prof_fail_memory(err);
	queue->added++;
	store->held += queue->tail.len - before;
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
	queue->at = prof_record_unpack(&queue->unpacking, &queue->head, queue->at, rec);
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

static int deliver_all(struct prof_packing *unpacking, const struct prof_buf *buf,
		       struct prof_sink *sink, struct prof_error *err)
{
	struct prof_record rec;
	for (size_t at = 0; at < buf->len;) {
		at = prof_record_unpack(unpacking, buf, at, &rec);
		if (deliver(&rec, sink, err))
			return -1;
	}
	return 0;
}

int prof_queue_replay(struct prof_queue_store *store, const struct prof_queue *queue,
		      struct prof_sink *sink, struct prof_error *err)
{
	struct prof_buf loaded = { 0 };
	struct prof_packing unpacking = { 0 };
	bool failed = false;
	for (size_t i = 0; i < queue->extent_count && !failed; i++)
		failed = load(store, queue->extents[i], &loaded, err) ||
			 deliver_all(&unpacking, &loaded, sink, err);
	prof_buf_free(&loaded);
	return failed ? -1 : deliver_all(&unpacking, &queue->tail, sink, err);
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
