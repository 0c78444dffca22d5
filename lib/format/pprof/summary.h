/* What becomes a pprof file, or several: the sums of equal samples, and the description. */
#ifndef PROF_FORMAT_PPROF_SUMMARY_H
#define PROF_FORMAT_PPROF_SUMMARY_H
#include "analysis/stacks.h"
#include "format/pprof/description.h"
#include "format/pprof/labels.h"

struct prof_pprof_summary {
	struct prof_sink sink;
	struct prof_stacks stacks; /* tagged by `labels` */
	struct prof_pprof_labels labels;
	struct prof_pprof_description about;
	const struct prof_metric *default_metric; /* NULL without samples */

	const struct prof_thread *last_thread, *last_kept_thread;
};

/* The sink of an emitter, in a struct of `size` bytes that starts with a summary. Returns the whole
 * chain and, as *summary, its end; or NULL. For by_thread see analysis/estimate.h. */
struct prof_sink *prof_pprof_summary_new(size_t size, bool by_thread,
					 int (*finish)(struct prof_sink *, struct prof_error *),
					 struct prof_pprof_summary **summary);
#endif
