/* What is asked of a decoder. Zeroed is every default. */
#ifndef PROF_FORMAT_REQUEST_H
#define PROF_FORMAT_REQUEST_H
#include "base/number.h"
#include "base/option.h"

#define PROF_MAX_OPS_FILES 8

struct prof_shard {
	uint64_t number, count; /* a count of 0 takes everything */
};

struct prof_request {
	const struct prof_format *format; /* NULL leaves it to the content */

	/* The sink looks only at the times of the samples before `start`, or from `end` on, so a
	 * decoder may leave out their frames. */
	bool has_start, has_end;
	struct prof_num start, end;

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
	return (!request->has_start || !prof_num_less(time, request->start)) &&
	       (!request->has_end || prof_num_less(time, request->end));
}

/* Counting from 0. */
static inline bool prof_shard_takes(struct prof_shard shard, uint64_t index)
{
	return !shard.count || (index + 1) % shard.count == shard.number % shard.count;
}
#endif
