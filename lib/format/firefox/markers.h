/* Markers become spans and marks, with their data as the attr `args`. */
#ifndef PROF_FORMAT_FIREFOX_MARKERS_H
#define PROF_FORMAT_FIREFOX_MARKERS_H
#include "format/firefox/profile.h"
#include "trace/timeline.h"

/* Set the first two, and zero the rest. */
struct prof_fx_markers {
	struct prof_fx_profile *profile;
	struct prof_timeline timeline;
	uint32_t thread_count;
	struct prof_buf data, args, attrs;
};

/* Adds those of one thread, later by `shift`. */
int prof_fx_markers_add(struct prof_fx_markers *markers, const struct prof_fx_process *process,
			struct prof_fx_thread *from, const struct prof_thread *thread,
			int64_t shift, struct prof_error *err);
void prof_fx_markers_free(struct prof_fx_markers *markers);
#endif
