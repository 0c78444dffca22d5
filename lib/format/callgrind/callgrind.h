/* The format of callgrind, cachegrind and Xdebug. */
#ifndef PROF_FORMAT_CALLGRIND_CALLGRIND_H
#define PROF_FORMAT_CALLGRIND_CALLGRIND_H
#include "format/format.h"

/* What our own files say in ways that other readers pass over. */
#define PROF_CALLGRIND_CREATOR "prof "
#define PROF_CALLGRIND_UNCOUNTED "Call counts: not measured"
#define PROF_CALLGRIND_NO_CALL "# not a call"
#define PROF_CALLGRIND_NO_COUNT "# no count"
#define PROF_CALLGRIND_RECURSIVE "# recursive"

extern const struct prof_format prof_callgrind_format;
#endif
