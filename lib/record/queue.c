#include "record/queue.h"

#define END_OF_INPUT PROF_ERROR /* the one kind that no sink is given */

PROF_OUT_OF_LINE static int add_interned(struct prof_store *store, struct prof_queue *queue,
					 const struct prof_record *rec, struct prof_error *err)
{
	const struct prof_frame *frames[] = { prof_frame(rec->stack[0]),
					      prof_frame(rec->stack[rec->depth - 1]) };
	struct prof_record kept = *rec;
	kept.stack = frames;
	return prof_memory_check(err) < 0 ? -1 : prof_queue_add(store, queue, &kept, err);
}

int prof_queue_add(struct prof_store *store, struct prof_queue *queue,
		   const struct prof_record *rec, struct prof_error *err)
{
	if (rec->depth && rec->depth <= 2 && !(rec->stack[0]->id && rec->stack[rec->depth - 1]->id))
		return add_interned(store, queue, rec, err); /* they were lent */
	size_t before = queue->tape.tail.len;
	if (!prof_record_pack(&queue->packing, rec, &queue->tape.tail))
		return prof_fail_memory(err);
	queue->added++;
	return prof_tape_wrote(store, &queue->tape, queue->tape.tail.len - before, err);
}

int prof_queue_end_input(struct prof_store *store, struct prof_queue *queue, struct prof_error *err)
{
	return prof_queue_add(store, queue, &(struct prof_record){ .kind = END_OF_INPUT }, err);
}

int prof_queue_take(struct prof_store *store, struct prof_queue *queue, struct prof_record *rec,
		    struct prof_error *err)
{
	if (queue->tape.at == queue->tape.head.len && prof_tape_advance(store, &queue->tape, err))
		return -1;
	queue->tape.at =
		prof_record_unpack(&queue->unpacking, &queue->tape.head, queue->tape.at, rec);
	queue->taken++;
	return 0;
}

int prof_queue_pass_one(struct prof_store *store, struct prof_queue *queue, struct prof_sink *sink,
			struct prof_error *err)
{
	struct prof_record rec;
	if (prof_queue_take(store, queue, &rec, err))
		return -1;
	return rec.kind == END_OF_INPUT ? prof_sink_end_input(sink, err)
					: prof_sink_put(sink, &rec, err);
}

static int deliver_all(struct prof_store *store, struct prof_queue *queue, struct prof_sink *sink,
		       struct prof_error *err)
{
	while (!prof_queue_is_empty(queue))
		if (prof_queue_pass_one(store, queue, sink, err))
			return -1;
	return 0;
}

int prof_queue_drain(struct prof_store *store, struct prof_queue *queue, struct prof_sink *sink,
		     struct prof_error *err)
{
	int result = deliver_all(store, queue, sink, err);
	prof_queue_free(queue);
	return result;
}

int prof_queue_replay(struct prof_store *store, const struct prof_queue *queue,
		      struct prof_sink *sink, struct prof_error *err)
{
	struct prof_queue copy = *queue; /* it borrows the extents */
	copy.tape.tail = (struct prof_buf){ 0 };
	prof_buf_put_text(&copy.tape.tail, prof_buf_text(&queue->tape.tail));
	store->held += copy.tape.tail.len;
	int result = prof_memory_check(err) < 0 ? -1 : deliver_all(store, &copy, sink, err);
	copy.tape.extents = NULL;
	prof_queue_free(&copy);
	return result;
}

void prof_queue_free(struct prof_queue *queue)
{
	prof_tape_free(&queue->tape);
	*queue = (struct prof_queue){ 0 };
}
