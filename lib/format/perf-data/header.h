/* What a recording says about itself. A file has it before and after its records, and a pipe has
 * it in records of their own. Zeroed is empty. */
#ifndef PROF_FORMAT_PERF_DATA_HEADER_H
#define PROF_FORMAT_PERF_DATA_HEADER_H
#include "format/perf-data/events.h"
#include "format/perf-data/reader.h"
#include "format/perf-data/tracepoints.h"

struct prof_perf_header {
	struct prof_perf_events events;
	struct prof_perf_tracepoints tracepoints;
	/* NULL if unknown. The first two are as uname gives them. */
	const struct prof_name *machine, *release, *kernel_build_id;
	bool is_unfinished; /* perf never came to write the size and the end */

	const struct prof_name **build_ids; /* by the id of a path's name; empty if in doubt */
	size_t build_id_capacity;
};

bool prof_perf_has_magic(struct prof_text start);
/* Reads what can be known before the first record, and leaves the reader there. */
int prof_perf_header_read(struct prof_perf_header *header, struct prof_perf_reader *reader,
			  struct prof_error *err);
/* Takes in a record of one of perf's own types. */
int prof_perf_header_update(struct prof_perf_header *header, const struct prof_perf_record *record,
			    struct prof_error *err);
/* Or NULL. */
const struct prof_name *prof_perf_build_id_of(const struct prof_perf_header *header,
					      const struct prof_name *path);
/* From the 20 bytes that records have for it. */
const struct prof_name *prof_perf_build_id(struct prof_text field, size_t len);
void prof_perf_header_free(struct prof_perf_header *header);
#endif
