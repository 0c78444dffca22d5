#include "analysis/sums.h"

int prof_sums_column(struct prof_sums *sums, const struct prof_metric *metric)
{
	if (!PROF_GROW(sums->by_metric, sums->by_metric_capacity, metric->id + 1))
		return -1;
	uint32_t *number = &sums->by_metric[metric->id];
	if (!*number) {
		if (!PROF_GROW(sums->columns, sums->column_capacity, sums->column_count + 1))
			return -1;
		sums->columns[sums->column_count].metric = metric;
		*number = ++sums->column_count;
	}
	return (int)*number - 1;
}

int prof_sums_add(struct prof_sums *sums, size_t row, const struct prof_value *values,
		  uint32_t count, struct prof_error *err)
{
	for (uint32_t i = 0; i < count; i++) {
		int index = prof_sums_column(sums, values[i].metric);
		if (index < 0)
			return prof_fail_memory(err);
		if (prof_num_is_zero(values[i].amount))
			continue;
		struct prof_sums_column *column = &sums->columns[index];
		struct prof_num sum = prof_sums_get(sums, row, (uint32_t)index);
		if (!prof_num_add(&sum, values[i].amount))
			return prof_fail_overflow(err);
		if (!PROF_GROW(column->wholes, column->capacity, row + 1) ||
		    (sum.billionths &&
		     !PROF_GROW(column->fractions, column->fraction_capacity, row + 1)))
			return prof_fail_memory(err);
		column->wholes[row] = sum.whole;
		if (row < column->fraction_capacity)
			column->fractions[row] = (int32_t)sum.billionths;
	}
	return 0;
}

void prof_sums_free(struct prof_sums *sums)
{
	for (uint32_t i = 0; i < sums->column_count; i++) {
		free(sums->columns[i].wholes);
		free(sums->columns[i].fractions);
	}
	free(sums->columns);
	free(sums->by_metric);
	*sums = (struct prof_sums){ 0 };
}

int64_t prof_rounder_next(struct prof_rounder *rounder, struct prof_num amount)
{
	if (!amount.billionths)
		return amount.whole;
	rounder->rounded++;
	rounder->size += amount.whole < 0 ? -(double)amount.whole : (double)amount.whole;
	rounder->carried += amount.billionths;
	bool up = rounder->carried >= PROF_BILLION / 2 && amount.whole < INT64_MAX;
	rounder->carried -= up ? PROF_BILLION : 0;
	return amount.whole + up;
}

uint64_t prof_rounder_losses(const struct prof_rounder *rounder)
{
	return rounder->size < 1e4 * (double)rounder->rounded ? rounder->rounded : 0;
}
