/* An archive that is being read: its files, its anchor and its global definitions. */
#ifndef PROF_FORMAT_OTF2_ARCHIVE_H
#define PROF_FORMAT_OTF2_ARCHIVE_H
#include "base/buf.h"
#include "format/otf2/definitions.h"
#include "format/otf2/framing.h"

#define PROF_OTF2_ANCHOR_SUFFIX ".otf2"

/* Zeroed is an archive that is yet to be made. */
struct prof_otf2_archive {
	char *anchor_path;
	OTF2_Reader *reader; /* for what else the anchor says */
	uint64_t event_chunk_size, definition_chunk_size;
	bool is_newer; /* than the library */
	struct prof_otf2_defs defs;
	uint64_t definitions_read, unknown_definitions;
};

/* How many anchors it holds, or -1 if it is no directory. Unless `first` is NULL, what leads from
 * the directory's path to the first of them is appended. */
int prof_otf2_count_anchors(const char *directory, struct prof_buf *first);
/* Takes the anchor or its directory. Close it even after a failure. */
int prof_otf2_archive_open(struct prof_otf2_archive *archive, const char *path,
			   struct prof_error *err);
void prof_otf2_archive_close(struct prof_otf2_archive *archive);

/* A file of the archive, by what follows the anchor's path less its suffix: ".def", "/7.evt". */
const char *prof_otf2_path(const char *anchor_path, struct prof_buf *path, const char *format, ...)
	PROF_PRINTF(3, 4);
/* The state in which to start checking one of its files. */
struct prof_otf2_file prof_otf2_archive_file(const struct prof_otf2_archive *archive,
					     enum prof_otf2_content content);
/* A further reader of the library's on the same archive, or NULL. */
OTF2_Reader *prof_otf2_archive_reader(const struct prof_otf2_archive *archive,
				      struct prof_error *err);
#endif
