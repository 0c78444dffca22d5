/* The clocks of a trace, and the way from each to the trace's own, as snapshots show it. */
#ifndef PROF_FORMAT_PERFETTO_CLOCKS_H
#define PROF_FORMAT_PERFETTO_CLOCKS_H
#include "base/buf.h"
#include "base/map.h"

/* Times are nanoseconds, and wrap around where a file makes them. */
struct prof_perfetto_clock {
	uint64_t unit;
	bool is_described, is_incremental;
	bool is_linked; /* times on it can be converted */
	uint64_t last;	/* if incremental */

	uint32_t hops;
	struct prof_perfetto_clock *toward; /* the next on the way; NULL at its end */
	/* From this time on, the next clock is ahead by so much. In order. */
	struct prof_perfetto_link {
		int64_t from;
		uint64_t ahead;
	} * links;
	size_t link_count, link_capacity;
};

/* Zeroed is empty. */
struct prof_perfetto_clocks {
	struct prof_perfetto_clock *primary; /* NULL until something has settled it */
	uint64_t adopted_count;
	struct prof_map by_id;
	/* Snapshots that share no clock with the linked ones, each ended by a NULL clock. */
	struct prof_perfetto_clock_reading *loose;
	size_t loose_count, loose_capacity;
};

/* Made if need be; NULL if memory ran out. */
struct prof_perfetto_clock *prof_perfetto_clock(struct prof_perfetto_clocks *clocks,
						uint32_t sequence, uint32_t id);
/* False if the message is malformed. */
bool prof_perfetto_read_snapshot(struct prof_perfetto_clocks *clocks, uint32_t sequence,
				 struct prof_text snapshot);
/* For a clock that no snapshot links: takes its times, or those of a clock that it was read beside,
 * as the trace's. */
void prof_perfetto_clocks_adopt(struct prof_perfetto_clocks *clocks,
				struct prof_perfetto_clock *clock);
/* What to add to the times of a builtin clock at its first snapshot. False if that is not known. */
bool prof_perfetto_clocks_offset(const struct prof_perfetto_clocks *clocks, uint32_t id,
				 int64_t *offset);
void prof_perfetto_clocks_free(struct prof_perfetto_clocks *clocks);

uint64_t prof_perfetto_clock_ahead(const struct prof_perfetto_clock *clock, int64_t time);

/* A packet's timestamp as a time on its clock. */
static inline uint64_t prof_perfetto_clock_read(struct prof_perfetto_clock *clock,
						uint64_t timestamp)
{
	return clock->is_incremental ? clock->last += timestamp * clock->unit
				     : timestamp * clock->unit;
}

/* The trace's time for a time on a linked clock. NULL is the trace's own. */
static inline int64_t prof_perfetto_trace_time(const struct prof_perfetto_clock *clock,
					       uint64_t time)
{
	for (; clock && clock->toward; clock = clock->toward) {
		const struct prof_perfetto_link *latest = &clock->links[clock->link_count - 1];
		time += (int64_t)time >= latest->from
				? latest->ahead
				: prof_perfetto_clock_ahead(clock, (int64_t)time);
	}
	return (int64_t)time;
}
#endif
