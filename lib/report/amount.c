#include "report/amount.h"

#include <math.h>

#include "base/unit.h"

int prof_factor_to_normalize(struct prof_num base_total, struct prof_num new_total,
			     struct prof_factor *factor, struct prof_error *err)
{
	prof_wide times = prof_num_to_wide(base_total), over = prof_num_to_wide(new_total);
	/* This drops only zeros from whole totals, and otherwise keeps 18 digits. */
	while (times > INT64_MAX || over > INT64_MAX) {
		times /= 10;
		over /= 10;
	}
	if (times <= 0 || over <= 0)
		return prof_fail(err, "--normalize needs a total above zero on both sides");
	*factor = (struct prof_factor){ (int64_t)times, (int64_t)over };
	return 0;
}

bool prof_percent_of(struct prof_num part, struct prof_num whole, struct prof_num *percent)
{
	return !prof_num_is_zero(whole) &&
	       prof_num_from_double(
		       round(1e6 * prof_num_to_double(part) / prof_num_to_double(whole)),
		       percent) &&
	       prof_num_scale(percent, 1, 10000);
}

void prof_put_amount(struct prof_buf *to, struct prof_num amount, const struct prof_metric *metric)
{
	prof_buf_put_quantity(to, amount, metric ? metric->unit->text : PROF_TEXT(""));
}

void prof_put_change(struct prof_buf *to, struct prof_num change, const struct prof_metric *metric)
{
	if (prof_num_less(prof_num_of(0), change))
		prof_buf_putc(to, '+');
	prof_put_amount(to, change, metric);
}

void prof_put_comparison(struct prof_buf *to, struct prof_num base, struct prof_num now,
			 const struct prof_metric *metric)
{
	prof_put_amount(to, base, metric);
	prof_buf_puts(to, " → ");
	prof_put_amount(to, now, metric);
	struct prof_num change = now;
	if (!prof_num_subtract(&change, base))
		return;
	if (prof_num_is_zero(change)) {
		prof_buf_puts(to, " (no change)");
	} else if (prof_num_is_zero(base)) {
		prof_buf_puts(to, " (new)");
	} else if (prof_num_is_zero(now)) {
		prof_buf_puts(to, " (gone)");
	} else {
		prof_buf_puts(to, " (");
		prof_put_change(to, change, metric);
		prof_buf_printf(to, ", %+.1f%%)",
				100 * (double)prof_num_to_wide(change) /
					(double)prof_magnitude(base));
	}
}

void prof_put_metric_prefix(struct prof_buf *to, const struct prof_metric *metric)
{
	if (metric && metric->name->text.len) {
		prof_buf_put_text(to, metric->name->text);
		prof_buf_puts(to, ": ");
	}
}
