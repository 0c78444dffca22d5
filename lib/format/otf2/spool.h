/* Sorts events by location. The library holds a descriptor and megabytes for each location that is
 * being written, so events that come mixed wait here, and past a budget in TMPDIR. */
#ifndef PROF_FORMAT_OTF2_SPOOL_H
#define PROF_FORMAT_OTF2_SPOOL_H
#include "format/otf2/location.h"

/* Zeroed is empty. */
struct prof_otf2_spool {
	struct prof_otf2_queue *queues; /* by the index of the location */
	size_t capacity, memory;
	bool has_file;
	int fd;
	uint64_t file_size;
};

/* Fails if the event is earlier than the location's last. */
int prof_otf2_spool_add(struct prof_otf2_spool *spool, uint32_t location,
			const struct prof_otf2_event *event, struct prof_error *err);
/* Visits a location's events, made earlier by `shift` ticks. Several threads may do so at once. */
int prof_otf2_spool_replay(const struct prof_otf2_spool *spool, uint32_t location, uint64_t shift,
			   prof_otf2_visit *visit, void *context, struct prof_error *err);
void prof_otf2_spool_free(struct prof_otf2_spool *spool);
#endif
