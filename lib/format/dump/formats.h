/* Stacks that a tool has printed for people to read. */
#ifndef PROF_FORMAT_DUMP_FORMATS_H
#define PROF_FORMAT_DUMP_FORMATS_H
#include "format/format.h"

extern const struct prof_format prof_bpftrace_format;
extern const struct prof_format prof_bcc_format;
extern const struct prof_format prof_dtrace_format;
extern const struct prof_format prof_jstack_format;
extern const struct prof_format prof_goroutine_format;
extern const struct prof_format prof_gdb_format;
#endif
