/* Calls, and the records between them, that wait for their turn. Unlike in a prof_queue, a call
 * takes only the frames that its thread's last one did not have. Zeroed is empty. */
#ifndef PROF_FILTER_LINK_CALL_TAPE_H
#define PROF_FILTER_LINK_CALL_TAPE_H
#include "analysis/cost.h"
#include "base/tape.h"
#include "record/packing.h"

/* What the writer and the reader each know of the entries before. */
struct prof_call_context {
	struct prof_taped_track {
		const struct prof_thread *thread;
		const struct prof_name *input;
		int64_t time;
		uint32_t depth;
		const struct prof_frame **stack; /* the reader's only */
		size_t capacity;
	} * tracks;
	size_t capacity;
	struct prof_packing packing;
};

struct prof_call_tape {
	uint32_t track; /* the index of that of the call that is being passed on */

	uint64_t count;
	struct prof_store store;
	struct prof_tape tape;
	struct prof_call_context written, read;
	const struct prof_metric *time;
};

/* Takes all that comes from behind prof_cost_of_all. */
int prof_call_tape_add(struct prof_call_tape *tape, const struct prof_record *rec,
		       struct prof_error *err);
int prof_call_tape_end_input(struct prof_call_tape *tape, struct prof_error *err);
/* Gives the oldest record, or the end of an input, to the sink: 1, or 0 if none is left. Of a
 * prof_call there are only the totals. */
int prof_call_tape_pass_one(struct prof_call_tape *tape, struct prof_sink *sink,
			    struct prof_error *err);
void prof_call_tape_free(struct prof_call_tape *tape);
#endif
