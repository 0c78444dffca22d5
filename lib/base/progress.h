/* A line on the terminal that tells how far a long read has come. */
#ifndef PROF_BASE_PROGRESS_H
#define PROF_BASE_PROGRESS_H
#include <stdint.h>

/* Off until this is called. Nothing shows in the first second. */
void prof_progress_enable(void);
void prof_progress_show(const char *name, uint64_t done, uint64_t size);
void prof_progress_clear(void);
#endif
