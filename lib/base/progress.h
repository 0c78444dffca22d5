/* Tells how far a long read has come. */
#ifndef PROF_BASE_PROGRESS_H
#define PROF_BASE_PROGRESS_H
#include "base/error.h"

/* From now on a line on the terminal does, but not in the first second. */
void prof_progress_enable(void);
/* From now on this does, on any thread but one at a time. `share` is below 0 if it is unknown. A
 * failure ends the read. */
typedef int prof_progress_watcher(void *context, double share, struct prof_error *err);
void prof_progress_watch(prof_progress_watcher *watcher, void *context);
/* `size` is 0 if it is unknown. */
int prof_progress_show(const char *name, uint64_t done, uint64_t size, struct prof_error *err);
void prof_progress_clear(void);
#endif
