/* The cost of each node in each interval of time. Only one interval's is in memory: when costs move
 * on to another, its cells go to a sorter. */
#ifndef PROF_ANALYSIS_SERIES_H
#define PROF_ANALYSIS_SERIES_H
#include "base/sorter.h"

struct prof_series_cell {
	uint32_t node;
	int64_t calls; /* that began in the interval */
	struct prof_num self, total;
};

/* Zeroed is empty. */
struct prof_series {
	uint64_t count; /* of the intervals, up to the last that has a cell */

	uint64_t index; /* of the interval whose cells these are */
	struct prof_series_cell *cells;
	uint32_t cell_count, *places; /* by node: that of its cell, plus one */
	struct prof_sorter sorter;
	struct prof_buf packed;
};

/* Makes room for so many nodes. */
int prof_series_start(struct prof_series *series, uint32_t node_count, struct prof_error *err);
/* Empties the cells into the sorter. */
int prof_series_put_aside(struct prof_series *series, struct prof_error *err);
/* Adds to any interval, without a move. */
int prof_series_add_to(struct prof_series *series, uint64_t index,
		       const struct prof_series_cell *cell, struct prof_error *err);
/* Visits the intervals that have cells, in order. It can be done again. */
int prof_series_each(struct prof_series *series,
		     int (*visit)(void *context, uint64_t index,
				  const struct prof_series_cell *cells, size_t count,
				  struct prof_error *err),
		     void *context, struct prof_error *err);
void prof_series_free(struct prof_series *series);

/* Chooses the interval that prof_series_add adds to. */
static inline int prof_series_move(struct prof_series *series, uint64_t index,
				   struct prof_error *err)
{
	int result = index == series->index ? 0 : prof_series_put_aside(series, err);
	series->index = index;
	return result;
}

static inline int prof_series_add(struct prof_series *series, const struct prof_series_cell *added,
				  struct prof_error *err)
{
	uint32_t *place = &series->places[added->node];
	if (!*place) {
		series->cells[series->cell_count] = *added;
		*place = ++series->cell_count;
		return 0;
	}
	struct prof_series_cell *cell = &series->cells[*place - 1];
	cell->calls += added->calls;
	return prof_num_add(&cell->self, added->self) && prof_num_add(&cell->total, added->total)
		       ? 0
		       : prof_fail_overflow(err);
}
#endif
