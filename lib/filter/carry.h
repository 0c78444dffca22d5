/* Keeps a thread's time off the processors whole where records are about to be dropped, by adding
 * the scheduler's events that stand in for those. */
#ifndef PROF_FILTER_CARRY_H
#define PROF_FILTER_CARRY_H
#include "filter/clip.h"

/* Feeds a clip, which is its `next`. A thread that is away across a window's start leaves again
 * there, and one that is away across its end becomes unknown there. */
struct prof_sink *prof_carrying_clip_new(struct prof_windows windows, struct prof_sink *next);
/* Only marks the input's last time on each thread that is still away then. */
struct prof_sink *prof_carry_to_end_new(struct prof_sink *next);
#endif
