/* Where inputs meet, the pieces of one trace have to keep their ids, and a second copy of it must
 * get others. An input is a copy if its first flow or collective was also the first of an earlier
 * one, or lies among those that an earlier one had on that thread. Zeroed is empty. */
#ifndef PROF_TRACE_FLOW_COPIES_H
#define PROF_TRACE_FLOW_COPIES_H
#include "base/map.h"
#include "trace/flow.h"

struct prof_flow_copies {
	struct prof_map firsts;	  /* how many inputs have had each first record */
	struct prof_map current;  /* by trace, the number of this input's copy plus one */
	struct prof_map by_track; /* by trace and thread, a place in `extents` plus one */
	struct prof_flow_extent {
		int64_t first, last;
	} * extents;
	size_t capacity;
	uint32_t overlaps;
	struct prof_map suffixes, taken; /* by trace and copy; by what a trace was renamed to */
	struct prof_buf attrs;
};

/* Adds ~NUMBER to a TRACE that an earlier input has taken. The attrs last until the next call. */
void prof_flow_copies_rename(struct prof_flow_copies *copies, struct prof_record *rec);
void prof_flow_copies_end_input(struct prof_flow_copies *copies);
void prof_flow_copies_free(struct prof_flow_copies *copies);
#endif
