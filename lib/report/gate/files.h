/* The files of one side. Each is a run, however often and by whatever path it is named. */
#ifndef PROF_REPORT_GATE_FILES_H
#define PROF_REPORT_GATE_FILES_H
#include <sys/types.h>

#include "base/error.h"

struct prof_run_file {
	const char *path;
	dev_t device;
	ino_t inode; /* 0 if unknown */
};

struct prof_run_files {
	struct prof_run_file *list;
	size_t count, capacity;
	size_t repeats; /* names that added no file */
};

int prof_run_files_add(struct prof_run_files *files, const char *path, struct prof_error *err);
/* Fails if a file is on both sides, unless they are the same altogether. */
int prof_run_files_check_apart(const struct prof_run_files *base, const struct prof_run_files *now,
			       struct prof_error *err);
#endif
