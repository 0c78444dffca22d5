/* The summed stacks of a base and a new profile, in one table so that equal stacks sort together.
 */
#ifndef PROF_REPORT_SIDES_H
#define PROF_REPORT_SIDES_H
#include "analysis/stacks.h"
#include "record/sink.h"
#include "report/amount.h"

enum prof_side {
	PROF_BASE,
	PROF_NEW,
	PROF_SIDE_COUNT,
};

/* Zero it, and set stacks.by_name or not. A row's tag is its side. */
struct prof_sides {
	struct prof_stacks stacks;
	bool is_estimated; /* some cost came as a call graph */
};

/* Feed it from behind prof_cost_of_one, with the same unit for both sides. */
struct prof_sink *prof_sides_sink(struct prof_sides *sides, enum prof_side side);
/* Adds every stack of `from` to `to`, leaf first. */
int prof_sides_reverse(struct prof_sides *from, struct prof_sides *to, struct prof_error *err);

/* Calls visit for each distinct stack, in the order of prof_stacks_sorted, with a row that has it
 * and its cost on each side. `normalize` scales the new side to the base's total. */
struct prof_sides_visitor {
	void *context;
	int (*visit)(void *context, uint32_t row, const struct prof_num costs[PROF_SIDE_COUNT],
		     struct prof_error *err);
	bool normalize;
};

int prof_sides_walk(const struct prof_sides *sides, const struct prof_sides_visitor *visitor,
		    struct prof_error *err);
#endif
