#include "record/sink.h"

#include "record/replay.h"

void *prof_sink_new(size_t size, const struct prof_sink *methods)
{
	struct prof_sink *sink = prof_alloc(1, size);
	if (sink)
		*sink = *methods;
	return sink;
}

void *prof_filter_new(size_t size, const struct prof_sink *methods, struct prof_sink *next)
{
	struct prof_sink *sink = next ? prof_sink_new(size, methods) : NULL;
	if (!sink) {
		prof_sink_destroy(next);
		return NULL;
	}
	sink->next = next;
	if (sink->allows & ~next->allows & PROF_ALLOW_THREADS_APART)
		sink->fork = NULL;
	sink->allows &= next->allows;
	sink->wants |= next->wants | PROF_WANT_NO_VERBATIM;
	return sink;
}

void prof_filter_keep_verbatim(struct prof_sink *filter)
{
	filter->wants &= filter->next->wants | ~(unsigned)PROF_WANT_NO_VERBATIM;
}

int prof_sink_end_input(struct prof_sink *sink, struct prof_error *err)
{
	for (; sink; sink = sink->next)
		if (sink->end_input && sink->end_input(sink, err) < 0)
			return -1;
	return 0;
}

int prof_sink_finish(struct prof_sink *sink, struct prof_error *err)
{
	for (; sink; sink = sink->next)
		if (prof_memory_check(err) < 0 || (sink->finish && sink->finish(sink, err) < 0))
			return -1;
	return prof_memory_check(err);
}

void prof_sink_destroy(struct prof_sink *sink)
{
	while (sink) {
		struct prof_sink *next = sink->next;
		if (sink->release)
			sink->release(sink);
		free(sink);
		sink = next;
	}
}

struct prof_sink *prof_sink_fork(struct prof_sink *sink)
{
	return sink->fork && !(sink->allows & PROF_ALLOW_THREADS_APART) ? sink->fork(sink)
									: prof_replay_new(sink);
}
