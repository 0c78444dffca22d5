/* OTF2 archives, through libotf2. Writing one is in rewrite.h. */
#ifndef PROF_FORMAT_OTF2_OTF2_H
#define PROF_FORMAT_OTF2_OTF2_H
#include "format/format.h"

extern const struct prof_format prof_otf2_format;

/* True if --shard takes the location that is defined in this place, counting from 0. */
bool prof_otf2_in_shard(uint64_t index);
#endif
