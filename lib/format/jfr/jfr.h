/* Java Flight Recorder files, of the JDK and of async-profiler. */
#ifndef PROF_FORMAT_JFR_JFR_H
#define PROF_FORMAT_JFR_JFR_H
#include "format/format.h"

extern const struct prof_format prof_jfr_format;
#endif
