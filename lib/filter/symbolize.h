/* Names the unresolved frames of any records, and with `lines` adds what DWARF knows. */
#ifndef PROF_FILTER_SYMBOLIZE_H
#define PROF_FILTER_SYMBOLIZE_H
#include "record/sink.h"

#define PROF_NO_LINES_FOUND "lines need the profiled programs, with debug information; see --symfs"

struct prof_sink *prof_symbolize_new(bool lines, struct prof_sink *next);
/* Only adds lines, to the named frames of stacks. It may stand behind analysis/cost.h. */
struct prof_sink *prof_lines_filter_new(struct prof_sink *next);
#endif
