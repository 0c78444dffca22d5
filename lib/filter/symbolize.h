/* Names the unresolved frames of any records, and with --lines adds what DWARF knows. */
#ifndef PROF_FILTER_SYMBOLIZE_H
#define PROF_FILTER_SYMBOLIZE_H
#include "record/sink.h"

struct prof_sink *prof_symbolize_new(struct prof_sink *next);
#endif
