/* Picks the slowest calls of some names in one pass over the records, and in a second gives them,
 * and the spans and samples inside them, the attr slowest:=RANK. A call inside another of those
 * names is only a part of that one. */
#ifndef PROF_FILTER_CUT_SLOWEST_H
#define PROF_FILTER_CUT_SLOWEST_H
#include "base/sorter.h"
#include "filter/patterns.h"
#include "record/sink.h"

/* Zero it and set the names. */
struct prof_slowest {
	struct prof_patterns *names;
	struct prof_slow_call {
		struct prof_num start, end;
		uint64_t number, rank; /* in the order of the enters, from 0; and from 1 */
	} * chosen;
	size_t count;

	size_t capacity;
	bool has_chosen;
	struct prof_sorter calls;
};

/* A filter for either pass, which needs spans that are repaired. */
struct prof_sink *prof_slowest_new(struct prof_slowest *slowest, struct prof_sink *next);
/* Between the passes: chooses up to `count` of those that lie wholly from start to end. */
int prof_slowest_choose(struct prof_slowest *slowest, uint64_t count, struct prof_num start,
			struct prof_num end, struct prof_error *err);
void prof_slowest_free(struct prof_slowest *slowest);
#endif
