/* V8's .cpuprofile, as Node, Deno, Bun and DevTools write it, with flat or nested nodes. */
#ifndef PROF_FORMAT_CPUPROFILE_CPUPROFILE_H
#define PROF_FORMAT_CPUPROFILE_CPUPROFILE_H
#include "format/format.h"

extern const struct prof_format prof_cpuprofile_format;
#endif
