/* Draws timed samples as a flame chart: on each thread, a frame that neighbouring samples share is
 * one span. Each further metric has threads of its own. Set the pen and zero the rest. */
#ifndef PROF_TRACE_CHART_H
#define PROF_TRACE_CHART_H
#include "base/map.h"
#include "record/record.h"

enum prof_chart_manner {
	PROF_CHART_REOPENS = 1, /* a span of the same name follows at once */
	PROF_CHART_REPEATS = 2, /* its time is also that of spans, or of another metric's chart */
};

struct prof_chart_pen {
	void *context;
	/* The thread to draw on from this time on, or NULL if memory ran out. */
	const struct prof_thread *(*place)(void *context, const struct prof_thread *thread,
					   bool is_beside_spans, struct prof_num time);
	/* Takes an enter or a leave on such a thread. */
	void (*draw)(void *context, const struct prof_record *edge, unsigned manner);
};

struct prof_charts {
	struct prof_chart_pen pen;

	const struct prof_metric *first_metric; /* which is drawn on the threads themselves */
	uint64_t negative_samples;
	bool has_spans;
	struct prof_chart *charts;
	size_t count, capacity;
	struct prof_map by_thread; /* and metric, for the further ones */
	struct prof_gauge *gauges; /* by the metric's id */
	size_t gauge_capacity;
	struct prof_buf text, attrs;
};

int prof_charts_add(struct prof_charts *charts, const struct prof_record *sample,
		    struct prof_error *err);
/* Says that the thread has spans, so that its samples are placed beside them. */
int prof_charts_make_way(struct prof_charts *charts, const struct prof_thread *thread,
			 struct prof_error *err);
/* Closes every open span, and warns of what was left out. */
void prof_charts_end(struct prof_charts *charts);
void prof_charts_free(struct prof_charts *charts);
#endif
