/* heaptrack's record of every allocation. */
#ifndef PROF_FORMAT_HEAPTRACK_HEAPTRACK_H
#define PROF_FORMAT_HEAPTRACK_HEAPTRACK_H
#include "format/format.h"

extern const struct prof_format prof_heaptrack_format;
#endif
