/* Sorts events by location and time, in bounded memory. The library holds a descriptor and
 * megabytes for each location that is being written, so events that come mixed have to wait here.
 */
#ifndef PROF_FORMAT_OTF2_SORTER_H
#define PROF_FORMAT_OTF2_SORTER_H
#include "base/sorter.h"
#include "format/otf2/location.h"

/* Zeroed is empty. */
struct prof_otf2_sorter {
	struct prof_sorter events;
	struct prof_buf packed;
};

/* Events with equal ticks keep their order. */
int prof_otf2_sorter_add(struct prof_otf2_sorter *sorter, const struct prof_otf2_def *location,
			 const struct prof_otf2_event *event, struct prof_error *err);
/* Once `events` is flushed, visits a location's, made earlier by `shift` ticks. Several threads may
 * do so at once. */
int prof_otf2_sorter_read(const struct prof_otf2_sorter *sorter,
			  const struct prof_otf2_def *location, uint64_t shift,
			  prof_otf2_visit *visit, void *context, struct prof_error *err);
void prof_otf2_sorter_free(struct prof_otf2_sorter *sorter);
#endif
