/* One line of the stream, in memory. A decoder must build only what the stream can say: a record
 * has to equal what the stream reader makes of its line. */
#ifndef PROF_RECORD_RECORD_H
#define PROF_RECORD_RECORD_H
#include "record/metric.h"
#include "record/thread.h"

/* Frames in a stack, and spans open on a thread. */
#define PROF_MAX_DEPTH 1000000
/* What reports call the cost of samples that have no frame. */
#define PROF_NO_STACK "(no stack)"
/* The frame that stands for those that the recorder left out. */
#define PROF_TRUNCATED "(truncated)"

enum prof_kind {
	PROF_SAMPLE,
	PROF_ARC,
	PROF_ENTER,
	PROF_LEAVE,
	PROF_MARK,
	PROF_META,
	PROF_ERROR, /* never reaches a sink: reading one fails */
	PROF_KIND_COUNT,
};

/* Padded with NUL, so that each can be read as one word. */
extern const char prof_kind_names[PROF_KIND_COUNT][8];

struct prof_record {
	enum prof_kind kind;
	bool has_time;	   /* always, for enter and leave */
	bool has_duration; /* a leave's column 4 */
	bool graph;	   /* a sample that is self cost in a call graph: graph:=true */
	bool no_default;   /* column 4 is empty: every value is a further metric */

	/* Root first. An arc has two frames, its call site and its callee; enter and leave have
	 * one; the name of a mark or meta is its one frame. No frame has an empty name. */
	uint32_t depth;
	uint32_t value_count;
	const struct prof_frame *const *stack;
	/* The first is column 4 and the rest are further metrics. On enter and leave all of them
	 * are readings of running counters. */
	const struct prof_value *values;

	struct prof_num time;
	struct prof_num duration;
	const struct prof_thread *thread; /* or NULL */
	/* The attr @input, or NULL. Pass it on; to know the input, ask record/inputs.h. */
	const struct prof_name *input;
	/* See record/attrs.h. Without further metrics, graph:=true, @input and an arc's calls:=N.
	 */
	struct prof_text attrs;
	int64_t calls; /* of an arc; -1 if unknown */

	/* With PROF_ALLOW_SPELLED_STACKS: a sample's columns, unread and padded. Each that is
	 * not empty stands in for the frames' names, or their sites. */
	struct prof_text spelled_stack, spelled_sites;

	const struct prof_call *call;  /* only on samples that analysis/cost.h made from a span */
	const struct prof_name *group; /* only behind analysis/grouper.h */
	uint32_t line;		       /* in a block of text, for errors; else 0 */
};

static inline bool prof_is_span(const struct prof_record *rec)
{
	return rec->kind == PROF_ENTER || rec->kind == PROF_LEAVE;
}
#endif
