/* What the timeline shows, from an indexed stream. Times count from the beginning of the run. */
#ifndef PROF_VIEW_BANDS_H
#define PROF_VIEW_BANDS_H
#include "trace/picture.h"
#include "view/choice.h"

/* The spans of a thread, or its samples of one metric. */
struct prof_band {
	const struct prof_thread *thread; /* or NULL */
	const struct prof_metric *metric; /* NULL for spans */
	/* The view's own. */
	uint32_t depth;
	bool is_open;
};

/* Zeroed is empty. */
struct prof_bands {
	const char *path;
	int64_t origin, length;
	struct prof_band *items; /* by thread */
	size_t count;
	struct prof_map process_names; /* by the id of a pid; filled in by painting */

	struct prof_stack_tree stacks;
	struct prof_picture picture;
	uint32_t *seams;
};

int prof_bands_open(struct prof_bands *bands, const char *path, struct prof_error *err);
/* Replaces the picture with one of these bands. */
int prof_bands_paint(struct prof_bands *bands, struct prof_band *const *shown, size_t count,
		     int64_t start, int64_t end, uint32_t columns, struct prof_error *err);
void prof_bands_free(struct prof_bands *bands);

/* One span or sample. Zeroed is none. */
struct prof_event {
	const struct prof_frame *frame;
	struct prof_num start, length;
	struct prof_value value; /* a sample's */
	struct prof_buf attrs;
};

/* Of the band's events that have this name so deep in their stack, the nearest to a time, if it is
 * within reach. */
int prof_bands_inspect(const struct prof_bands *bands, const struct prof_band *band,
		       const struct prof_name *name, uint32_t level, double time, double reach,
		       struct prof_event *event, struct prof_error *err);
#endif
