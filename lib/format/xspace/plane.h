/* All of a plane but its events. The names of these follow them in the file, so a plane is read
 * twice: this is the first pass, which finds where the events are. */
#ifndef PROF_FORMAT_XSPACE_PLANE_H
#define PROF_FORMAT_XSPACE_PLANE_H
#include "format/xspace/cursor.h"
#include "format/xspace/stats.h"
#include "record/sink.h"

#define PROF_XLINE_EVENT 4

enum prof_xline_role {
	PROF_XLINE_THREAD,
	PROF_XLINE_STREAM, /* of a GPU */
	/* The lines of one core of a TPU, which nest as one thread. */
	PROF_XLINE_MODULES,
	PROF_XLINE_OPS,
	PROF_XLINE_SCOPES,
	PROF_XLINE_VIEW, /* repeats or overlaps the time of other lines */
	PROF_XLINE_COUNTERS,
};

struct prof_xline {
	int64_t id, start; /* in nanoseconds; its events' offsets count from there */
	const struct prof_name *name, *display_name;
	/* See format/xspace/lines.h. */
	enum prof_xline_role role;
	const struct prof_thread *thread;
};

/* What the events with one id have in common. */
struct prof_xevent_kind {
	const struct prof_frame *frame;
	struct prof_text attrs;
	uint64_t program;
	bool is_async, starts_region, ends_region;
	struct prof_xevent_kind *next;
};

/* Zeroed is empty. */
struct prof_xplane {
	const struct prof_name *name;
	uint64_t pid;	    /* of the process that it was recorded in, or 0 */
	int64_t start_date; /* of the whole profile, or 0 */

	struct prof_xline *lines; /* those with events */
	/* Each holds some fields of one line. */
	struct prof_xrun {
		size_t line;
		struct prof_stretch stretch;
	} * runs;
	size_t line_count, line_capacity, run_count, run_capacity;

	struct prof_xstat_kinds stat_kinds;
	struct prof_map event_kinds;
	struct prof_xevent_kind *last_kind;
	struct prof_arena arena;
	struct prof_buf attrs, description;
};

/* Also puts the descriptions of events that are too long to repeat on each. */
int prof_xplane_read(struct prof_xplane *plane, struct prof_cursor *cursor,
		     struct prof_stretch stretch, struct prof_sink *sink, struct prof_error *err);
void prof_xplane_free(struct prof_xplane *plane);

/* The frame of a function that is told from its namesakes by the module, if that is not empty. */
const struct prof_frame *prof_xspace_frame(const struct prof_name *name, struct prof_text module,
					   unsigned wants);
#endif
