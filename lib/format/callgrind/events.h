/* Callgrind's costs are integers from 0 up, in at most 200 columns. */
#ifndef PROF_FORMAT_CALLGRIND_EVENTS_H
#define PROF_FORMAT_CALLGRIND_EVENTS_H
#include "format/callgrind/profile.h"

/* Sets the profile's parts. thread_tally also gets the first metric; it may be NULL. */
int prof_callgrind_spread(struct prof_callgrind_profile *profile, const struct prof_value *values,
			  uint32_t count, struct prof_callgrind_tally *thread_tally,
			  struct prof_error *err);
/* How many threads can have a tally, once every metric has been spread. */
size_t prof_callgrind_room_for_threads(const struct prof_callgrind_profile *profile);
/* It is named after the thread or, if that has no number, `otherwise`. NULL if memory ran out. */
struct prof_callgrind_tally *prof_callgrind_add_thread(struct prof_callgrind_profile *profile,
						       const struct prof_thread *thread,
						       const char *otherwise);
/* Replaces the slots of every line by columns. */
int prof_callgrind_make_columns(struct prof_callgrind_profile *profile, struct prof_error *err);
#endif
