/* Private to lib/record: the pools behind prof_interned_clear. */
#ifndef PROF_RECORD_INTERNED_H
#define PROF_RECORD_INTERNED_H
#include "base/pool.h"
#include "record/frame.h"

extern struct prof_pool prof_frame_pool, prof_thread_pool, prof_metric_pool;
/* What interning gives when memory has run out. Id 0 of each kind is kept for such stand-ins. */
extern const struct prof_name prof_lost_name;

/* Moves the buffer's content to memory that lasts as long as the pools. False if memory ran out. */
bool prof_interned_keep(struct prof_buf *text, struct prof_text *kept);
#endif
