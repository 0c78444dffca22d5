#include "analysis/imbalance.h"

#include "analysis/cost.h"

/* One owner's cost in one function. */
struct prof_share {
	uint32_t owner, node;
	uint64_t stamp; /* the stack that it was last counted for */
	struct prof_num cost;
};

PROF_OUT_OF_LINE static struct prof_share *add_share(struct prof_shares *shares, uint32_t owner,
						     uint32_t node)
{
	size_t count = shares->by_place.count;
	if (owner == PROF_NO_OWNER || node == UINT32_MAX ||
	    !PROF_GROW(shares->items, shares->capacity, count + 1) ||
	    !prof_map_put(&shares->by_place, prof_map_pair(owner, node), count + 1))
		return NULL;
	shares->items[count] = (struct prof_share){ .owner = owner, .node = node };
	return &shares->items[count];
}

/* A stamp is never 0. */
static inline int charge(struct prof_shares *shares, struct prof_share added,
			 struct prof_error *err)
{
	uint64_t number = prof_map_get(&shares->by_place, prof_map_pair(added.owner, added.node));
	struct prof_share *share =
		number ? &shares->items[number - 1] : add_share(shares, added.owner, added.node);
	if (!share)
		return prof_fail_memory(err);
	if (share->stamp == added.stamp)
		return 0;
	share->stamp = added.stamp;
	return prof_num_add(&share->cost, added.cost) ? 0 : prof_fail_overflow(err);
}

int prof_imbalance_add(struct prof_imbalance *imbalance, struct prof_graph *graph,
		       const struct prof_record *rec, struct prof_error *err)
{
	if (rec->graph && imbalance->of_total)
		return prof_fail(
			err,
			"a call graph has no totals by thread; --imbalance can compare self costs");
	struct prof_share share = { prof_owners_find(&imbalance->owners, rec), graph->leaf,
				    ++imbalance->stack_number, rec->values[0].amount };
	if (imbalance->of_total && rec->group) {
		share.cost = graph->group_total;
	} else if (imbalance->of_total && rec->call && prof_grouping_is_by_name(&graph->grouping)) {
		share.cost = rec->call->outermost ? rec->call->totals[0] : prof_num_of(0);
	} else if (imbalance->of_total && rec->depth) {
		for (uint32_t i = 0; i < rec->depth; i++) {
			share.node = prof_graph_node(graph, rec->stack[i]);
			if (charge(&imbalance->shares, share, err) < 0)
				return -1;
		}
		return 0;
	}
	return charge(&imbalance->shares, share, err);
}

/* Gives each owner the first that is compared as one with it. Returns how many there are. */
static size_t find_leaders(const struct prof_owners *owners, enum prof_by by, uint32_t *leaders)
{
	struct prof_map by_key = { 0 };
	for (uint32_t i = 0; i < owners->count; i++) {
		uint64_t key = prof_owner_key(prof_owner_in_charge(owners, owners->items[i]), by);
		if (!prof_map_get(&by_key, key))
			prof_map_put(&by_key, key, i + 1);
		leaders[i] = (uint32_t)prof_map_get(&by_key, key) - 1;
	}
	size_t count = by_key.count;
	prof_map_free(&by_key);
	return count;
}

static bool comes_before(const struct prof_owner *a, const struct prof_owner *b)
{
	return a->input != b->input ? a->input->index < b->input->index
				    : prof_thread_compare(a->thread, b->thread) < 0;
}

static void weigh(struct prof_imbalance *imbalance, const struct prof_share *share)
{
	const struct prof_owner *owners = imbalance->owners.items;
	struct prof_balance *balance = &imbalance->balances[share->node];
	int order = balance->count ? prof_num_compare(share->cost, balance->max) : 1;
	if (order > 0 ||
	    (order == 0 && comes_before(&owners[share->owner], &owners[balance->most]))) {
		balance->max = share->cost;
		balance->most = share->owner;
	}
	if (!balance->count++ || prof_num_less(share->cost, balance->min))
		balance->min = share->cost;
}

static void free_shares(struct prof_shares *shares)
{
	prof_map_free(&shares->by_place);
	free(shares->items);
}

/* Chooses what to compare, and sums the shares by that. Returns how many there are, or -1. */
static int64_t regroup(struct prof_imbalance *imbalance, struct prof_error *err)
{
	const struct prof_owners *owners = &imbalance->owners;
	uint32_t *leaders = prof_alloc(owners->count, sizeof *leaders);
	if (!leaders)
		return prof_fail_memory(err);
	size_t count;
	imbalance->by = PROF_BY_INPUT;
	while ((count = find_leaders(owners, imbalance->by, leaders)) < 2 &&
	       imbalance->by != PROF_BY_THREAD)
		imbalance->by--;
	int result = 0;
	for (size_t i = 0; i < owners->count && !result; i++)
		if (!owners->items[i].thread && imbalance->by != PROF_BY_INPUT)
			result = prof_fail(
				err,
				"--imbalance needs several inputs, or a thread on every sample");
	struct prof_shares given = imbalance->shares;
	imbalance->shares = (struct prof_shares){ 0 };
	for (size_t i = 0; i < given.by_place.count && !result; i++) {
		struct prof_share share = given.items[i];
		share.owner = leaders[share.owner];
		share.stamp = i + 1;
		result = charge(&imbalance->shares, share, err);
	}
	free_shares(&given);
	free(leaders);
	return result ? -1 : (int64_t)count;
}

int prof_imbalance_finish(struct prof_imbalance *imbalance, const struct prof_graph *graph,
			  struct prof_error *err)
{
	int64_t count = regroup(imbalance, err);
	if (count < 0)
		return -1;
	if (!(imbalance->balances = prof_alloc(graph->node_count, sizeof *imbalance->balances)))
		return prof_fail_memory(err);
	for (size_t i = 0; i < imbalance->shares.by_place.count; i++)
		weigh(imbalance, &imbalance->shares.items[i]);
	for (uint32_t i = 0; count && i < graph->node_count; i++) {
		struct prof_balance *balance = &imbalance->balances[i];
		if (balance->count < count && balance->min.whole >= 0)
			balance->min = prof_num_of(0);
		balance->mean = imbalance->of_total ? graph->nodes[i].total : graph->nodes[i].self;
		prof_num_scale(&balance->mean, 1, count);
	}
	return 0;
}

const struct prof_name *prof_imbalance_most(const struct prof_imbalance *imbalance, uint32_t node)
{
	const struct prof_owners *owners = &imbalance->owners;
	const struct prof_balance *balance = &imbalance->balances[node];
	if (!balance->count)
		return NULL;
	struct prof_owner most = owners->items[balance->most];
	if (imbalance->by == PROF_BY_THREAD)
		most.thread = prof_thread_without_lane(most.thread);
	else
		most = prof_owner_in_charge(owners, most);
	return prof_owner_label(owners, most, imbalance->by);
}

void prof_imbalance_free(struct prof_imbalance *imbalance)
{
	prof_owners_free(&imbalance->owners);
	free_shares(&imbalance->shares);
	free(imbalance->balances);
}
