/* What reports share in working with costs and in showing them to people. */
#ifndef PROF_REPORT_AMOUNT_H
#define PROF_REPORT_AMOUNT_H
#include "record/metric.h"

static inline prof_wide prof_wide_abs(prof_wide value)
{
	return value < 0 ? -value : value;
}

/* The size of a cost whatever its sign, in billionths. */
static inline prof_wide prof_magnitude(struct prof_num amount)
{
	return prof_wide_abs(prof_num_to_wide(amount));
}

/* A factor to multiply costs by, with prof_num_scale. */
struct prof_factor {
	int64_t times, over;
};

/* The factor that turns the new side's total into the base's. Both must be above zero. */
int prof_factor_to_normalize(struct prof_num base_total, struct prof_num new_total,
			     struct prof_factor *factor, struct prof_error *err);

/* 100 * part / whole, to four decimals. False if the whole is 0. */
bool prof_percent_of(struct prof_num part, struct prof_num whole, struct prof_num *percent);

/* "1.23 s". The metric may be NULL. A change gets a plus sign. */
void prof_put_amount(struct prof_buf *to, struct prof_num amount, const struct prof_metric *metric);
void prof_put_change(struct prof_buf *to, struct prof_num change, const struct prof_metric *metric);
/* "1.20 s → 1.35 s (+150 ms, +12.5%)". */
void prof_put_comparison(struct prof_buf *to, struct prof_num base, struct prof_num now,
			 const struct prof_metric *metric);
/* "cpu: ", or nothing for a nameless metric. */
void prof_put_metric_prefix(struct prof_buf *to, const struct prof_metric *metric);
#endif
