/* Gives threads ids that viewers tell apart. Perfetto holds 32 bits of a number and takes any other
 * for a missing id, and it lets text replace the thread's name; speedscope takes all text for one
 * id. Zeroed is empty. */
#ifndef PROF_TRACE_NUMBERING_H
#define PROF_TRACE_NUMBERING_H
#include "base/map.h"
#include "record/thread.h"

struct prof_numbering {
	bool is_from_chrome; /* the input is a trace, whose ids stay as long as they are distinct */
	/* For Perfetto's protobuf, where each id must be given, 0 is the kernel's idle task, and
	 * the 32 bits have a sign. */
	bool needs_positive;
	bool needs_unique_tids; /* from now on, also among processes */

	struct prof_map by_pid; /* its new number plus one, by the id of the name */
	struct prof_map taken_pids, taken_tids, taken_tracks; /* as Perfetto will see them */
	uint32_t new_pids, new_tids;
};

/* These two give the number to write in place of the id, or 0 if the id stays. */

/* Sets *is_new if the process was not known. */
uint32_t prof_number_process(struct prof_numbering *numbering, const struct prof_name *pid,
			     bool *is_new);
/* Takes a track for the thread; call it once for each. `pid` is from the call above. */
uint32_t prof_number_thread(struct prof_numbering *numbering, const struct prof_thread *thread,
			    uint32_t pid);
/* True if a thread of any process has this tid. */
bool prof_tid_is_taken(const struct prof_numbering *numbering, int64_t tid);
/* A tid that no thread has. */
uint32_t prof_new_tid(struct prof_numbering *numbering);
/* False if the id is replaced even where no other thread is in its way. */
bool prof_may_keep_id(const struct prof_numbering *numbering, const struct prof_name *id);
/* True if the id is a number, in its plain spelling. */
bool prof_id_is_number(struct prof_text id, int64_t *number);
void prof_numbering_free(struct prof_numbering *numbering);
#endif
