/* The fork of a sink that has none of its own: it keeps records, and replays them when finished. */
#ifndef PROF_RECORD_REPLAY_H
#define PROF_RECORD_REPLAY_H
#include "record/sink.h"

/* A failure of the target is placed at the record's `line`, if it has one. */
struct prof_sink *prof_replay_new(struct prof_sink *target);
#endif
