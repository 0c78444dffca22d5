/* A trace's event before it is known where it nests: what a decoder gives to trace/timeline.h. */
#ifndef PROF_TRACE_INTERVAL_H
#define PROF_TRACE_INTERVAL_H
#include "base/sorter.h"
#include "record/record.h"

enum prof_interval_kind {
	PROF_INTERVAL_SPAN,
	PROF_INTERVAL_BEGIN, /* for this and what follows, end equals start */
	PROF_INTERVAL_END,
	PROF_INTERVAL_POINT, /* a mark, such as a flow's */
	PROF_INTERVAL_META,
	PROF_INTERVAL_ASIDE, /* becomes no record: its decoder reads it back in time order */
};

enum prof_interval_flag {
	PROF_INTERVAL_START_READING = 1 << 0,
	PROF_INTERVAL_END_READING = 1 << 1,
	PROF_INTERVAL_UNTIMED = 1 << 2,	     /* a point or meta, put before all that has a time */
	PROF_INTERVAL_NAMES_THREAD = 1 << 3, /* if untimed: its thread has this name from now on */
	PROF_INTERVAL_LEAF = 1 << 4,	     /* a span that holds no other */
	/* A span that clips those that cross it, by any amount. A group's begin and end with this
	 * flag make such a span, among the thread's own. */
	PROF_INTERVAL_FIRM = 1 << 5,
	PROF_INTERVAL_AS_ADDED = 1 << 6, /* a group's begin or end, paired regardless of its time */
	/* The mark of a flow, for one whose attrs do not yet say so: it goes to its span's lane. */
	PROF_INTERVAL_IN_SPAN = 1 << 9,
	/* Only the timeline sets these. */
	PROF_INTERVAL_UNCLOSED = 1 << 7, /* a span that gets no leave; its end is the latest time */
	PROF_INTERVAL_CHILD_FIRST = 1 << 8, /* spans with equal times came innermost first */
};

struct prof_times {
	struct prof_num start, end;
};

struct prof_interval {
	enum prof_interval_kind kind;
	unsigned flags;
	struct prof_times times;
	const struct prof_thread *thread; /* NULL only if untimed */
	const struct prof_frame *frame;	  /* NULL only for an end without a name or a group */
	struct prof_text attrs;
	/* 0, or a number for the operation that it is part of. A span nests only in its own group.
	 * A group's begins and ends are paired by name across threads, and take extra lanes. */
	uint64_t group;
	uint64_t end_attrs_len;	    /* this much at the end of attrs is for the leave alone */
	struct prof_times readings; /* of a running counter; each only with its flag */
};

static inline bool prof_is_edge(const struct prof_interval *interval)
{
	return interval->kind == PROF_INTERVAL_BEGIN || interval->kind == PROF_INTERVAL_END;
}

/* The order in which spans nest: by start, the longer first. */
static inline bool prof_times_before(const struct prof_times *a, const struct prof_times *b)
{
	if (a->start.whole != b->start.whole)
		return a->start.whole < b->start.whole;
	if (a->start.billionths != b->start.billionths)
		return a->start.billionths < b->start.billionths;
	return prof_num_less(b->end, a->end);
}

/* These add the interval to the owner's track, in the order of nesting or by a key that is not
 * NULL. Its thread is not kept if the owner is that thread's identity. */
void prof_interval_pack(struct prof_sort_batch *batch, const void *owner,
			const struct prof_interval *interval);
void prof_interval_pack_by(struct prof_sort_batch *batch, const void *owner,
			   const struct prof_sort_key *key, const struct prof_interval *interval);
int prof_interval_add(struct prof_sorter *sorter, const void *owner,
		      const struct prof_interval *interval, struct prof_error *err);

/* Calls `visit` on each interval of the owner's track, until it fails. */
typedef int prof_interval_visitor(void *context, const struct prof_interval *interval,
				  struct prof_error *err);
int prof_intervals_read(const struct prof_sorter *sorter, const void *owner,
			prof_interval_visitor *visit, void *context, struct prof_error *err);
#endif
