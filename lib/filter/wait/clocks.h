/* Corrects the clocks of a model's processes, over one or more passes through all dependencies.
 * Only a collective's last arrival is checked, and which one that is depends on the shifts, so
 * passes are repeated until the shifts hold. With sound clocks the first is the only one. */
#ifndef PROF_FILTER_WAIT_CLOCKS_H
#define PROF_FILTER_WAIT_CLOCKS_H
#include "filter/wait/model.h"
#include "trace/causal.h"

struct prof_clocks {
	struct prof_wait_model *model;
	bool holds; /* nothing in this pass has called for another */

	struct prof_leads leads;
	struct prof_num *shifts, slack; /* the first by process */
	struct prof_process_clock {
		struct prof_num
			margin; /* the least time from a collective's last arrival to its end */
		uint32_t host;	/* plus one; 0 if it is no device */
		struct prof_num offset; /* a device's from its host; a host's largest such */
	} * processes;
	unsigned passes, alignments;
	uint64_t early;		  /* effects that come before their cause, in this pass */
	struct prof_num earliest; /* by how much at most */
};

/* Begins the first pass. Free the clocks even if this fails. */
int prof_clocks_init(struct prof_clocks *clocks, struct prof_wait_model *model,
		     struct prof_error *err);
void prof_clocks_see_launch(struct prof_clocks *clocks, const struct prof_strand *host,
			    const struct prof_strand *device);
/* The taker cannot have come before `given`, which is by the giver's own clock. */
int prof_clocks_see(struct prof_clocks *clocks, const struct prof_strand *giver,
		    struct prof_num given, const struct prof_tie *taker, struct prof_error *err);
/* For a member of a collective in which all wait for all. The time is corrected. */
void prof_clocks_see_parting(struct prof_clocks *clocks, const struct prof_tie *member,
			     struct prof_num last_arrival);
/* Ends a pass: 0 if it holds, or 1 if the strands were moved and another has begun. */
int prof_clocks_end_pass(struct prof_clocks *clocks, struct prof_error *err);
/* After the last: gives the devices their hosts, and warns of what was done. */
void prof_clocks_finish(const struct prof_clocks *clocks);
void prof_clocks_free(struct prof_clocks *clocks);
#endif
