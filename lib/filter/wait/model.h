/* What prof-wait and prof-critical share: every place where one thread depended on another.
 *
 *   gather.c   reads the records into strands
 *   ties.c     makes ties of them: the halves of dependencies
 *   match.c    joins the ties that share an id, which is what clocks.c goes by
 *   sweep.c    joins by time those that have none
 *   model.c    shows each dependency to the question, and writes its answer
 *
 * Memory follows the number of threads; all else is on tapes and in sorters. */
#ifndef PROF_FILTER_WAIT_MODEL_H
#define PROF_FILTER_WAIT_MODEL_H
#include <pthread.h>

#include "base/sorter.h"
#include "filter/wait/strand.h"
#include "record/queue.h"

enum prof_tie_kind {
	/* These have an id. The first three are as in enum prof_flow_role. */
	PROF_TIE_START,
	PROF_TIE_STEP,
	PROF_TIE_END,
	PROF_TIE_SENT, /* the call in which a send that did not block is complete */
	PROF_TIE_MEMBER,
	/* These go by time, and at equal times in this order. */
	PROF_TIE_WORK_ENDS, /* on a device */
	PROF_TIE_LAUNCH,
	PROF_TIE_GRADIENT_ENDS,
	PROF_TIE_LULL_STARTS, /* a long time without an edge, on a thread that asks for gradients */
	PROF_TIE_LOST_SEND,
	PROF_TIE_WORK_STARTS,
	PROF_TIE_SYNC,
	PROF_TIE_GRADIENT_STARTS,
	PROF_TIE_LULL_ENDS,
	PROF_TIE_WOKEN,
	PROF_TIE_COMPLETION, /* with no record of what it completed */
};

enum prof_tie_flag {
	/* Of a member, and as in enum prof_collective_role. */
	PROF_TIE_GIVES = 1 << 0,
	PROF_TIE_TAKES = 1 << 1,
	PROF_TIE_LOOSE = 1 << 2, /* it may finish before some have begun */

	PROF_TIE_SETS_OFF = 1 << 3, /* its span follows from the cause, and does not wait for it */
	PROF_TIE_MESSAGE = 1 << 4,
	PROF_TIE_BLOCKS = 1 << 5,   /* a send, until it is received; a launch, until it is done */
	PROF_TIE_LAUNCHES = 1 << 6, /* a start within a call of a GPU's runtime */
	PROF_TIE_OF_TRACE = 1 << 7, /* its id names a trace, which may have been given twice */
	PROF_TIE_LAUNCHED = 1 << 8, /* work that has a flow from its launch */
};

/* Times are by the strand's own clock. */
struct prof_tie {
	struct prof_num from;	    /* since when its span may have waited */
	struct prof_num free_since; /* since when the thread has done nothing else */
	struct prof_num at;
	struct prof_num after; /* the thread's next enter or leave, where that matters */
	struct prof_strand *strand;
	uint64_t key; /* a hash of a send's peer, a waker's TID or an NCCL kernel's name; else 0 */
	uint32_t depth; /* of its span */
	uint16_t flags;
	uint8_t kind;
};

/* The thread could not get beyond `until` before `cause` had got to `ready`. Times are corrected.
 * Most dependencies cost nothing, as the cause was in time. */
struct prof_dependency {
	struct prof_strand *strand, *cause;
	struct prof_num ready, until; /* in this order, whatever the clocks say */
	bool held_up;		      /* the thread had nothing else to do by then */
	/* The span that would wait, and since when by its own clock. 0 if it is work that is set
	 * off.
	 */
	uint32_t depth;
	struct prof_num from;
};

struct prof_wait_model;

struct prof_question {
	const char *metric;
	size_t size; /* of its own struct, which starts with the model */
	/* Dependencies come in any order. Keep what matters in `found`, which is cleared if they
	 * have to come again. */
	int (*note)(struct prof_wait_model *model, const struct prof_dependency *dependency,
		    struct prof_error *err);
	/* After the last of them. It fails if they cannot answer the question. */
	int (*settle)(struct prof_wait_model *model, struct prof_error *err);
	/* Puts the samples of the strand that the reader is on. */
	int (*answer)(struct prof_wait_model *model, struct prof_error *err);
	void (*release)(struct prof_wait_model *model);
};

struct prof_wait_model {
	const struct prof_question *question;
	struct prof_sink *out;

	pthread_mutex_t lock; /* for this group, while threads are read apart */
	struct prof_owners owners;
	struct prof_strand **strands, **by_owner; /* the first by order, once all is read */
	size_t strand_count, strand_capacity, owner_capacity;
	const struct prof_frame **frames; /* by id */
	size_t frame_capacity;
	struct prof_store store;
	struct prof_sorter ties; /* on the track of the model by id, on that of `timed` unsorted */
	struct prof_queue metas;
	uint32_t section; /* a new one begins with each input */

	uint32_t process_count;
	struct prof_sorter timed, found;
	struct prof_strand_reader reader;
	const struct prof_metric *metric;
	size_t answered; /* strands */
};

/* Takes the records. NULL as for any sink. */
struct prof_sink *prof_wait_model_new(const struct prof_question *question, struct prof_sink *next);
/* A sample on the reader's strand, with its stack unless a name for a gap is given. */
int prof_wait_model_put(struct prof_wait_model *model, struct prof_num from, struct prof_num to,
			const struct prof_frame *gap, struct prof_text attrs,
			struct prof_error *err);
/* Fails with what to record. */
int prof_wait_refuse(const char *lack, struct prof_error *err);

/* The rest is between the model's own files. */

/* Ties that are resolved together. Zeroed is empty; free `ties`. */
struct prof_tie_group {
	struct prof_tie *ties;
	size_t count, capacity;
};

static inline int prof_tie_group_add(struct prof_tie_group *group, const void *tie,
				     struct prof_error *err)
{
	if (!PROF_GROW(group->ties, group->capacity, group->count + 1))
		return prof_fail_memory(err);
	memcpy(&group->ties[group->count++], tie, sizeof *group->ties);
	return 0;
}

/* Where time alone says that a call waited for something, that may seem to come after the call's
 * end: clocks are only as right as the messages make them. A quarter of the call is allowed. */
static inline bool prof_is_near_enough(struct prof_num lateness, struct prof_num duration)
{
	return !prof_num_less(prof_num_of(duration.whole / 4), lateness);
}

/* Shows the question that `taker` needed `cause`, which was under way at the corrected time `begun`
 * and had done its part at `ready`. */
int prof_wait_depend(struct prof_wait_model *model, const struct prof_tie *taker,
		     struct prof_strand *cause, struct prof_num begun, struct prof_num ready,
		     struct prof_error *err);
/* Adds a tie to model->timed, by its corrected time. */
int prof_wait_add_timed(struct prof_wait_model *model, const struct prof_tie *tie,
			struct prof_error *err);
int prof_wait_match(struct prof_wait_model *model, struct prof_error *err);
int prof_wait_sweep(struct prof_wait_model *model, struct prof_error *err);
#endif
