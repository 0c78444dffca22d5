/* Perfetto's protocol buffer, as Chromium, Android and the tracing libraries write it. */
#ifndef PROF_FORMAT_PERFETTO_PERFETTO_H
#define PROF_FORMAT_PERFETTO_PERFETTO_H
#include "format/format.h"

extern const struct prof_format prof_perfetto_format;
#endif
