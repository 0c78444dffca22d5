/* A thread's spans, kept in a few bytes for each enter and leave, so that the stack at any moment
 * can be found again once it is known which moments matter. */
#ifndef PROF_FILTER_WAIT_STRAND_H
#define PROF_FILTER_WAIT_STRAND_H
#include "analysis/owners.h"
#include "base/tape.h"
#include "base/wire.h"

#define PROF_LONG_AGO prof_num_of(INT64_MIN)
#define PROF_NEVER prof_num_of(INT64_MAX)

/* One thread of one input, for as long as its time runs forward. Times are by its own clock. */
struct prof_strand {
	struct prof_owner owner;
	const struct prof_name *tag; /* that its records carry */
	uint32_t section;	     /* of the stream, in which it began */
	bool is_on_device;

	struct prof_tape edges;
	uint64_t edge_count;
	struct prof_num first_edge, last_edge, last_leave;
	uint64_t busy;			  /* whole nanoseconds in spans */
	uint64_t unexplained;		  /* of those, in PROF_CALL_BLOCKS without a tie */
	struct prof_num earliest, latest; /* of its marks too */

	/* Once all is read. */
	uint32_t order, process; /* neither depends on the order of reading */
	uint32_t host;		 /* the process that a device works for; else its own */
	struct prof_num shift;	 /* corrects its clock */
	struct prof_num leeway;	 /* by so much its devices were moved against it */
	bool is_linked;		 /* to another, by some dependency */
	const struct prof_name *label;
};

/* Appends an enter of the frame, or for NULL a leave, to bytes that are bound for strand->edges. */
static inline void prof_strand_add_edge(struct prof_strand *strand, struct prof_buf *to,
					const struct prof_frame *frame, struct prof_num time)
{
	char *p = prof_buf_reserve(to, 3 * PROF_NUMBER_ROOM);
	if (!p)
		return;
	uint32_t billionths = (uint32_t)time.billionths;
	p = prof_wire_format_varint(p, (frame ? frame->id + 1ull : 0) << 1 | (billionths > 0));
	p = prof_wire_format_varint(p, (uint64_t)time.whole - (uint64_t)strand->last_edge.whole);
	memcpy(p, &billionths, sizeof billionths);
	to->len = (size_t)(p - to->data) + (billionths ? sizeof billionths : 0);
	if (!strand->edge_count++)
		strand->first_edge = time;
	strand->last_edge = time;
}

/* Goes through a strand once, forward. Set the first two and zero the rest; free `stack`. */
struct prof_strand_reader {
	struct prof_store *store;
	const struct prof_frame *const *frames; /* by id */

	const struct prof_frame **stack;
	uint32_t depth;
	struct prof_num next_edge; /* up to which the stack holds; PROF_NEVER after the last */

	struct prof_strand *strand;
	size_t capacity;
	uint64_t edges_left, next_frame;
};

int prof_strand_open(struct prof_strand_reader *reader, struct prof_strand *strand,
		     struct prof_error *err);
/* Passes every edge up to this time, and those at it. */
int prof_strand_seek(struct prof_strand_reader *reader, struct prof_num time,
		     struct prof_error *err);

/* The model makes sure that these cannot overflow for the times of strands and their shifts. */
static inline struct prof_num prof_time_plus(struct prof_num a, struct prof_num b)
{
	prof_num_add(&a, b);
	return a;
}

static inline struct prof_num prof_time_minus(struct prof_num a, struct prof_num b)
{
	prof_num_subtract(&a, b);
	return a;
}

static inline struct prof_num prof_time_min(struct prof_num a, struct prof_num b)
{
	return prof_num_less(b, a) ? b : a;
}

static inline struct prof_num prof_time_max(struct prof_num a, struct prof_num b)
{
	return prof_num_less(a, b) ? b : a;
}

/* From the strand's own clock to the corrected one, and back. */
static inline struct prof_num prof_corrected(const struct prof_strand *strand, struct prof_num time)
{
	return prof_time_plus(time, strand->shift);
}

static inline struct prof_num prof_own_time(const struct prof_strand *strand, struct prof_num time)
{
	return prof_time_minus(time, strand->shift);
}
#endif
