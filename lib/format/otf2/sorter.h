/* Sorts events by location and time, in bounded memory. The library holds a descriptor and
 * megabytes for each location that is being written, so events that come mixed have to wait here.
 */
#ifndef PROF_FORMAT_OTF2_SORTER_H
#define PROF_FORMAT_OTF2_SORTER_H
#include "format/otf2/location.h"
#include "trace/spool.h"

/* Zeroed is empty. */
struct prof_otf2_sorter {
	struct prof_spool spool;
	struct prof_interval point;
	struct prof_buf packed;
	const struct prof_spool_track **tracks; /* by the index of the location, once closed */
};

/* Events with equal ticks keep their order. */
int prof_otf2_sorter_add(struct prof_otf2_sorter *sorter, const struct prof_otf2_def *location,
			 const struct prof_otf2_event *event, struct prof_error *err);
/* Between adding and reading. */
int prof_otf2_sorter_close(struct prof_otf2_sorter *sorter, uint32_t location_count,
			   struct prof_error *err);
/* Visits a location's events, made earlier by `shift` ticks. Several threads may do so at once. */
int prof_otf2_sorter_read(const struct prof_otf2_sorter *sorter,
			  const struct prof_otf2_def *location, uint64_t shift,
			  prof_otf2_visit *visit, void *context, struct prof_error *err);
void prof_otf2_sorter_free(struct prof_otf2_sorter *sorter);
#endif
