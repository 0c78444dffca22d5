/* Tells whether the events that were written are still those of the archive. */
#ifndef PROF_FORMAT_OTF2_DIGEST_H
#define PROF_FORMAT_OTF2_DIGEST_H
#include "format/otf2/archive.h"

/* The digest of a location's events starts at 0. */
uint64_t prof_otf2_digest(uint64_t digest, const struct prof_otf2_event *event);
/* Reads the archive up to the first difference. Events that cannot be read are one. `digests` goes
 * by the index of the location. */
bool prof_otf2_has_digests(const struct prof_otf2_archive *archive, const uint64_t *digests);
#endif
