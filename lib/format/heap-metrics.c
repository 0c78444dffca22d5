#include "format/heap-metrics.h"

#include "record/meta.h"

void prof_heap_values(struct prof_value values[PROF_HEAP_MEASURES], enum prof_heap_measure first,
		      enum prof_heap_measure last)
{
	static const char *const columns[PROF_HEAP_MEASURES] = {
		[PROF_PEAK_SPACE] = "peak_space:bytes",
		[PROF_INUSE_SPACE] = "inuse_space:bytes",
		[PROF_INUSE_OBJECTS] = "inuse_objects:count",
		[PROF_ALLOC_SPACE] = "alloc_space:bytes",
		[PROF_ALLOC_OBJECTS] = "alloc_objects:count",
	};
	for (size_t i = first; i <= last; i++)
		values[i] = (struct prof_value){ .metric = prof_metric_parse(
							 prof_text_of(columns[i])) };
}

int prof_put_heap_metrics(struct prof_sink *sink, struct prof_value values[PROF_HEAP_MEASURES],
			  enum prof_heap_measure first, enum prof_heap_measure last,
			  struct prof_error *err)
{
	prof_heap_values(values, first, last);
	for (size_t i = first; i <= last; i++)
		if (prof_put_meta_metric(sink, values[i].metric, err) < 0)
			return -1;
	return 0;
}
