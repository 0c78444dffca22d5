/* What viewers draw beside the spans: arrows for MPI messages, and tracks for counters. Zeroed is
 * empty. */
#ifndef PROF_FORMAT_CHROME_OVERLAYS_H
#define PROF_FORMAT_CHROME_OVERLAYS_H
#include "base/set.h"
#include "format/chrome/writer.h"

struct prof_chrome_overlays {
	struct prof_set channels; /* sender, receiver, communicator and tag */
	struct prof_chrome_traffic {
		uint32_t sent, received;
	} * traffic;
	size_t capacity;
	struct prof_buf text, name, scratch;
};

/* In both, `thread` comes from prof_chrome_use_thread. */

/* Writes one end of an arrow, if the mark is the sending or receiving of a message. */
int prof_chrome_put_flow(struct prof_chrome_overlays *overlays, struct prof_chrome_writer *writer,
			 const struct prof_record *mark, const struct prof_thread *thread,
			 struct prof_error *err);
/* Writes one of the record's values as a point on the track of its thread and metric. */
void prof_chrome_put_counter(struct prof_chrome_overlays *overlays,
			     struct prof_chrome_writer *writer, const struct prof_record *rec,
			     const struct prof_value *value, const struct prof_thread *thread);
void prof_chrome_overlays_free(struct prof_chrome_overlays *overlays);
#endif
