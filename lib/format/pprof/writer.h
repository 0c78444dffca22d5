/* Writes pprof files from a summary. Each file gets only the strings and rows that it refers to. */
#ifndef PROF_FORMAT_PPROF_WRITER_H
#define PROF_FORMAT_PPROF_WRITER_H
#include "base/output.h"
#include "format/pprof/locations.h"
#include "format/pprof/summary.h"

struct prof_pprof_writer {
	struct prof_pprof_summary *summary;
	struct prof_pprof_locations locations;
	uint32_t *rows; /* all of the summary's, in the order in which they pack best */

	struct prof_pprof_column {
		struct prof_pprof_type type;
		uint32_t sums_column;
		struct prof_rounder rounder;
	} * columns;
	uint32_t column_count;

	struct prof_text *labels_by_tag; /* once written */
	struct prof_arena label_arena;
	struct prof_buf sample, part;

	/* Of the present file. */
	struct prof_output *out;
	const struct prof_pprof_process *process; /* NULL if the file is for all */
	struct prof_set strings;
};

/* Free it even after a failure. */
int prof_pprof_writer_init(struct prof_pprof_writer *writer, struct prof_pprof_summary *summary,
			   struct prof_error *err);
/* Writes a file with these rows, which are all, or else all those of the process. */
int prof_pprof_write(struct prof_pprof_writer *writer, const uint32_t *rows, size_t count,
		     const struct prof_pprof_process *process, struct prof_output *out,
		     struct prof_error *err);
void prof_pprof_writer_free(struct prof_pprof_writer *writer);

/* The steps of prof_pprof_write that have files of their own. */
int prof_pprof_write_header(struct prof_pprof_writer *writer, struct prof_error *err);
int prof_pprof_write_tables(struct prof_pprof_writer *writer, struct prof_error *err);

static inline int64_t prof_pprof_add_name(struct prof_pprof_writer *writer,
					  const struct prof_name *name)
{
	return prof_pprof_add_string(&writer->strings, prof_name_text(name));
}
#endif
