/* The text that ptrace-sampler writes about an i386 process. */
#ifndef PROF_FORMAT_PTRACE_SAMPLER_PTRACE_SAMPLER_H
#define PROF_FORMAT_PTRACE_SAMPLER_PTRACE_SAMPLER_H
#include "format/format.h"

extern const struct prof_format prof_ptrace_sampler_format;
#endif
