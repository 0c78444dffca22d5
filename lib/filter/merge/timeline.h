/* Passes every record on, but gives each input processes of its own: a pid that an earlier input
 * used is replaced by a new one. */
#ifndef PROF_FILTER_MERGE_TIMELINE_H
#define PROF_FILTER_MERGE_TIMELINE_H
#include "record/sink.h"

struct prof_sink *prof_timeline_new(struct prof_sink *next);
#endif
