/* OTF2 archives, through libotf2. Writing one is in rewrite.h. */
#ifndef PROF_FORMAT_OTF2_OTF2_H
#define PROF_FORMAT_OTF2_OTF2_H
#include "format/format.h"

extern const struct prof_format prof_otf2_format;
#endif
