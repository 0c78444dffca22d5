/* The scheduler's events of one absence stay or go together, as the rules judge the stack at which
 * the thread left. The map starts zeroed, and remembers that for each thread. */
#ifndef PROF_FILTER_SELECT_SWITCHES_H
#define PROF_FILTER_SELECT_SWITCHES_H
#include "base/map.h"
#include "trace/sched.h"

/* Notes what became of a sample, if it was taken at a switch. */
void prof_switches_follow_sample(struct prof_map *fates, const struct prof_record *sample,
				 bool is_kept);
/* Whether a mark stays, given whether the spans that are open around it do. */
bool prof_switches_keep_mark(struct prof_map *fates, const struct prof_record *mark,
			     const struct prof_sched *event, bool spans_are_kept);
#endif
