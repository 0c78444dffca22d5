/* Turns spans that are known by start and end, and come in any order, into enter and leave records
 * that nest. Any number of them fit: see analysis/spool.h, and analysis/lanes.h for the nesting. */
#ifndef PROF_ANALYSIS_INTERVALS_H
#define PROF_ANALYSIS_INTERVALS_H
#include "record/sink.h"

struct prof_intervals;

/* NULL if memory ran out. */
struct prof_intervals *prof_intervals_new(void);
/* Accepts NULL. */
void prof_intervals_free(struct prof_intervals *intervals);

/* start <= end. The attrs are copied. */
int prof_intervals_add(struct prof_intervals *intervals, const struct prof_thread *thread,
		       struct prof_num start, struct prof_num end, const struct prof_frame *frame,
		       struct prof_text attrs, struct prof_error *err);
/* Puts the records, thread after thread; call it once. `rounding` is the source's resolution in
 * nanoseconds: an overlap no longer than that is clipped, where a longer one takes an extra lane.
 */
int prof_intervals_replay(struct prof_intervals *intervals, int64_t rounding,
			  struct prof_sink *sink, struct prof_error *err);
#endif
