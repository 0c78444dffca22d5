/* Draws timed samples as a flame chart: on each thread, a frame that neighbouring samples share is
 * one span. Each further metric has tracks of its own. Zeroed is empty. */
#ifndef PROF_FORMAT_CHROME_CHART_H
#define PROF_FORMAT_CHROME_CHART_H
#include "base/map.h"
#include "format/chrome/writer.h"

struct prof_chrome_charts {
	const struct prof_metric *first_metric; /* which is drawn on the threads themselves */
	uint64_t negative_samples;

	struct prof_chrome_chart *charts;
	size_t count, capacity;
	struct prof_map by_thread;	  /* and metric, for the further ones */
	struct prof_chrome_gauge *gauges; /* by the metric's id */
	size_t gauge_capacity;
	struct prof_buf text, attrs;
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
