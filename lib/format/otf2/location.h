/* Reads the events of one location, with its id mappings and clock offsets applied. Each has a
 * reader of the library's to itself, so that locations can be read on different threads. */
#ifndef PROF_FORMAT_OTF2_LOCATION_H
#define PROF_FORMAT_OTF2_LOCATION_H
#include "format/otf2/archive.h"
#include "format/otf2/library.h"

/* The event's references resolve. It is lent for the call. */
typedef int prof_otf2_visit(void *context, const struct prof_otf2_event *event,
			    struct prof_error *err);

/* What the locations that were read have to say. */
struct prof_otf2_findings {
	_Atomic uint64_t unknown_events, with_definitions, without_definitions;
};

/* Zeroed is closed. */
struct prof_otf2_location {
	struct prof_otf2_event_receiver receiver;
	const struct prof_otf2_archive *archive;
	struct prof_otf2_findings *findings;
	uint64_t id, position;
	struct prof_buf path;
	struct prof_otf2_file file;
	OTF2_Reader *reader;
	OTF2_EvtReader *events;

	prof_otf2_visit *visit;
	void *context;
	struct prof_error *err;
	struct prof_otf2_attribute *attributes;
	size_t attribute_capacity;
};

/* Close it even after a failure. */
int prof_otf2_location_open(struct prof_otf2_location *location,
			    const struct prof_otf2_archive *archive, uint64_t id,
			    struct prof_otf2_findings *findings, struct prof_error *err);
/* Visits up to `limit` events: 1 if more follow, else 0. */
int prof_otf2_location_read(struct prof_otf2_location *location, uint64_t limit,
			    prof_otf2_visit *visit, void *context, struct prof_error *err);
void prof_otf2_location_close(struct prof_otf2_location *location);
/* All three in one. */
int prof_otf2_read_location(const struct prof_otf2_archive *archive, uint64_t id,
			    struct prof_otf2_findings *findings, prof_otf2_visit *visit,
			    void *context, struct prof_error *err);

struct prof_sink;
/* Warns of the findings and of the archive's own flaws. */
int prof_otf2_put_warnings(const struct prof_otf2_archive *archive,
			   const struct prof_otf2_findings *findings, struct prof_sink *sink,
			   struct prof_error *err);
#endif
