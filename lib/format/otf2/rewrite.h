/* The sinks that write an archive, when they are finished, into the destination's hidden directory.
 * The archive and the destination stay the caller's, who commits. */
#ifndef PROF_FORMAT_OTF2_REWRITE_H
#define PROF_FORMAT_OTF2_REWRITE_H
#include "format/otf2/archive.h"
#include "format/otf2/destination.h"
#include "format/request.h"
#include "record/sink.h"

/* Writes the archive's own events of the shard, and ignores records. */
struct prof_sink *prof_otf2_copier_new(struct prof_otf2_archive *archive, struct prof_shard shard,
				       const struct prof_otf2_destination *destination);
/* Writes the records as events, and adds the definitions that the archive lacks: all of them, if
 * it is zeroed. */
struct prof_sink *prof_otf2_encoder_new(struct prof_otf2_archive *archive,
					const struct prof_otf2_destination *destination);
#endif
