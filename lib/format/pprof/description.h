/* What the metas of all inputs say that a pprof file can hold. Zeroed is empty. */
#ifndef PROF_FORMAT_PPROF_DESCRIPTION_H
#define PROF_FORMAT_PPROF_DESCRIPTION_H
#include "base/set.h"
#include "record/mappings.h"

#define PROF_PPROF_HAS_UNKNOWN (-1)

struct prof_pprof_type {
	const struct prof_metric *metric;
	const struct prof_name *type, *unit; /* as pprof is to spell them */
	int64_t order;
};

struct prof_pprof_comment {
	const struct prof_name *text;
	size_t next; /* the next comment on the same process + 1, or 0 */
};

/* Comments that concern no process are kept with the one whose pid is empty. */
struct prof_pprof_process {
	const struct prof_name *pid, *name;
	bool is_pooled;			    /* its threads are not to be told apart */
	size_t first_comment, last_comment; /* + 1, or 0 */
};

struct prof_pprof_description {
	struct prof_pprof_type *types; /* as declared, one to a name */
	size_t type_count;
	struct prof_pprof_type period_type; /* its metric is NULL if there is none */
	int64_t period, start, duration;
	const struct prof_name *default_metric, *doc_url, *drop_frames, *keep_frames;

	struct prof_pprof_comment *comments;
	size_t comment_count;
	struct prof_pprof_process *processes;
	uint32_t process_count;
	struct prof_mappings mappings;
	int *mapping_has; /* by row: enum prof_pprof_has, or PROF_PPROF_HAS_UNKNOWN */

	uint64_t inputs, other_inputs; /* the second counts those that are not pprof */
	uint64_t profiles, profiles_with_same_names;

	size_t type_capacity, comment_capacity, process_capacity, has_capacity, told_by_capacity;
	struct prof_map type_by_name, process_by_pid;
	struct prof_set told;
	uint64_t *told_by;
	struct prof_buf scratch;
};

int prof_pprof_describe(struct prof_pprof_description *about, const struct prof_record *meta,
			struct prof_error *err);
/* The number of the thread's process, which is added if need be. -1 if memory ran out. */
int64_t prof_pprof_process(struct prof_pprof_description *about, const struct prof_thread *thread);
/* How to spell a metric, and its place among the declared ones, or else after them. */
struct prof_pprof_type prof_pprof_type(const struct prof_pprof_description *about,
				       const struct prof_metric *metric);
void prof_pprof_description_free(struct prof_pprof_description *about);

/* Then our stand-ins for what pprof leaves blank are left blank again. */
static inline bool prof_pprof_is_only_source(const struct prof_pprof_description *about)
{
	return about->profiles && !about->other_inputs;
}
#endif
