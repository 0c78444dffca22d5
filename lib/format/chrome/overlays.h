/* The tracks that viewers draw for counters, beside the spans. Zeroed is empty. */
#ifndef PROF_FORMAT_CHROME_OVERLAYS_H
#define PROF_FORMAT_CHROME_OVERLAYS_H
#include "format/chrome/writer.h"

struct prof_chrome_overlays {
	struct prof_buf text, scratch;
};

/* Writes one of the record's values as a point on the track of its thread and metric. The thread
 * comes from prof_chrome_use_thread. */
void prof_chrome_put_counter(struct prof_chrome_overlays *overlays,
			     struct prof_chrome_writer *writer, const struct prof_record *rec,
			     const struct prof_value *value, const struct prof_thread *thread);
void prof_chrome_overlays_free(struct prof_chrome_overlays *overlays);
#endif
