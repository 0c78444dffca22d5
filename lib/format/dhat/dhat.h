/* The JSON of Valgrind's DHAT and of dhat-rs. */
#ifndef PROF_FORMAT_DHAT_DHAT_H
#define PROF_FORMAT_DHAT_DHAT_H
#include "format/format.h"

extern const struct prof_format prof_dhat_format;
#endif
