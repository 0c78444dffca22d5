/* What the rest of the library needs to know of Perfetto's keys. */
#ifndef PROF_FORMAT_PERFETTO_DIALECT_H
#define PROF_FORMAT_PERFETTO_DIALECT_H
#include "format/dialect.h"

extern const struct prof_dialect prof_perfetto_dialect;
#endif
