/* Writes an archive: the events, a location at a time on each thread, and then the definitions,
 * with the counts and the length that the events had. */
#ifndef PROF_FORMAT_OTF2_WRITE_H
#define PROF_FORMAT_OTF2_WRITE_H
#include "format/otf2/destination.h"
#include "format/otf2/location.h"

struct prof_otf2_supplier {
	void *context;
	/* Visits a location's events in order. It is called on several threads at once. */
	int (*supply)(void *context, const struct prof_otf2_def *location, prof_otf2_visit *visit,
		      void *visitor, struct prof_error *err);
	bool is_archive; /* they are the archive's own, all of them */
};

int prof_otf2_write(struct prof_otf2_archive *archive, const struct prof_otf2_supplier *supplier,
		    const struct prof_otf2_destination *destination, struct prof_error *err);
#endif
