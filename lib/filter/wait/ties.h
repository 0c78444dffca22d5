/* Makes ties of a gatherer's records. An enter is shown after its edge is added, a leave before. */
#ifndef PROF_FILTER_WAIT_TIES_H
#define PROF_FILTER_WAIT_TIES_H
#include "filter/wait/calls.h"
#include "filter/wait/gather.h"
#include "trace/binding.h"
#include "trace/sched.h"

/* A track's state. */
struct prof_tied_thread {
	struct prof_strand *strand;
	struct prof_binding binding;
	/* Ties that lack only the time of the next edge. */
	struct prof_held_tie {
		uint64_t id;
		struct prof_tie tie;
	} * held;
	size_t held_count, held_capacity;
	struct prof_open_send {
		uint64_t request, id; /* hashes */
	} * sends;
	size_t send_count, send_capacity;
	bool tells_completions; /* so a call without a mark had nothing to complete */
	/* PyTorch's backward() sleeps while another thread works out the gradients. */
	bool asks_for_gradients;
	uint32_t gradient_depth; /* of the outermost span that works one out; 0 if none does */

	bool is_scheduled, is_blocked;
	struct prof_num blocked_since;

	bool is_in_leaf; /* the last edge was an enter */
	bool has_ties;	 /* since that edge */
	bool has_left;	 /* since the outermost span began */
};

static inline enum prof_call_kind prof_innermost_kind(const struct prof_gatherer *self,
						      const struct prof_track *track)
{
	return track->depth ? self->kinds[track->stack[track->depth - 1]->id] : PROF_CALL_PLAIN;
}

/* Gives the model those that were made so far. */
int prof_ties_hand_over(struct prof_gatherer *self, struct prof_error *err);
/* Completes the held ones. */
int prof_ties_release(struct prof_gatherer *self, struct prof_tied_thread *thread,
		      struct prof_num edge, struct prof_error *err);
int prof_ties_see_flow(void *context, struct prof_track *track, const struct prof_record *mark,
		       const struct prof_flow *flow, struct prof_error *err);
/* A member gives as of `free_since`. */
int prof_ties_see_member(struct prof_gatherer *self, struct prof_track *track,
			 const struct prof_record *rec, const struct prof_collective *collective,
			 struct prof_error *err);
int prof_ties_see_enter(struct prof_gatherer *self, struct prof_track *track,
			const struct prof_record *enter, struct prof_error *err);
/* For an edge, before it is added. */
int prof_ties_see_lull(struct prof_gatherer *self, struct prof_track *track, struct prof_num time,
		       struct prof_error *err);
/* For a mark that may end one of the open sends. */
int prof_ties_see_if_sent(struct prof_gatherer *self, struct prof_track *track,
			  const struct prof_record *mark, struct prof_error *err);
/* A thread that was blocked has waited for the one that wakes it. */
int prof_ties_see_sched(struct prof_gatherer *self, struct prof_track *track,
			const struct prof_record *mark, const struct prof_sched *sched,
			struct prof_error *err);
int prof_ties_see_leave(struct prof_gatherer *self, struct prof_track *track,
			const struct prof_record *leave, bool repaired, struct prof_error *err);
#endif
