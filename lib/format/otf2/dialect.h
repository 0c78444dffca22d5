/* What the filters may ask of the names and attrs of OTF2's records. */
#ifndef PROF_FORMAT_OTF2_DIALECT_H
#define PROF_FORMAT_OTF2_DIALECT_H
#include "format/dialect.h"

extern const struct prof_dialect prof_otf2_dialect;
#endif
