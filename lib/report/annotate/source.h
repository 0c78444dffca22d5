/* Finds and reads the source files that a profile names. Zero it and set the options. */
#ifndef PROF_REPORT_ANNOTATE_SOURCE_H
#define PROF_REPORT_ANNOTATE_SOURCE_H
#include "base/map.h"
#include "report/annotate/annotate.h"

struct prof_source_file {
	const struct prof_name *path; /* where it was found, or NULL */
	const char *refusal;	      /* why a file that is there was not read, or NULL */
	struct prof_text *lines;      /* from line 1 */
	size_t line_count, line_capacity;
};

struct prof_source_files {
	const struct prof_annotate_options *options;

	struct prof_source_file *files;
	size_t count, capacity;
	struct prof_map by_name;
	struct prof_arena texts;
	struct prof_buf mapped, path;
};

/* Valid until the next call; NULL if memory ran out. */
const struct prof_source_file *prof_source_files_get(struct prof_source_files *files,
						     const struct prof_name *name);
void prof_source_files_free(struct prof_source_files *files);
#endif
