#include "trace/axis.h"

#include "base/note.h"

/* Later times are not yet known, so the shift is a round number with room to spare. But where one
 * of several inputs has a date, the others may be of any earlier day. */
static int64_t shift_for(const struct prof_axis *axis, const struct prof_record *first)
{
	int64_t date = axis->clock.name ? prof_num_round(axis->clock.base) : 0, shift;
	if (axis->holds_dates && first->input && date > 0)
		return date;
	if (first->time.whole >= 0)
		return 0;
	for (shift = PROF_BILLION; shift / 2 + first->time.whole < 0 && shift <= INT64_MAX / 10;)
		shift *= 10;
	return shift;
}

void prof_axis_place(struct prof_axis *axis, const struct prof_record *rec)
{
	if (axis->is_fixed)
		return;
	if (!axis->has_drawn)
		axis->shift = shift_for(axis, rec);
	axis->early += rec->time.whole < -axis->shift;
}

int prof_axis_end_input(struct prof_axis *axis, struct prof_error *err)
{
	if (axis->untimed && !axis->has_timed)
		return prof_fail(err, "nothing in this input has a time, so it cannot be a trace; "
				      "prof-emit-flame draws it");
	prof_warn(axis->untimed, "a record without a time has no place in a trace and was left "
				 "out (prof-emit-flame draws such samples)");
	prof_warn(axis->early, "Perfetto will drop an event before time 0; put prof-shift "
			       "--to-zero before this program");
	axis->untimed = axis->early = 0;
	axis->has_timed = false;
	return 0;
}

bool prof_axis_base(const struct prof_axis *axis, int64_t *nanoseconds)
{
	struct prof_num base = axis->clock.base;
	if (!axis->clock.name || !prof_num_subtract(&base, prof_num_of(axis->shift)))
		return false;
	*nanoseconds = prof_num_round(base);
	return true;
}
