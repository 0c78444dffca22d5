/* What an event's references mean: its stack, thread, class and state. Each is worked out once. */
#ifndef PROF_FORMAT_JFR_CONSTANTS_H
#define PROF_FORMAT_JFR_CONSTANTS_H
#include "format/jfr/chunk.h"
#include "record/record.h"

/* For one chunk. Set the first three, and zero the rest. */
struct prof_jfr_constants {
	struct prof_jfr_chunk *chunk;
	unsigned wants;
	const struct prof_name *pid; /* or NULL */

	struct prof_map sites;
	struct prof_arena stacks;
	struct prof_buf scratch;
};

int prof_jfr_stack(struct prof_jfr_constants *constants, const struct prof_jfr_object *event,
		   struct prof_record *rec, struct prof_error *err);
/* These give NULL for what the event lacks. */
const struct prof_thread *prof_jfr_thread(struct prof_jfr_constants *constants,
					  const struct prof_jfr_object *event);
/* The name of a class, a thread's state or a kind of frame. */
const struct prof_name *prof_jfr_label(struct prof_jfr_constants *constants,
				       const struct prof_jfr_object *object,
				       enum prof_jfr_role role);
void prof_jfr_constants_free(struct prof_jfr_constants *constants);
#endif
