/* What the rest of the library needs to know of atrace's keys. */
#ifndef PROF_FORMAT_FTRACE_DIALECT_H
#define PROF_FORMAT_FTRACE_DIALECT_H
#include "format/dialect.h"

extern const struct prof_dialect prof_ftrace_dialect;
#endif
