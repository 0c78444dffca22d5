/* Writes spans: as B and E, or as the X or async events that they came from. */
#ifndef PROF_FORMAT_CHROME_SLICES_H
#define PROF_FORMAT_CHROME_SLICES_H
#include "analysis/spans.h"
#include "format/chrome/writer.h"

struct prof_chrome_slices {
	const struct prof_metric *cpu_time;

	struct prof_chrome_writer *writer;
	struct prof_spans complete; /* the X events; a span's note is the number of its place */
	struct prof_spans begun;    /* the B events, without their times */
	uint64_t dropped;
	/* Of the record at hand. */
	struct prof_record edge;
	struct prof_num time;
	struct prof_chrome_stamp stamp;
};

/* X and async events may cross each other, so they go back to the thread that they came from. */
static inline enum prof_chrome_track prof_chrome_track_of(const struct prof_record *span)
{
	char phase = prof_chrome_phase_of(span->attrs);
	return phase == 'X' || phase == 'b' || phase == 'S' ? PROF_CHROME_FIRST_LANE
							    : PROF_CHROME_OWN_LANE;
}

void prof_chrome_slices_init(struct prof_chrome_slices *slices, struct prof_chrome_writer *writer);
/* `thread` comes from prof_chrome_use_thread. */
int prof_chrome_slices_put(struct prof_chrome_slices *slices, const struct prof_record *span,
			   const struct prof_thread *thread, struct prof_error *err);
/* An open X event is closed, and an open B stays open. */
int prof_chrome_slices_end_input(struct prof_chrome_slices *slices, struct prof_error *err);
void prof_chrome_slices_free(struct prof_chrome_slices *slices);
#endif
