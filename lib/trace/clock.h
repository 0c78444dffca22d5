/* What an input's times count from, and moving them. */
#ifndef PROF_TRACE_CLOCK_H
#define PROF_TRACE_CLOCK_H
#include "record/meta.h"

#define PROF_CLOCK_META "clock"
#define PROF_UNIX_CLOCK "unix"

/* Time 0 of an input is `base` on the clock of this name. Only clocks of one name compare. */
struct prof_clock {
	const struct prof_name *name;
	struct prof_num base;
};

/* Since 2001. No machine has been up for so long. */
static inline bool prof_is_unix_time(struct prof_num time)
{
	return time.whole >= (int64_t)PROF_BILLION * PROF_BILLION;
}

static inline struct prof_clock prof_unix_clock(struct prof_num base)
{
	return (struct prof_clock){ prof_name(PROF_TEXT(PROF_UNIX_CLOCK)), base };
}

static inline bool prof_clock_is_unix(struct prof_clock clock)
{
	return prof_text_is(prof_name_text(clock.name), PROF_UNIX_CLOCK);
}

void prof_attrs_add_clock(struct prof_buf *attrs, struct prof_clock clock);
/* `input` is as a record's. */
int prof_put_clock(struct prof_sink *sink, const struct prof_name *input, struct prof_clock clock,
		   struct prof_error *err);
/* False, and *clock is as it was, unless the record is a `clock` meta with a base. */
bool prof_clock_of(const struct prof_record *rec, struct prof_clock *clock);

/* Puts the record with its time, and a mark's `stop`, later by so much. */
int prof_put_moved(struct prof_sink *sink, const struct prof_record *rec, struct prof_num by,
		   struct prof_error *err);
#endif
