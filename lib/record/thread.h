/* Threads, interned as frames are. */
#ifndef PROF_RECORD_THREAD_H
#define PROF_RECORD_THREAD_H
#include "record/frame.h"

struct prof_thread {
	const struct prof_name *pid, *tid, *name; /* never NULL; any may be empty */
	uint32_t id;
	/* The nameless thread with this pid and tid: a thread that is renamed stays the same. */
	const struct prof_thread *identity;
	struct prof_text column; /* "PID/TID/NAME", escaped */
};

const struct prof_thread *prof_thread(struct prof_text pid, struct prof_text tid,
				      struct prof_text name);
const struct prof_thread *prof_thread_numbered(int64_t pid, int64_t tid, struct prof_text name);
/* The inverse of `column`; missing parts are empty. */
const struct prof_thread *prof_thread_parse(struct prof_text column);
/* Extra lane N of a thread, "TID~N". Lane 0 is the thread itself. */
const struct prof_thread *prof_thread_lane(const struct prof_thread *thread, uint32_t lane);
/* The thread that this is a lane of, or itself. */
const struct prof_thread *prof_thread_without_lane(const struct prof_thread *thread);
/* What stands for its process: the thread with its pid alone. */
const struct prof_thread *prof_thread_process(const struct prof_thread *thread);
/* By pid, tid and name, with numbers in numeric order. NULL comes first. */
int prof_thread_compare(const struct prof_thread *a, const struct prof_thread *b);
#endif
