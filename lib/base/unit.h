/* Units of time and size. Metrics spell them ns, us, ms, s, min, h and bytes, KiB, MiB, GiB, TiB;
 * "count" is a plain number. */
#ifndef PROF_BASE_UNIT_H
#define PROF_BASE_UNIT_H
#include "base/buf.h"

enum prof_dimension {
	PROF_TIME,
	PROF_SIZE,
};

struct prof_unit {
	const char *symbol;    /* "ms" */
	const char *long_name; /* "milliseconds" */
	enum prof_dimension dimension;
	int64_t factor; /* nanoseconds or bytes in one of it */
};

/* By symbol, long name or a common spelling ("usec", "K"). NULL if it is none of ours. */
const struct prof_unit *prof_unit_find(struct prof_text name);
/* Reads "1.5ms" or "64MiB" as nanoseconds or bytes. A size, or a time of 0, needs no unit. */
bool prof_parse_quantity(struct prof_text text, enum prof_dimension dimension,
			 struct prof_num *result);
/* For people: "1.23 s", "45.0 MiB", "1,234,567". */
void prof_buf_put_quantity(struct prof_buf *buf, struct prof_num value, struct prof_text unit);
#endif
