/* A speedscope file between reading and replay. Frames may follow the profiles that use them, and a
 * profile's unit its numbers, so samples and events wait on tapes, with numbers still as digits. */
#ifndef PROF_FORMAT_SPEEDSCOPE_DOCUMENT_H
#define PROF_FORMAT_SPEEDSCOPE_DOCUMENT_H
#include "base/tape.h"
#include "record/sink.h"

struct prof_speedscope_digits {
	uint8_t len; /* on a tape, only so many of the bytes follow it */
	char bytes[UINT8_MAX];
};

struct prof_speedscope_event {
	uint64_t offset; /* in the input */
	uint32_t frame;
	uint32_t is_close;
};

struct prof_speedscope_profile {
	uint64_t offset;
	const struct prof_name *name, *unit;
	struct prof_text start, end; /* digits, or empty */
	uint64_t stack_count, weight_count, event_count;
};

struct prof_speedscope_document {
	const struct prof_frame **frames;
	struct prof_speedscope_profile *profiles;
	size_t frame_count, profile_count, frame_capacity, profile_capacity;
	struct prof_arena digits;

	struct prof_store store;
	struct prof_tape stacks;  /* uint32_t: a depth, then so many frames, all of which exist */
	struct prof_tape weights; /* digits */
	struct prof_tape events;  /* an event, then the digits of its time */
};

/* It uses up the tapes. `file` is for warnings. */
int prof_speedscope_replay(struct prof_speedscope_document *document, const char *file,
			   struct prof_sink *sink, struct prof_error *err);
#endif
