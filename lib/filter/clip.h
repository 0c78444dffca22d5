/* Keeps what lies inside windows of time. A span that crosses a window's edge is closed or opened
 * there, with its parents, so each window's records stand alone. */
#ifndef PROF_FILTER_CLIP_H
#define PROF_FILTER_CLIP_H
#include "record/sink.h"

/* From start up to, but without, end. */
struct prof_window {
	struct prof_num start, end;
	struct prof_sink *sink; /* for its records */
};

/* Windows that do not overlap. */
struct prof_windows {
	void *context;
	/* The first window that ends after `time`: 1, or 0 if there is none. */
	int (*find)(void *context, struct prof_num time, struct prof_window *window,
		    struct prof_error *err);
};

/* `next` gets what only describes: metas, and marks without a time. */
struct prof_sink *prof_clip_new(struct prof_windows windows, struct prof_sink *next);
/* From now on it asks at each enter, with the windows' context, whether to keep that span whole
 * wherever it lies: 1, 0 or -1. Outside the windows such a span goes to `next`, with its parents
 * for as long as it lasts. */
void prof_clip_keep_whole(struct prof_sink *clip,
			  int (*ask)(void *context, struct prof_error *err));

/* Fails for a sample or arc without a time, which belongs to no window. */
int prof_clip_check(const struct prof_record *rec, struct prof_error *err);
#endif
