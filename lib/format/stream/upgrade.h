/* Streams were once written without the common form of flows and counters. This gives it to their
 * marks, for the emitters that draw them. Zeroed is empty. */
#ifndef PROF_FORMAT_STREAM_UPGRADE_H
#define PROF_FORMAT_STREAM_UPGRADE_H
#include "base/map.h"
#include "format/chrome/counter.h"

struct prof_upgrade {
	struct prof_map counts; /* of the sends, and of the receives, on each channel */
	struct prof_chrome_counter counter;
	struct prof_record mark;
	struct prof_buf id, attrs, scratch;
};

/* The mark itself, or a copy that lasts until the next call. */
const struct prof_record *prof_upgrade_mark(struct prof_upgrade *upgrade,
					    const struct prof_record *mark);
void prof_upgrade_free(struct prof_upgrade *upgrade);
#endif
