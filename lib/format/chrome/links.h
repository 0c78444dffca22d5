/* Gives the records of a trace the common form of flows, collectives and counters, on their way
 * from the decoder to its sink. */
#ifndef PROF_FORMAT_CHROME_LINKS_H
#define PROF_FORMAT_CHROME_LINKS_H
#include "base/map.h"
#include "format/chrome/counter.h"
#include "format/chrome/flow-events.h"
#include "record/sink.h"

struct prof_chrome_links {
	struct prof_sink sink;
	struct prof_chrome_flow_events events;

	bool in_file_order;
	struct prof_map starts; /* in file order: how many each key has had */
	uint32_t *depths;	/* of the open spans, by thread */
	size_t depth_capacity;
	struct prof_chrome_counter counter;
	struct prof_buf trace, id, attrs, scratch;
};

/* Returns the sink for the decoder to feed: `next` itself, if that wants no attrs. Unless the trace
 * is read in file order, note all its events before the first mark or span is put. */
struct prof_sink *prof_chrome_links_init(struct prof_chrome_links *links, struct prof_sink *next,
					 bool in_file_order);
/* Leaves `next` alone. */
void prof_chrome_links_free(struct prof_chrome_links *links);
#endif
