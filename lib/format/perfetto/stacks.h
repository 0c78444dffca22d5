/* The call stacks of samples. They get their frames only when the input has ended, since a
 * symbolizer appends its names to a trace. */
#ifndef PROF_FORMAT_PERFETTO_STACKS_H
#define PROF_FORMAT_PERFETTO_STACKS_H
#include "base/set.h"
#include "format/perfetto/sequence.h"

/* Zeroed is empty. */
struct prof_perfetto_stacks {
	struct prof_set places, stacks, modules;
	struct prof_set symbolized;
	struct prof_text *symbols; /* the AddressSymbols of each of those */
	size_t symbol_capacity;

	struct prof_text *made; /* the frames of each place */
	const struct prof_frame **frames;
	size_t made_capacity, frame_capacity;
	struct prof_arena arena;
	struct prof_buf scratch, numbers;
};

/* The number of an interned stack. PROF_SET_NONE if it, or one of its frames, is not there. */
uint32_t prof_perfetto_stack(struct prof_perfetto_stacks *stacks,
			     const struct prof_perfetto_sequence *sequence, uint64_t iid);
/* False if the message is malformed. */
bool prof_perfetto_read_symbols(struct prof_perfetto_stacks *stacks, struct prof_text symbols);

/* These two are for the end. The second gives the sample its frames: none for PROF_SET_NONE. */
int prof_perfetto_put_mappings(struct prof_perfetto_stacks *stacks, struct prof_sink *sink,
			       struct prof_error *err);
int prof_perfetto_put_sample(struct prof_perfetto_stacks *stacks, uint32_t stack,
			     struct prof_record *sample, struct prof_sink *sink,
			     struct prof_error *err);
void prof_perfetto_stacks_free(struct prof_perfetto_stacks *stacks);
#endif
