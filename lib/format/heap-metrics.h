/* What every heap profiler's numbers are called, so that any two heaps compare. */
#ifndef PROF_FORMAT_HEAP_METRICS_H
#define PROF_FORMAT_HEAP_METRICS_H
#include "record/sink.h"

enum prof_heap_measure {
	PROF_PEAK_SPACE,  /* live when the whole heap was largest */
	PROF_INUSE_SPACE, /* live at the dump, or at the end of the run */
	PROF_INUSE_OBJECTS,
	PROF_ALLOC_SPACE, /* ever allocated */
	PROF_ALLOC_OBJECTS,
	PROF_HEAP_MEASURES,
};

/* Gives values[first..last] their metrics, and no amounts. */
void prof_heap_values(struct prof_value values[PROF_HEAP_MEASURES], enum prof_heap_measure first,
		      enum prof_heap_measure last);
/* The same, and declares those metrics. */
int prof_put_heap_metrics(struct prof_sink *sink, struct prof_value values[PROF_HEAP_MEASURES],
			  enum prof_heap_measure first, enum prof_heap_measure last,
			  struct prof_error *err);
#endif
