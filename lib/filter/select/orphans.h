/* The cost of a span that is taken out goes to its parent. Without a parent it is collected here,
 * and leaves as one sample with no stack, so that the total stays. One per thread; zeroed is empty.
 */
#ifndef PROF_FILTER_SELECT_ORPHANS_H
#define PROF_FILTER_SELECT_ORPHANS_H
#include "filter/edges.h"

struct prof_orphans {
	bool has_time;
	struct prof_num when;	  /* not before any record that is put ahead of it */
	struct prof_amounts cost; /* time, then the counters */
	const struct prof_metric *time;
	const struct prof_name *input;
};

/* Adds the time between two enters or leaves, and the growth of the counters that both have. */
int prof_orphans_add(struct prof_orphans *orphans, const struct prof_record *from,
		     const struct prof_record *to, struct prof_error *err);
/* Notes a mark or sample that is passed on, to keep the thread in time order. */
void prof_orphans_follow(struct prof_orphans *orphans, const struct prof_record *rec);
/* Puts what was collected, if anything. Call it before a span opens, and at an input's end. */
int prof_orphans_flush(struct prof_orphans *orphans, const struct prof_thread *thread,
		       struct prof_sink *sink, struct prof_error *err);
void prof_orphans_free(struct prof_orphans *orphans);
#endif
