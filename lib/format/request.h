/* What is asked of a decoder. Zeroed is every default. */
#ifndef PROF_FORMAT_REQUEST_H
#define PROF_FORMAT_REQUEST_H
#include "analysis/time-range.h"
#include "base/option.h"
#include "record/thread.h"

#define PROF_MAX_OPS_FILES 8

struct prof_shard {
	uint64_t number, count; /* a count of 0 takes everything */
};

struct prof_request {
	const struct prof_format *format; /* NULL leaves it to the content */

	/* The sink drops what lies before `start` or from `end` on, as filter/clip.h does. So a
	 * decoder may leave out the frames of those samples and the spans within a late one, and an
	 * index may give digests. */
	struct prof_moment start, end;
	/* If set, the sink drops the records of the threads for which this gives 0. It is asked
	 * before any record is put. */
	int (*wants_thread)(void *context, const struct prof_thread *thread,
			    struct prof_error *err);
	void *context;
	/* If set, the sink paints cells of so many nanoseconds, and takes the index's overview
	 * wherever that is as fine. */
	double cell_width;

	/* The input options of prof(7). Each format lists those that it follows. */
	bool lines, file_order, async, spans, stream_all, devices;
	struct prof_shard shard;
	const char *event;
	const char *ops[PROF_MAX_OPS_FILES];
	int lnt_values, folded_counts; /* the place of the choice, where 0 is auto */
};

/* With the zeroed row at the end. */
struct prof_request_options {
	struct prof_option rows[16];
};

/* The options that fill in the request. */
struct prof_request_options prof_request_options(struct prof_request *request);

static inline bool prof_request_covers(const struct prof_request *request, struct prof_num time)
{
	const struct prof_moment *start = &request->start, *end = &request->end;
	return (!start->given || start->relative || !prof_num_less(time, start->time)) &&
	       (!end->given || end->relative || prof_num_less(time, end->time));
}

/* Counting from 0. */
static inline bool prof_shard_takes(struct prof_shard shard, uint64_t index)
{
	return !shard.count || (index + 1) % shard.count == shard.number % shard.count;
}
#endif
