/* The snapshots of Valgrind's massif. */
#ifndef PROF_FORMAT_MASSIF_MASSIF_H
#define PROF_FORMAT_MASSIF_MASSIF_H
#include "format/format.h"

extern const struct prof_format prof_massif_format;
#endif
