/* Where records go. Filters, reports and emitters are all sinks. A sink's error gives the cause,
 * and whoever fed it adds the place. After a failure a sink is good only for destroy.
 *
 * A constructor returns NULL if memory ran out or if it was given a NULL sink to feed, and then it
 * has destroyed that sink: a chain is built in one expression and checked once. */
#ifndef PROF_RECORD_SINK_H
#define PROF_RECORD_SINK_H
#include "record/record.h"

/* What a decoder may leave out when no sink wants it. It may also deliver it regardless. */
enum prof_want {
	PROF_WANT_SITES = 1,
	PROF_WANT_ATTRS = 2,	   /* of samples; a meta or an arc always has its own */
	PROF_WANT_EVENT_ATTRS = 4, /* of enter, leave and mark; and a leave's duration */
	PROF_WANT_ALL = 7,
	/* The sink will name unknown frames, so earlier warnings about them no longer hold. */
	PROF_WANT_UNRESOLVED = 8,
	/* Of the sites, only what tells namesakes apart: no lines or addresses. */
	PROF_WANT_HOMES = 16,
	/* This one binds: no verbatim records (format/dialect.h). Every filter asks it, unless it
	 * calls prof_filter_keep_verbatim. */
	PROF_WANT_NO_VERBATIM = 1024,
	/* Where several files are read, each record's `input`: see record/inputs.h. */
	PROF_WANT_INPUTS = 128,
	/* Of a stream's writer: no dittos. */
	PROF_WANT_FULL_SITES = 256,
};

/* The interned frame with as much of this one's site as is wanted. */
static inline const struct prof_frame *prof_frame_as_wanted(const struct prof_frame *frame,
							    unsigned wants)
{
	return wants & PROF_WANT_SITES	 ? prof_frame(frame)
	       : wants & PROF_WANT_HOMES ? prof_frame_of_function(frame)
					 : &frame->name->bare;
}

/* Short cuts, which a decoder may take where every sink of the chain allows them. A sink that says
 * nothing allows none, and is only slower. prof-internals(7) tells what each is worth. */
enum prof_allow {
	/* In an arc or a one-frame sample, frames that are not interned: filled in, with interned
	 * names, and an id of 0. For decoders that meet each site only once. */
	PROF_ALLOW_LENT_FRAMES = 1,
	/* Samples whose frames are unread: see record/record.h. Their text lasts until the fork is
	 * finished. */
	PROF_ALLOW_SPELLED_STACKS = 2,
	/* Samples without their callers, from an input in which no frame has a line. */
	PROF_ALLOW_ONLY_LEAVES = 4,
	/* The sink sums, and its `fork` takes all the spans, samples and marks of some threads, in
	 * place of a stretch of the input. That is finished once; NULL if it cannot be made now. */
	PROF_ALLOW_THREADS_APART = 8,
	/* The sink counts one metric. Samples that lack it may come without frames, from an input
	 * in which no frame has a home: see prof_cost_counts. */
	PROF_ALLOW_BARE_OTHERS = 16,
	/* For a filter that neither looks at frames nor keeps them. */
	PROF_ALLOW_ANY_FRAMES =
		PROF_ALLOW_LENT_FRAMES | PROF_ALLOW_SPELLED_STACKS | PROF_ALLOW_ONLY_LEAVES,
};

struct prof_sink {
	unsigned wants, allows;
	struct prof_sink *next; /* the sink that this one feeds, or NULL */

	/* rec is lent for the call; its frames, thread and metrics live as long as the run. */
	int (*put)(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err);

	/* The rest may be NULL, and none of them calls its like on `next`: see the functions below.
	 */
	int (*end_input)(struct prof_sink *self, struct prof_error *err);
	/* Called only when every input was read, so a failed run never writes a report. */
	int (*finish)(struct prof_sink *self, struct prof_error *err);
	/* Frees what the sink holds, but not the sink. */
	void (*release)(struct prof_sink *self);

	/* Optional, for speed: a copy that works on another thread. See prof_sink_fork. */
	struct prof_sink *(*fork)(struct prof_sink *self);
};

/* A zeroed struct of `size` bytes that starts with a copy of *methods, feeding `next`, whose wants
 * it adds to its own, and which limits what it allows. prof_sink_new is for the end of a chain. */
void *prof_filter_new(size_t size, const struct prof_sink *methods, struct prof_sink *next);
void *prof_sink_new(size_t size, const struct prof_sink *methods);
/* For a filter that neither drops nor changes any sample. */
void prof_filter_keep_verbatim(struct prof_sink *filter);

static inline int prof_sink_put(struct prof_sink *sink, const struct prof_record *rec,
				struct prof_error *err)
{
	return sink->put(sink, rec, err);
}

/* Each of these goes down the whole chain. Destroy accepts NULL. */
int prof_sink_end_input(struct prof_sink *sink, struct prof_error *err);
int prof_sink_finish(struct prof_sink *sink, struct prof_error *err);
void prof_sink_destroy(struct prof_sink *sink);

/* A stand-in for the sink that another thread can feed. What it was given reaches the sink when it
 * is finished, and then it is empty and can be used again. Any sink can be forked: one without a
 * fork of its own gets the records replayed. */
struct prof_sink *prof_sink_fork(struct prof_sink *sink);
#endif
