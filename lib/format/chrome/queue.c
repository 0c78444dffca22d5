#include "format/chrome/queue.h"

#define MOST_HELD ((size_t)256 << 10)

void prof_chrome_queue_init(struct prof_chrome_queue *queue, struct prof_output *out)
{
	*queue = (struct prof_chrome_queue){ .out = out,
					     .array_offset = out->flushed + out->buf.len };
}

void prof_chrome_queue_free(struct prof_chrome_queue *queue)
{
	prof_buf_free(&queue->held);
	prof_buf_free(&queue->fillings);
	free(queue->places);
}

uint64_t prof_chrome_queue_reserve(struct prof_chrome_queue *queue)
{
	uint64_t number = queue->first_number + queue->place_count;
	if (PROF_GROW(queue->places, queue->place_capacity, queue->place_count + 1)) {
		queue->places[queue->place_count++] =
			(struct prof_chrome_place){ queue->held.len, 0, 0 };
		queue->empty_count++;
	}
	return number;
}

void prof_chrome_queue_fill(struct prof_chrome_queue *queue, uint64_t number, size_t start)
{
	if (!prof_chrome_queue_has(queue, number))
		return;
	struct prof_chrome_place *place = &queue->places[number - queue->first_number];
	place->start = start;
	place->len = queue->fillings.len - start;
	queue->empty_count--;
}

static void release(struct prof_chrome_queue *queue)
{
	struct prof_buf *to = &queue->out->buf;
	const char *held = prof_buf_text(&queue->held).data;
	const char *fillings = prof_buf_text(&queue->fillings).data;
	size_t done = 0;
	for (size_t i = 0; i < queue->place_count; i++) {
		const struct prof_chrome_place *place = &queue->places[i];
		prof_buf_put(to, held + done, place->offset - done);
		prof_buf_put(to, fillings + place->start, place->len);
		done = place->offset;
	}
	prof_buf_put(to, held + done, queue->held.len - done);
	queue->first_number += queue->place_count;
	queue->held.len = queue->fillings.len = queue->place_count = queue->empty_count = 0;
}

int prof_chrome_queue_drain(struct prof_chrome_queue *queue, bool may_give_up,
			    struct prof_error *err)
{
	struct prof_output *out = queue->out;
	if (queue->place_count &&
	    (!queue->empty_count ||
	     (may_give_up && queue->held.len + queue->fillings.len > MOST_HELD)))
		release(queue);
	if (!queue->is_begun && out->flushed + out->buf.len > queue->array_offset) {
		out->buf.data[queue->array_offset - out->flushed] = '[';
		queue->is_begun = true;
	}
	return prof_output_drain(out, err);
}

void prof_chrome_queue_close(struct prof_chrome_queue *queue)
{
	prof_buf_puts(&queue->out->buf, queue->is_begun ? "\n]" : "[]");
}
