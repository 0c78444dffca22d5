/* Makes records of the timed samples of a V8 CPU profile. As in DevTools, samples are put in time
 * order and each lasts until the next. */
#ifndef PROF_FORMAT_V8_SAMPLES_H
#define PROF_FORMAT_V8_SAMPLES_H
#include "format/v8/tree.h"
#include "record/sink.h"

/* V8 merges two queues of ticks, which leaves some a few places late. One that is later than this
 * is taken to be as late as the window. */
#define PROF_V8_REORDER_WINDOW 1024

struct prof_v8_sample {
	struct prof_num time; /* nanoseconds */
	int64_t node;	      /* its id */
	int32_t line;	      /* of the leaf, or 0 */
	uint32_t weight;      /* how many samples it counts for */
};

/* Zero it, then set the first group. It holds nothing that needs freeing. */
struct prof_v8_samples {
	struct prof_v8_tree *tree;
	struct prof_sink *sink;
	const struct prof_metric *duration, *count;
	const struct prof_thread *thread; /* or NULL */
	struct prof_text attrs;		  /* for every record */

	uint64_t taken, given;
	struct prof_v8_sample pending[PROF_V8_REORDER_WINDOW];
};

/* Fails if the tree lacks the node. */
int prof_v8_samples_add(struct prof_v8_samples *samples, struct prof_v8_sample sample,
			struct prof_error *err);
/* Puts what is pending. The last sample lasts until `end`, and no time if that is NULL or earlier.
 */
int prof_v8_samples_end(struct prof_v8_samples *samples, const struct prof_num *end,
			struct prof_error *err);
#endif
