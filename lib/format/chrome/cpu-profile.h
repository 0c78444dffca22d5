/* The CPU profiles inside a trace, as samples. */
#ifndef PROF_FORMAT_CHROME_CPU_PROFILE_H
#define PROF_FORMAT_CHROME_CPU_PROFILE_H
#include "format/chrome/trace.h"
#include "format/v8/samples.h"

/* Puts those of V8's events, which are the timeline's asides. */
int prof_chrome_put_profiles(struct prof_chrome_trace *trace, struct prof_error *err);
/* Puts those of the trace's `samples` and `stack_frames`. */
int prof_chrome_put_sample_list(struct prof_chrome_trace *trace, struct prof_error *err);

/* What the two share. A sample without a known stack is counted in *lost. */
void prof_chrome_init_samples(struct prof_v8_samples *samples, struct prof_v8_tree *tree,
			      const struct prof_chrome_trace *trace,
			      const struct prof_thread *thread);
int prof_chrome_add_sample(struct prof_v8_samples *samples, struct prof_v8_sample sample,
			   uint64_t *lost, struct prof_error *err);
#endif
