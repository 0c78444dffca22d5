/* V8's sampled heap profiles. */
#ifndef PROF_FORMAT_HEAPPROFILE_HEAPPROFILE_H
#define PROF_FORMAT_HEAPPROFILE_HEAPPROFILE_H
#include "format/format.h"

extern const struct prof_format prof_heapprofile_format;
#endif
