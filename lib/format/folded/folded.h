/* Folded stacks: "main;parse 3". */
#ifndef PROF_FORMAT_FOLDED_FOLDED_H
#define PROF_FORMAT_FOLDED_FOLDED_H
#include "format/format.h"

extern const struct prof_format prof_folded_format;
#endif
