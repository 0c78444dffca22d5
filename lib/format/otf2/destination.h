/* Where an archive is written. It is made in a hidden directory and then moved into place, so that
 * it appears whole or not at all. Other files in the directory, and among those of the locations,
 * are left alone. */
#ifndef PROF_FORMAT_OTF2_DESTINATION_H
#define PROF_FORMAT_OTF2_DESTINATION_H
#include "base/buf.h"

#define PROF_OTF2_ARCHIVE_NAME "traces"

/* Set the first two and zero the rest. */
struct prof_otf2_destination {
	const char *directory;
	bool force; /* replace an archive that is there */

	char *staging;
	bool existed;
};

/* Makes the hidden directory. Fails if a file that would be replaced is an input. */
int prof_otf2_destination_open(struct prof_otf2_destination *destination, struct prof_error *err);
int prof_otf2_destination_commit(struct prof_otf2_destination *destination, struct prof_error *err);
/* Removes what was not committed, and what was replaced. */
void prof_otf2_destination_close(struct prof_otf2_destination *destination);
#endif
