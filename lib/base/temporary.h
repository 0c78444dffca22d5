/* Files that must not outlive the run, however it ends. */
#ifndef PROF_BASE_TEMPORARY_H
#define PROF_BASE_TEMPORARY_H
#include "base/error.h"
#include "base/text.h"

/* A descriptor on a nameless file in TMPDIR, or -1. */
int prof_spill_open(struct prof_error *err);
/* Whole writes and reads at an offset of such a file. A failure names TMPDIR. */
int prof_spill_write(int fd, uint64_t offset, struct prof_text data, struct prof_error *err);
int prof_spill_read(int fd, uint64_t offset, void *to, size_t len, struct prof_error *err);

/* Makes a hidden file, open as *fd, or with a NULL fd a directory, beside `path`, with the usual
 * permissions. Returns its path, or NULL. A fatal signal removes it. */
char *prof_temporary_create(const char *path, int *fd, struct prof_error *err);
/* Makes a directory under its own name, to be removed only while it is empty. NULL sets errno. */
char *prof_temporary_directory(const char *path);
/* Removes whatever is still there, with its content, and frees the path. Accepts NULL. */
void prof_temporary_remove(char *temporary);
/* Only frees the path. Accepts NULL. */
void prof_temporary_keep(char *temporary);
#endif
