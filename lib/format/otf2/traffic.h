/* Writes the flows of any format as MPI messages, and its collectives as MPI's, with each thread as
 * a rank. An event has to name the other side, which may come much later. So a stand-in takes its
 * place among the events, and is replaced as they are written. Zeroed is empty. */
#ifndef PROF_FORMAT_OTF2_TRAFFIC_H
#define PROF_FORMAT_OTF2_TRAFFIC_H
#include "format/otf2/location.h"
#include "trace/flow.h"

struct prof_otf2_traffic {
	struct prof_otf2_contact *contacts;
	size_t count, capacity;
	uint32_t world; /* the communicator of the messages */
};

/* Notes the record, if it is in a flow or a collective: 1, or 0 if it is not, or -1. */
int prof_otf2_traffic_note(struct prof_otf2_traffic *traffic, const struct prof_record *rec,
			   const struct prof_otf2_def *location, uint64_t tick,
			   struct prof_error *err);
/* The stand-in for what was last noted. `plain` is the ParameterString event that it becomes if it
 * meets no other, or NULL for a span. */
struct prof_otf2_event prof_otf2_traffic_stand_in(const struct prof_otf2_traffic *traffic,
						  const struct prof_otf2_event *plain);
/* For when all are noted: joins them, and defines the communicators. */
int prof_otf2_traffic_join(struct prof_otf2_traffic *traffic, struct prof_otf2_defs *defs,
			   struct prof_error *err);

struct prof_otf2_traffic_visit {
	const struct prof_otf2_traffic *traffic;
	prof_otf2_visit *visit;
	void *context;
};

/* A prof_otf2_visit with that context. It passes on each event, and replaces the stand-ins. */
int prof_otf2_traffic_replace(void *context, const struct prof_otf2_event *event,
			      struct prof_error *err);
void prof_otf2_traffic_free(struct prof_otf2_traffic *traffic);
#endif
