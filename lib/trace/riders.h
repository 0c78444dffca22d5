/* A timeline for sources in which an event carries its own flows and counters. These ride on the
 * interval while it is sorted, and then become marks and values. So a flow's mark follows the enter
 * of its own span, on whichever lane that lands and whatever else starts at that time.
 *
 *	prof_ride_init(&ride, sink);
 *	... on any thread: prof_ride_flow(batch, ...), batch->attrs, then prof_ride_add(batch, ...)
 *... prof_ride_take(&ride, batch, err);	for each batch, in the input's order
 *	prof_ride_finish(&ride, hash, err);
 *	prof_ride_free(&ride); */
#ifndef PROF_TRACE_RIDERS_H
#define PROF_TRACE_RIDERS_H
#include "trace/flow.h"
#include "trace/timeline.h"

struct prof_flow_rider {
	const struct prof_frame *name; /* of the mark */
	uint64_t space, id;	       /* both together tell the flow */
	/* A start is dropped if nothing follows from it, or if the flow has had its start. */
	enum prof_flow_role role;
	/* For an end on a point: each outermost span from here to prof_ride_region_end is one too.
	 */
	bool opens_region;
};

/* Zeroed is empty. */
struct prof_ride_batch {
	struct prof_buf attrs; /* of the next interval */
	struct prof_buf riders, effects;
	struct prof_timeline_batch intervals;
};

struct prof_ride {
	struct prof_sink sink;
	struct prof_timeline timeline;
	bool wants_attrs; /* if not, add neither attrs nor riders */

	struct prof_map awaited; /* a bit for each flow that has an effect and no start so far */
	struct prof_buf id, attrs;
	size_t trace_len;
	uint32_t *depths; /* by the id of a thread's identity */
	struct prof_value *values;
	size_t depth_capacity, value_capacity;
	struct prof_value sum;
	const struct prof_thread *sum_thread, *region_thread;
	struct prof_flow_rider region;
	uint32_t region_depth;
};

/* These four add to the next interval. Only a point can have a reading, or a change: that is added
 * to the thread's earlier ones, which must all be of one metric. */
void prof_ride_flow(struct prof_ride_batch *batch, const struct prof_flow_rider *flow);
void prof_ride_region_end(struct prof_ride_batch *batch);
void prof_ride_reading(struct prof_ride_batch *batch, struct prof_value reading);
void prof_ride_change(struct prof_ride_batch *batch, struct prof_value change);
/* Sets the interval's attrs, and empties those of the batch. */
void prof_ride_add(struct prof_ride_batch *batch, struct prof_interval *interval);
/* For a span that overlaps or repeats the work of others: a mark with its `duration`. */
void prof_ride_add_as_mark(struct prof_ride_batch *batch, struct prof_interval *span,
			   bool wants_attrs);
/* For a span that is to take an extra lane of its thread, and hold no other. */
void prof_ride_add_async(struct prof_ride_batch *batch, struct prof_interval *span, uint64_t id);
void prof_ride_batch_free(struct prof_ride_batch *batch);

/* It must not move afterwards. */
void prof_ride_init(struct prof_ride *ride, struct prof_sink *sink);
int prof_ride_take(struct prof_ride *ride, struct prof_ride_batch *batch, struct prof_error *err);
/* The hash is of what sets this trace apart from others. */
int prof_ride_finish(struct prof_ride *ride, uint64_t trace_hash, struct prof_error *err);
void prof_ride_free(struct prof_ride *ride);
#endif
