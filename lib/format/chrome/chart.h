/* Draws timed samples as a flame chart: on each thread, a frame that neighbouring samples share is
 * one span. Zeroed is empty. */
#ifndef PROF_FORMAT_CHROME_CHART_H
#define PROF_FORMAT_CHROME_CHART_H
#include "base/map.h"
#include "format/chrome/writer.h"

#define PROF_CHROME_RECENT_GAPS 15

struct prof_chrome_charts {
	const struct prof_metric *metric; /* of the first timed sample */
	int64_t nanoseconds;		  /* in one of its unit; 0 if that is no time */
	uint64_t other_samples;		  /* those that were left out for their metric or sign */
	uint64_t stackless_samples;

	struct prof_chrome_chart *charts;
	size_t count, capacity;
	struct prof_map by_thread;
	struct prof_num gaps[PROF_CHROME_RECENT_GAPS];
	uint64_t gap_count;
	struct prof_buf amount_key, attrs;
};

int prof_chrome_charts_add(struct prof_chrome_charts *charts, struct prof_chrome_writer *writer,
			   const struct prof_record *sample, struct prof_error *err);
/* Says that the thread has spans, so that its samples get a track of their own. */
int prof_chrome_charts_make_way(struct prof_chrome_charts *charts,
				struct prof_chrome_writer *writer, const struct prof_thread *thread,
				struct prof_error *err);
/* Closes every open span. */
void prof_chrome_charts_end(struct prof_chrome_charts *charts, struct prof_chrome_writer *writer);
void prof_chrome_charts_free(struct prof_chrome_charts *charts);
#endif
