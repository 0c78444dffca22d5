/* Whose a cost is: which thread's, in which process of which input. Names may come after the costs,
 * so ask for labels only at the end. */
#ifndef PROF_ANALYSIS_OWNERS_H
#define PROF_ANALYSIS_OWNERS_H
#include "analysis/grouping.h"
#include "record/inputs.h"

#define PROF_NO_OWNER UINT32_MAX

struct prof_owner {
	const struct prof_known_input *input;
	const struct prof_thread *thread; /* as last named; NULL for records without one */
};

/* Zeroed is empty. Tell `inputs` the end of each. */
struct prof_owners {
	struct prof_inputs inputs;
	struct prof_owner *items; /* as they appeared */
	size_t count, capacity;

	struct prof_owner last;
	uint32_t last_number;
	struct prof_map by_thread, by_pid, inputs_by_thread;
	struct prof_process *processes;
	size_t process_capacity;
};

/* The number of this owner, or PROF_NO_OWNER if memory ran out. */
uint32_t prof_owners_add(struct prof_owners *owners, struct prof_owner owner);
/* Takes what a meta says of inputs and processes. */
void prof_owners_describe(struct prof_owners *owners, const struct prof_record *meta);

/* The same number, for a record that is no meta. */
static inline uint32_t prof_owners_find(struct prof_owners *owners, const struct prof_record *rec)
{
	struct prof_owner owner = { prof_inputs_see(&owners->inputs, rec), rec->thread };
	return owner.input == owners->last.input && owner.thread == owners->last.thread
		       ? owners->last_number
		       : prof_owners_add(owners, owner);
}

/* A lane as its thread, and a device's thread as one of the process that it works for. */
struct prof_owner prof_owner_in_charge(const struct prof_owners *owners, struct prof_owner owner);
/* Equal for owners that are one thread, process or input, whichever the grouping is by. */
uint64_t prof_owner_key(struct prof_owner owner, enum prof_by by);
/* What to call that, with no two alike. */
const struct prof_name *prof_owner_label(const struct prof_owners *owners, struct prof_owner owner,
					 enum prof_by by);
/* What another run would call it too: no ids. Several may share one. */
const struct prof_name *prof_owner_role(const struct prof_owners *owners, struct prof_owner owner,
					enum prof_by by);
void prof_owners_free(struct prof_owners *owners);
#endif
