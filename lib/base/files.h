/* Many output files, which appear all or none. One is open at a time. Zeroed is empty. */
#ifndef PROF_BASE_FILES_H
#define PROF_BASE_FILES_H
#include "base/output.h"

struct prof_files {
	struct prof_output **items;
	size_t count, capacity;
	char *new_directory; /* to remove after a failure; or NULL */
};

/* Makes the directory for them, unless it exists. */
int prof_files_make_directory(struct prof_files *files, const char *path, struct prof_error *err);
/* A further file, to write and close; NULL on failure. */
struct prof_output *prof_files_open(struct prof_files *files, const char *path, bool gzip,
				    struct prof_error *err);
/* Puts the files in place and lists them on standard output. */
int prof_files_commit(struct prof_files *files, struct prof_error *err);
/* Discards what was not committed. */
void prof_files_free(struct prof_files *files);
#endif
