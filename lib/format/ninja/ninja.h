/* The .ninja_log that ninja keeps in a build directory. */
#ifndef PROF_FORMAT_NINJA_NINJA_H
#define PROF_FORMAT_NINJA_NINJA_H
#include "format/format.h"

extern const struct prof_format prof_ninja_format;
#endif
