/* The node runs of one device. */
#ifndef PROF_FORMAT_TENSORFLOW_DEVICE_H
#define PROF_FORMAT_TENSORFLOW_DEVICE_H
#include "base/map.h"
#include "format/tensorflow/messages.pb-c.h"
#include "record/thread.h"

struct prof_tf_run {
	struct prof_text node;
	struct prof_text type; /* as its name or its label tells; or empty */
	struct prof_text op;   /* the node's name in the graph */
	const struct prof_thread *thread;
	int64_t start, all_time, op_time; /* nanoseconds */
	uint64_t offset;		  /* in the file */
};

struct prof_tf_device {
	struct prof_text name;
	const struct prof_thread *process;

	const char *origin;
	struct prof_text rest;
	Prof__Tf__NodeExecStats *stats;
	struct prof_map thread_by_id; /* to a row + 1 */
	const struct prof_thread **threads;
	size_t thread_count, thread_capacity;
};

/* From a DeviceStepStats in the file at `origin`. Close it even after a failure. */
int prof_tf_device_open(struct prof_tf_device *device, struct prof_text message, const char *origin,
			struct prof_error *err);
/* The next run of a real node, valid until the next call: 1, or 0 at the end. */
int prof_tf_device_next(struct prof_tf_device *device, struct prof_tf_run *run,
			struct prof_error *err);
void prof_tf_device_close(struct prof_tf_device *device);
#endif
