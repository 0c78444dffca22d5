/* Queues of records that wait for their turn. Past a budget they wait in one file in TMPDIR, so
 * any number of queues can hold any number of records. Zeroed is empty, for both types. */
#ifndef PROF_RECORD_QUEUE_H
#define PROF_RECORD_QUEUE_H
#include "record/packing.h"
#include "record/sink.h"

/* What a set of queues shares. */
struct prof_queue_store {
	bool is_open;
	int fd;
	uint64_t size; /* of the file */
	size_t held;   /* bytes that could still be moved there */
};

struct prof_queue {
	uint64_t added, taken; /* counts of records */

	/* From oldest to newest: head from `at` on, the extents from next_extent on, tail. */
	struct prof_buf head, tail;
	size_t at;
	struct prof_packing packing, unpacking;
	struct prof_queue_extent {
		uint64_t offset;
		size_t len;
	} * extents;
	size_t next_extent, extent_count, extent_capacity;
};

int prof_queue_add(struct prof_queue_store *store, struct prof_queue *queue,
		   const struct prof_record *rec, struct prof_error *err);
/* Adds the end of an input, which drain and replay then repeat. */
int prof_queue_end_input(struct prof_queue_store *store, struct prof_queue *queue,
			 struct prof_error *err);
/* Removes the oldest record of a queue that has one. It is valid until the next is taken. */
int prof_queue_take(struct prof_queue_store *store, struct prof_queue *queue,
		    struct prof_record *rec, struct prof_error *err);
/* Takes every record and gives it to the sink. */
int prof_queue_drain(struct prof_queue_store *store, struct prof_queue *queue,
		     struct prof_sink *sink, struct prof_error *err);
/* Gives every record to the sink and keeps it too. For a queue that nothing was taken from. */
int prof_queue_replay(struct prof_queue_store *store, const struct prof_queue *queue,
		      struct prof_sink *sink, struct prof_error *err);
/* A sink that adds to the queue, and ignores the ends of inputs. */
struct prof_sink *prof_queue_sink(struct prof_queue_store *store, struct prof_queue *queue);
void prof_queue_free(struct prof_queue *queue);
void prof_queue_store_free(struct prof_queue_store *store);

static inline bool prof_queue_is_empty(const struct prof_queue *queue)
{
	return queue->taken == queue->added;
}
#endif
