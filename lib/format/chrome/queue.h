/* The emitter's output. An X event can be written only when its span ends, but viewers take the
 * first of two equal spans for the outer one. So a span reserves its place when it starts, and
 * what follows is held back, up to a limit. Each event's text starts with a comma. */
#ifndef PROF_FORMAT_CHROME_QUEUE_H
#define PROF_FORMAT_CHROME_QUEUE_H
#include "base/output.h"

struct prof_chrome_queue {
	struct prof_output *out;
	uint64_t array_offset; /* in the output */
	bool is_begun;

	struct prof_buf held, fillings;
	struct prof_chrome_place {
		size_t offset;	   /* in `held` */
		size_t start, len; /* in `fillings` */
	} * places;
	size_t place_count, place_capacity, empty_count;
	uint64_t first_number;
};

/* The array of events starts at the output's present end. */
void prof_chrome_queue_init(struct prof_chrome_queue *queue, struct prof_output *out);
void prof_chrome_queue_free(struct prof_chrome_queue *queue);

/* Where to append the next event. */
static inline struct prof_buf *prof_chrome_queue_end(struct prof_chrome_queue *queue)
{
	return queue->place_count ? &queue->held : &queue->out->buf;
}

/* Reserves a place at the end, and returns its number. */
uint64_t prof_chrome_queue_reserve(struct prof_chrome_queue *queue);
/* False once the place was given up, since too much had to wait for it. */
static inline bool prof_chrome_queue_has(const struct prof_chrome_queue *queue, uint64_t number)
{
	return number - queue->first_number < queue->place_count;
}
/* Puts in that place what was appended to `fillings` from `start` on. */
void prof_chrome_queue_fill(struct prof_chrome_queue *queue, uint64_t number, size_t start);

/* Writes what is ready; call it between records. Only with may_give_up does it give up places. */
int prof_chrome_queue_drain(struct prof_chrome_queue *queue, bool may_give_up,
			    struct prof_error *err);
/* Ends the array, once every place is filled and drained. */
void prof_chrome_queue_close(struct prof_chrome_queue *queue);
#endif
