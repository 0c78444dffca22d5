/* From the index of a stack to its frames, with names for those that are only addresses. */
#ifndef PROF_FORMAT_FIREFOX_STACKS_H
#define PROF_FORMAT_FIREFOX_STACKS_H
#include "format/firefox/sidecar.h"
#include "symbol/chain.h"

/* Set the sink and the symbolizer's options, read the sidecar, and zero the rest. */
struct prof_fx_stacks {
	struct prof_sink *sink;
	struct prof_symbolizer symbolizer;
	struct prof_fx_sidecar sidecar;

	const struct prof_fx_process *process;
	const struct prof_fx_thread *thread;
	const struct prof_fx_table *tables[FX_SAMPLES];
	/* For each row of the table of frames, as a leaf and as a caller: its `frames`, leaf first.
	 */
	struct prof_fx_known {
		uint32_t first, count;
	} (*known)[2];
	const struct prof_frame **frames;
	size_t frame_count, frame_capacity;
	struct prof_chain chain;
};

/* Makes this thread the one that is asked about. */
int prof_fx_stacks_turn_to(struct prof_fx_stacks *stacks, struct prof_fx_process *process,
			   struct prof_fx_thread *thread, struct prof_store *store,
			   struct prof_error *err);
/* The frames are valid until the next call. */
int prof_fx_stack(struct prof_fx_stacks *stacks, int64_t index, struct prof_record *rec,
		  struct prof_error *err);
void prof_fx_stacks_free(struct prof_fx_stacks *stacks);
#endif
