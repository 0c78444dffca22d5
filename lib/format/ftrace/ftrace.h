/* The text of Linux's ftrace: as tracefs, trace-cmd report, atrace and systrace give it. */
#ifndef PROF_FORMAT_FTRACE_FTRACE_H
#define PROF_FORMAT_FTRACE_FTRACE_H
#include "format/format.h"

extern const struct prof_format prof_ftrace_format;
#endif
