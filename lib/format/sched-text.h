/* The fields of the scheduler's tracepoints, as the kernel prints them and as trace-cmd does. perf
 * uses either spelling, by whether it finds trace-cmd's plugins. */
#ifndef PROF_FORMAT_SCHED_TEXT_H
#define PROF_FORMAT_SCHED_TEXT_H
#include <stdint.h>

#include "base/text.h"

struct prof_sched_task {
	struct prof_text comm;
	uint32_t tid;
};

struct prof_sched_switch {
	struct prof_sched_task prev, next;
	struct prof_text state; /* of prev, in letters */
};

/* Each takes the text after the event's name, and is false if that is in neither spelling. */
bool prof_sched_read_switch(struct prof_text fields, struct prof_sched_switch *event);
/* For sched_waking, sched_wakeup and sched_wakeup_new. */
bool prof_sched_read_wake(struct prof_text fields, struct prof_sched_task *woken);
#endif
