/* Pairs enter with leave on each thread, and makes the repairs that prof-stream(5) describes. */
#ifndef PROF_ANALYSIS_SPANS_H
#define PROF_ANALYSIS_SPANS_H
#include "record/sink.h"

/* The name of a leave whose span began before the recording did. Dropping it is no repair. */
#define PROF_UNMATCHED_END "(unmatched end)"
/* The name of a mark from which a thread's events are missing. It is no sign of life, and so does
 * not move the thread's last time. */
#define PROF_UNKNOWN_MARK "SwitchUnknown"

struct prof_span {
	struct prof_num start;
	struct prof_num note; /* the handler's own; zero at first */
	bool outermost;	      /* no open span above it has its name */

	uint32_t below_in_bucket;
	uint32_t value_count;
	size_t first_value, attrs_start, attrs_len;
};

/* The open spans of one thread, outermost first. */
struct prof_track {
	const struct prof_thread *thread; /* as last named; NULL for records without one */
	const struct prof_name *input;	  /* that its records carry, or NULL */
	uint32_t index;			  /* in the order in which threads appeared */
	uint32_t depth;
	const struct prof_frame **stack;
	struct prof_span *spans;
	uint32_t *memo;		   /* one per span, the handler's own; zero at first */
	struct prof_num last_time; /* the latest of any record on the thread */
	void *state;		   /* state_size bytes, the handler's own; zeroed at first */

	struct prof_num last_span_time;
	struct prof_track *twin; /* a ring of those with equal ids, from inputs that are mixed */
	size_t capacity, value_count, value_capacity;
	struct prof_value *values;
	struct prof_buf attrs;
	uint32_t *buckets, bucket_mask; /* they follow the memos */
};

struct prof_span_handler {
	void *context;
	size_t state_size;
	bool keep_attrs; /* for prof_track_enter */
	/* A track without open spans may pass to another thread, with its index and its state. */
	bool shares_tracks;
	/* In both calls the span is the track's innermost: depth - 1. open may be NULL. */
	int (*open)(void *context, struct prof_track *track, const struct prof_record *enter,
		    struct prof_error *err);
	/* A repair makes up the leave, without counters, and says so with `repaired`. */
	int (*close)(void *context, struct prof_track *track, const struct prof_record *leave,
		     bool repaired, struct prof_error *err);
	void (*release)(void *context, struct prof_track *track); /* frees what state holds */
};

/* Zero it and set the handler. */
struct prof_spans {
	struct prof_span_handler handler;
	struct prof_track **tracks; /* by index */
	uint32_t track_count, next_to_share;

	size_t track_capacity, by_thread_capacity;
	uint32_t *by_thread; /* the index of its track, plus one */
	uint64_t dropped, closed_by_parent, closed_by_time;
	uint64_t declared; /* of those dropped, the unmatched ends */
};

/* Takes records of every kind; those that are no spans only move their thread's last time. */
int prof_spans_put(struct prof_spans *spans, const struct prof_record *rec, struct prof_error *err);
/* The thread's track, made if need be. NULL if memory ran out. */
struct prof_track *prof_spans_track(struct prof_spans *spans, const struct prof_thread *thread);
/* Closes what is open, warns of the repairs, and starts the clocks afresh. Tracks stay. */
int prof_spans_end_input(struct prof_spans *spans, struct prof_error *err);
void prof_spans_free(struct prof_spans *spans);

/* Those that an open span was entered with, if they are kept. Valid until the track changes. */
static inline struct prof_text prof_track_attrs(const struct prof_track *track, uint32_t level)
{
	const struct prof_span *span = &track->spans[level];
	return (struct prof_text){ span->attrs_len ? track->attrs.data + span->attrs_start : NULL,
				   span->attrs_len };
}

/* The enter of an open span, valid until the track changes. */
struct prof_record prof_track_enter(const struct prof_track *track, uint32_t level);
/* A leave for it at the given time. */
struct prof_record prof_track_leave(const struct prof_track *track, uint32_t level,
				    struct prof_num time);
#endif
