/* Pairs the marks of flows, which may come in any order and number. A flow's start is a message to
 * each of its other marks, and each step is one to its first end. */
#ifndef PROF_TRACE_MESSAGES_H
#define PROF_TRACE_MESSAGES_H
#include "base/sorter.h"
#include "record/record.h"

/* One end of a message. The process is the caller's own number. */
struct prof_endpoint {
	struct prof_num time;
	uint32_t process;
};

/* Zeroed is empty. */
struct prof_messages {
	struct prof_sorter marks;
	uint64_t count, early; /* once paired: all, and those that arrive before they were sent */
};

typedef int prof_message_visit(void *context, struct prof_endpoint send,
			       struct prof_endpoint receive, struct prof_error *err);

/* Ignores a record that is no timed mark of a flow. */
int prof_messages_add(struct prof_messages *messages, const struct prof_record *rec,
		      uint32_t process, struct prof_error *err);
/* Counts the messages, and shows each to `visit` unless that is NULL. */
int prof_messages_pair(struct prof_messages *messages, prof_message_visit *visit, void *context,
		       struct prof_error *err);
void prof_messages_free(struct prof_messages *messages);
#endif
