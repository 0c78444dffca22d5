/* speedscope's own JSON, with sampled and evented profiles. */
#ifndef PROF_FORMAT_SPEEDSCOPE_SPEEDSCOPE_H
#define PROF_FORMAT_SPEEDSCOPE_SPEEDSCOPE_H
#include "format/format.h"

extern const struct prof_format prof_speedscope_format;
#endif
