/* Writes spans: as B and E, or as the X or async events that they came from. */
#ifndef PROF_FORMAT_CHROME_SLICES_H
#define PROF_FORMAT_CHROME_SLICES_H
#include "analysis/spans.h"
#include "format/chrome/ties.h"
#include "format/chrome/writer.h"

/* X and async events may cross each other, so they go back to the thread that they came from. */
static inline enum prof_chrome_track prof_chrome_track_of(const struct prof_record *span,
							  enum prof_chrome_form form)
{
	char phase = prof_chrome_phase_of(span->attrs);
	return (phase == 'X' && form == PROF_CHROME_COMPLETE) || phase == 'b' || phase == 'S'
		       ? PROF_CHROME_FIRST_LANE
		       : PROF_CHROME_OWN_LANE;
}

struct prof_chrome_slices {
	const struct prof_metric *cpu_time;

	struct prof_chrome_writer *writer;
	struct prof_spans complete; /* the X events; a span's note is the number of its place */
	/* The B events, without their times. The memo of one that was an X is 1 plus the depth in
	 * `complete` at which it began. */
	struct prof_spans begun;
	uint64_t dropped;
	bool has_changed_form; /* some X is written as B and E */
	/* Of the record at hand. */
	struct prof_record edge;
	struct prof_num time;
	struct prof_chrome_stamp stamp;
};

void prof_chrome_slices_init(struct prof_chrome_slices *slices, struct prof_chrome_writer *writer);
/* The form of a span for which prof_chrome_ties chose none; for async ones there is none. */
enum prof_chrome_form prof_chrome_slices_form(struct prof_chrome_slices *slices,
					      const struct prof_record *span);
/* `thread` comes from prof_chrome_use_thread. */
int prof_chrome_slices_put(struct prof_chrome_slices *slices, const struct prof_record *span,
			   enum prof_chrome_form form, const struct prof_thread *thread,
			   struct prof_error *err);
/* An open X event is closed, and an open B stays open. */
int prof_chrome_slices_end_input(struct prof_chrome_slices *slices, struct prof_error *err);
void prof_chrome_slices_free(struct prof_chrome_slices *slices);
#endif
