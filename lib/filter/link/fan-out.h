/* For a filter that writes only once its input has ended, when no decoder's threads are left to
 * share the work. One thread at a time makes the records, and the others write them, or if
 * the next sink has no fork of its own, take them there in turn. */
#ifndef PROF_FILTER_LINK_FAN_OUT_H
#define PROF_FILTER_LINK_FAN_OUT_H
#include "record/sink.h"

/* It passes records on as they come, except during a run. */
struct prof_sink *prof_fan_out_new(struct prof_sink *next);
/* Calls `make`, whose records are to end up in `fan_out`, for as long as it returns 1. */
int prof_fan_out_run(struct prof_sink *fan_out, int (*make)(void *context, struct prof_error *err),
		     void *context, struct prof_error *err);
#endif
