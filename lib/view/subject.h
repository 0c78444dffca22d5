/* An input in a form that can be read again and again: an indexed stream, or files without times.
 */
#ifndef PROF_VIEW_SUBJECT_H
#define PROF_VIEW_SUBJECT_H
#include "run/run.h"

/* Zero it, and set the paths. None means standard input. */
struct prof_subject {
	const char *const *paths;
	size_t path_count;

	const char *indexed; /* its path, or NULL if the files themselves are read */
	bool is_merged;	     /* from inputs that were put on one timeline */
	struct prof_output copy;
	char copy_path[32];
};

/* Copies it to TMPDIR if need be. */
int prof_subject_prepare(struct prof_subject *subject, struct prof_run *run);
/* The files to read, and the input options for them. */
struct prof_subject_files {
	const char *const *paths;
	size_t count;
	struct prof_request request;
} prof_subject_files(const struct prof_subject *subject, const struct prof_request *given);
void prof_subject_free(struct prof_subject *subject);
#endif
