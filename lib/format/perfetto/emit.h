/* Writes Perfetto's protobuf, as track events. */
#ifndef PROF_FORMAT_PERFETTO_EMIT_H
#define PROF_FORMAT_PERFETTO_EMIT_H
#include "base/output.h"
#include "record/sink.h"

struct prof_sink *prof_perfetto_emitter_new(struct prof_output *out);
#endif
