/* What a copy takes over besides events and definitions: the anchor's text and properties, markers,
 * and snapshots and thumbnails. These last describe the events, and go if any of those changed. */
#ifndef PROF_FORMAT_OTF2_EXTRAS_H
#define PROF_FORMAT_OTF2_EXTRAS_H
#include "format/otf2/archive.h"

/* True if it has snapshots or thumbnails. */
bool prof_otf2_has_summaries(const struct prof_otf2_archive *archive);
/* Before the new archive is closed. Failures are the library's to tell. */
void prof_otf2_copy_anchor(const struct prof_otf2_archive *from, OTF2_Archive *to, bool changed);
/* After it is closed. */
int prof_otf2_copy_extras(const struct prof_otf2_archive *from, const char *anchor_path,
			  bool changed, struct prof_error *err);
/* An error names `from` if it cannot be read, and otherwise no file. */
int prof_otf2_copy_file(const char *from, const char *to, struct prof_error *err);
#endif
