/* Each pair of processes needs shift[receiver] >= shift[sender] + lead. The least solution is that
 * of longest paths (Bellman and Ford), and there is none if the leads of a cycle sum to over 0. */
#include "trace/causal.h"

struct prof_lead {
	prof_wide
		lead; /* the most by which a message is sent after it arrives; as a rule below 0 */
	uint32_t sender, receiver;
};

struct process {
	prof_wide shift;
	const struct prof_lead *cause; /* that last raised it, or NULL */
	uint32_t walk;		       /* the search for a cycle that came by, plus one */
};

struct solver {
	struct prof_lead *links; /* sorted, and less the slack */
	size_t link_count;
	struct process *processes;
	uint32_t process_count;
};

int prof_leads_add(void *context, struct prof_endpoint send, struct prof_endpoint receive,
		   struct prof_error *err)
{
	struct prof_leads *leads = context;
	prof_wide lead = prof_num_to_wide(send.time) - prof_num_to_wide(receive.time);
	uint64_t pair = prof_map_pair(send.process, receive.process);
	uint64_t known = prof_map_get(&leads->by_pair, pair);
	if (known) {
		leads->links[known - 1].lead = PROF_MAX(leads->links[known - 1].lead, lead);
		return 0;
	}
	if (!PROF_GROW(leads->links, leads->capacity, leads->count + 1) ||
	    !prof_map_put(&leads->by_pair, pair, leads->count + 1))
		return prof_fail_memory(err);
	leads->links[leads->count++] = (struct prof_lead){ lead, send.process, receive.process };
	return 0;
}

void prof_leads_free(struct prof_leads *leads)
{
	prof_map_free(&leads->by_pair);
	free(leads->links);
}

static int compare_links(const void *left, const void *right)
{
	const struct prof_lead *a = left, *b = right;
	return PROF_ORDER(prof_map_pair(a->sender, a->receiver),
			  prof_map_pair(b->sender, b->receiver));
}

/* Up the senders and down again, so that a chain of neighbours settles at once either way. */
static bool raise_shifts(struct solver *solver)
{
	bool has_raised = false;
	for (size_t i = 0, count = solver->link_count; i < 2 * count; i++) {
		const struct prof_lead *link = &solver->links[i < count ? i : 2 * count - 1 - i];
		struct process *receiver = &solver->processes[link->receiver];
		prof_wide needed = solver->processes[link->sender].shift + link->lead;
		if (needed > receiver->shift) {
			receiver->shift = needed;
			receiver->cause = link;
			has_raised = true;
		}
	}
	return has_raised;
}

/* A link on a cycle of causes, or NULL. Such a cycle would raise its shifts for ever. */
static const struct prof_lead *find_cycle(struct solver *solver)
{
	for (uint32_t i = 0; i < solver->process_count; i++)
		solver->processes[i].walk = 0;
	for (uint32_t i = 0; i < solver->process_count; i++) {
		struct process *process = &solver->processes[i];
		for (; !process->walk && process->cause;
		     process = &solver->processes[process->cause->sender])
			process->walk = i + 1;
		if (process->walk == i + 1)
			return process->cause;
	}
	return NULL;
}

static int describe(const struct solver *solver, const struct prof_lead *start,
		    struct prof_paradox *paradox, struct prof_error *err)
{
	*paradox = (struct prof_paradox){ .first = start->sender, .second = start->receiver };
	prof_wide excess = 0;
	const struct prof_lead *link = start;
	do {
		excess += link->lead;
		paradox->process_count++;
		link = solver->processes[link->sender].cause;
	} while (link && link != start);
	return prof_num_from_wide(excess, &paradox->excess) ? 1 : prof_fail_overflow(err);
}

static int solve(struct solver *solver, struct prof_num *shifts, struct prof_paradox *paradox,
		 struct prof_error *err)
{
	for (uint32_t i = 0; i < solver->process_count; i++)
		solver->processes[i].shift = prof_num_to_wide(shifts[i]);
	qsort(solver->links, solver->link_count, sizeof *solver->links, compare_links);
	while (raise_shifts(solver)) {
		const struct prof_lead *cycle = find_cycle(solver);
		if (cycle)
			return describe(solver, cycle, paradox, err);
	}
	for (uint32_t i = 0; i < solver->process_count; i++)
		if (!prof_num_from_wide(solver->processes[i].shift, &shifts[i]))
			return prof_fail_overflow(err);
	return 0;
}

static int solve_with_slack(const struct prof_leads *leads, struct prof_num slack,
			    struct prof_num *shifts, uint32_t count, struct prof_paradox *paradox,
			    struct prof_error *err)
{
	if (!leads->count)
		return 0;
	struct solver solver = { prof_alloc(leads->count, sizeof *solver.links), leads->count,
				 prof_alloc(count, sizeof *solver.processes), count };
	for (size_t i = 0; solver.links && i < leads->count; i++) {
		solver.links[i] = leads->links[i];
		solver.links[i].lead -= prof_num_to_wide(slack);
	}
	int result = solver.links && solver.processes ? solve(&solver, shifts, paradox, err)
						      : prof_fail_memory(err);
	free(solver.links);
	free(solver.processes);
	return result;
}

int prof_leads_settle(const struct prof_leads *leads, struct prof_num *shifts, uint32_t count,
		      struct prof_num *slack, struct prof_error *err)
{
	struct prof_paradox paradox;
	int result;
	/* Each round spreads a cycle's excess over its messages, which mends that cycle. */
	while ((result = solve_with_slack(leads, *slack, shifts, count, &paradox, err)) > 0)
		if (!prof_num_add(slack,
				  prof_num_of(paradox.excess.whole / paradox.process_count)) ||
		    !prof_num_add(slack, prof_num_of(1)))
			return prof_fail_overflow(err);
	return result;
}

int prof_causal_shifts(struct prof_messages *messages, struct prof_num *shifts, uint32_t count,
		       struct prof_paradox *paradox, struct prof_error *err)
{
	struct prof_leads leads = { 0 };
	int result = prof_messages_pair(messages, prof_leads_add, &leads, err);
	if (result == 0)
		result = solve_with_slack(&leads, prof_num_of(0), shifts, count, paradox, err);
	prof_leads_free(&leads);
	return result;
}
