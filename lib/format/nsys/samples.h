/* The stacks that Nsight Systems samples on the CPU. */
#ifndef PROF_FORMAT_NSYS_SAMPLES_H
#define PROF_FORMAT_NSYS_SAMPLES_H
#include "format/nsys/names.h"
#include "trace/timeline.h"

/* The timeline, which is finished, knows the last names of the threads. */
int prof_nsys_put_samples(struct prof_nsys_names *names, const struct prof_timeline *timeline,
			  struct prof_sink *sink, struct prof_error *err);
#endif
