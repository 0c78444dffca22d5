/* Cuts an input into blocks of whole records, for threads to share. Zero it and set the first four.
 */
#ifndef PROF_BASE_CUTTER_H
#define PROF_BASE_CUTTER_H
#include "base/input.h"

struct prof_cutter {
	struct prof_input *in;
	size_t size; /* of a block, unless one record is longer */
	/* The length of the part that holds whole records: 0 if none. */
	size_t (*whole_records)(const void *context, struct prof_text text);
	const void *context;

	struct prof_buf carried; /* the start of the next block; free it at the end */
	bool ended, was_idle;
};

enum prof_cut {
	PROF_CUT_WHOLE, /* the last block holds all the rest, and after it they are empty */
	PROF_CUT_IDLE,	/* a pipe fell silent, so the block may be empty */
	PROF_CUT_TOO_LONG,
};

/* Replaces `block` with the next one, which has padding behind it. Returns how it ends, or -1. */
int prof_cutter_take(struct prof_cutter *cutter, struct prof_buf *block, struct prof_error *err);
#endif
