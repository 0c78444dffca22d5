/* Arithmetic on fixed-point numbers. Their text is in number-text.c. */
#include "base/number.h"

#include <math.h>

bool prof_num_from_wide(prof_wide billionths, struct prof_num *result)
{
	prof_wide whole = billionths / PROF_BILLION;
	int64_t rest = (int64_t)(billionths - whole * PROF_BILLION);
	if (rest < 0) {
		whole--;
		rest += PROF_BILLION;
	}
	*result = (struct prof_num){ (int64_t)whole, rest };
	return whole == (int64_t)whole;
}

bool prof_num_scale(struct prof_num *a, int64_t times, int64_t over)
{
	if (over == 1 && !a->billionths)
		return !__builtin_mul_overflow(a->whole, times, &a->whole);
	/* The whole part is divided first, so that no product needs more than 128 bits. */
	prof_wide product = (prof_wide)a->whole * times;
	prof_wide whole = product / over;
	if (whole > (prof_wide)UINT64_MAX || whole < -(prof_wide)UINT64_MAX)
		return false;
	prof_wide rest = (product - whole * over) * PROF_BILLION + (prof_wide)a->billionths * times;
	rest = (rest + (rest < 0 ? -over : over) / 2) / over;
	return prof_num_from_wide(whole * PROF_BILLION + rest, a);
}

int64_t prof_num_round(struct prof_num a)
{
	return a.whole + (a.billionths >= PROF_BILLION / 2 && a.whole < INT64_MAX);
}

double prof_num_to_double(struct prof_num a)
{
	if (a.whole < 0 && a.billionths)
		return (double)(a.whole + 1) - (double)(PROF_BILLION - a.billionths) / PROF_BILLION;
	return (double)a.whole + (double)a.billionths / PROF_BILLION;
}

bool prof_num_from_double(double value, struct prof_num *result)
{
	if (!(value >= -0x1p63 && value < 0x1p63))
		return false;
	double whole = floor(value);
	*result = (struct prof_num){ (int64_t)whole,
				     (int64_t)((value - whole) * PROF_BILLION + 0.5) };
	if (result->billionths == PROF_BILLION)
		*result = prof_num_of(result->whole + 1);
	return true;
}
