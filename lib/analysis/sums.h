/* A table of exact sums: numbered rows, and a column for each metric as it appears. Zeroed is
 * empty. Feed it from behind analysis/cost.h, so that units agree. */
#ifndef PROF_ANALYSIS_SUMS_H
#define PROF_ANALYSIS_SUMS_H
#include "record/metric.h"

struct prof_sums {
	struct prof_sums_column {
		const struct prof_metric *metric;
		size_t capacity, fraction_capacity;
		int64_t *wholes;
		int32_t *fractions; /* only as far as some row has one */
	} * columns;
	uint32_t column_count;

	size_t column_capacity, by_metric_capacity;
	uint32_t *by_metric;
};

/* The metric's column, added if need be. -1 if memory ran out. */
int prof_sums_column(struct prof_sums *sums, const struct prof_metric *metric);
int prof_sums_add(struct prof_sums *sums, size_t row, const struct prof_value *values,
		  uint32_t count, struct prof_error *err);
void prof_sums_free(struct prof_sums *sums);

/* Zero for a row that nothing was added to. */
static inline struct prof_num prof_sums_get(const struct prof_sums *sums, size_t row,
					    uint32_t column)
{
	const struct prof_sums_column *c = &sums->columns[column];
	return (struct prof_num){ row < c->capacity ? c->wholes[row] : 0,
				  row < c->fraction_capacity ? c->fractions[row] : 0 };
}

/* For formats that hold only integers. Rounding a series through one of these keeps its sum right
 * to within a half. Zeroed is a fresh start. */
struct prof_rounder {
	int64_t carried;  /* billionths */
	uint64_t rounded; /* how many amounts had a fraction */
	double size;	  /* the sum of their magnitudes */
};

int64_t prof_rounder_next(struct prof_rounder *rounder, struct prof_num amount);
/* How many amounts to warn of: none if, on average, rounding touched no more than their fifth
 * digit. */
uint64_t prof_rounder_losses(const struct prof_rounder *rounder);
#endif
