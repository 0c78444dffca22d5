#include "trace/axis.h"

#include "base/note.h"

/* Later times are not yet known, so the shift is a round number with room to spare. */
void prof_axis_see_negative(struct prof_axis *axis, struct prof_num time)
{
	if (axis->is_fixed)
		return;
	if (!axis->has_drawn)
		for (axis->shift = PROF_BILLION;
		     axis->shift / 2 + time.whole < 0 && axis->shift <= INT64_MAX / 10;)
			axis->shift *= 10;
	axis->early += time.whole + axis->shift < 0;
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
