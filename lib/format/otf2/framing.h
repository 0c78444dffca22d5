/* Checks each file of an archive before libotf2 reads it. The library trusts the counts in a
 * record and takes a short read for a whole chunk, so on a damaged file it reads past its buffers
 * or delivers old records without end. An error gives the byte but not the file. */
#ifndef PROF_FORMAT_OTF2_FRAMING_H
#define PROF_FORMAT_OTF2_FRAMING_H
#include "base/error.h"
#include "base/text.h"
#include "format/otf2/kinds.h"

enum prof_otf2_content {
	PROF_OTF2_HOLDS_EVENTS,
	PROF_OTF2_HOLDS_GLOBAL_DEFINITIONS,
	PROF_OTF2_HOLDS_LOCAL_DEFINITIONS,
	PROF_OTF2_HOLDS_MARKERS,
};

/* Set the first three and zero the rest. */
struct prof_otf2_file {
	enum prof_otf2_content content;
	uint64_t chunk_size;
	bool is_newer; /* than the library, so that an unknown record is no sign of damage */

	int fd;
	uint64_t size, offset;
	/* In the chunks that were checked: */
	uint64_t records, unknown_records;
	bool has_attributes, ended;
	bool has_event[PROF_OTF2_EVENT_COUNT]; /* by kind, but for enter and leave */
};

bool prof_otf2_is_anchor(struct prof_text start);
int prof_otf2_check_anchor(struct prof_text anchor, struct prof_error *err);

/* Close it even after a failure. */
int prof_otf2_file_open(struct prof_otf2_file *file, const char *path, struct prof_error *err);
/* Checks the next chunk. */
int prof_otf2_file_advance(struct prof_otf2_file *file, struct prof_error *err);
void prof_otf2_file_close(struct prof_otf2_file *file);
/* Opens it, checks all of it and closes it. */
int prof_otf2_file_check(struct prof_otf2_file *file, const char *path, struct prof_error *err);
#endif
