/* Records that wait for their turn, on a tape. Zeroed is empty. */
#ifndef PROF_RECORD_QUEUE_H
#define PROF_RECORD_QUEUE_H
#include "base/tape.h"
#include "record/packing.h"
#include "record/sink.h"

struct prof_queue {
	uint64_t added, taken; /* counts of records */
	struct prof_tape tape;
	struct prof_packing packing, unpacking;
};

int prof_queue_add(struct prof_store *store, struct prof_queue *queue,
		   const struct prof_record *rec, struct prof_error *err);
/* Adds the end of an input, which drain and replay then repeat. */
int prof_queue_end_input(struct prof_store *store, struct prof_queue *queue,
			 struct prof_error *err);
/* Removes the oldest record of a queue that has one. It is valid until the next is taken. */
int prof_queue_take(struct prof_store *store, struct prof_queue *queue, struct prof_record *rec,
		    struct prof_error *err);
/* Takes that record, or the end of an input, and gives it to the sink. */
int prof_queue_pass_one(struct prof_store *store, struct prof_queue *queue, struct prof_sink *sink,
			struct prof_error *err);
/* Takes every record and gives it to the sink. */
int prof_queue_drain(struct prof_store *store, struct prof_queue *queue, struct prof_sink *sink,
		     struct prof_error *err);
/* Gives every record to the sink and keeps it too. For a queue that nothing was taken from. */
int prof_queue_replay(struct prof_store *store, const struct prof_queue *queue,
		      struct prof_sink *sink, struct prof_error *err);
void prof_queue_free(struct prof_queue *queue);

static inline bool prof_queue_is_empty(const struct prof_queue *queue)
{
	return queue->taken == queue->added;
}
#endif
