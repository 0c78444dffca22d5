/* Lets a decoder whose work cannot be divided run beside its sink, on a thread of its own. */
#ifndef PROF_FORMAT_PRODUCER_H
#define PROF_FORMAT_PRODUCER_H
#include "record/sink.h"

struct prof_producer {
	void *context;
	/* Puts the next few hundred records: 1, or 0 if those were the last. */
	int (*produce)(void *context, struct prof_sink *sink, struct prof_error *err);
	bool may_use_threads;
};

/* The sink gets every record that was put before a failure, with threads or without. */
int prof_producer_run(const struct prof_producer *producer, struct prof_sink *sink,
		      struct prof_error *err);
#endif
