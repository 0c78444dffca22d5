/* Readers show the sum of the calls to a function as its inclusive cost. In a call graph that is
 * too much under recursion and too little for a function that starts a thread. So calls to "f" are
 * made to add up to its true total: what is over goes to "f'2", and the root supplies what is
 * missing. Lines that came from stacks are right already. */
#include "analysis/arc-totals.h"
#include "format/callgrind/profile.h"

/* Lines and functions that may be absent are kept as their number plus one. */
struct balance {
	struct prof_callgrind_profile *profile;
	size_t line_count;	 /* before any were added */
	uint32_t function_count; /* likewise */
	uint32_t name_count, arc_count;

	struct function {
		uint32_t name;
		bool is_called;
		uint32_t made_up_call; /* the line that leads to it */
	} * functions;
	uint32_t *homes;  /* by name: a function of that name that is called */
	int64_t *missing; /* by name and column: what calls to it do not yet add up to */

	struct prof_arc_node *nodes; /* by name */
	struct prof_arc *arcs;
	struct call {
		uint32_t line, excess;
	} * calls; /* beside the arcs */
};

static int64_t second_level(struct prof_callgrind_profile *profile, uint32_t number)
{
	struct prof_callgrind_function function = profile->functions[number];
	function.level = 2;
	return prof_callgrind_add_function(profile, function);
}

static int64_t *missing_of(const struct balance *balance, uint32_t name)
{
	return balance->missing + (size_t)name * balance->profile->width;
}

/* These return false if memory ran out. */
static bool number_names(struct balance *balance)
{
	struct prof_map numbers = { 0 };
	bool ok = true;
	for (uint32_t i = 0; ok && i < balance->function_count; i++) {
		uint32_t id = balance->profile->functions[i].name->id;
		uint64_t number = prof_map_get(&numbers, id);
		if (!number)
			ok = prof_map_put(&numbers, id, number = ++balance->name_count);
		balance->functions[i].name = (uint32_t)number - 1;
	}
	prof_map_free(&numbers);
	return ok;
}

/* A function's calls to itself are over from the start. */
static bool list_arcs(struct balance *balance)
{
	struct prof_callgrind_profile *profile = balance->profile;
	for (uint32_t i = 0; i < balance->line_count; i++) {
		struct prof_callgrind_line *line = &profile->lines[i];
		if (!line->in_graph || line->callee == PROF_CALLGRIND_SELF)
			continue;
		struct function *callee = &balance->functions[line->callee];
		uint32_t caller = balance->functions[line->function].name;
		if (caller == callee->name) {
			int64_t deeper = second_level(profile, line->callee);
			if (deeper < 0)
				return false;
			line->callee = (uint32_t)deeper;
			continue;
		}
		callee->is_called = true;
		if (!balance->homes[callee->name] && !line->is_recursive)
			balance->homes[callee->name] = line->callee + 1;
		balance->arcs[balance->arc_count] =
			(struct prof_arc){ .caller = caller, .callee = callee->name };
		balance->calls[balance->arc_count++].line = i;
	}
	return true;
}

static bool move_excess(struct prof_callgrind_profile *profile, struct call *call, uint32_t column,
			int64_t excess)
{
	if (!call->excess) {
		struct prof_callgrind_line line = profile->lines[call->line];
		int64_t deeper = second_level(profile, line.callee);
		line.callee = (uint32_t)deeper;
		line.calls = 0;
		call->excess =
			deeper < 0 ? 0 : (uint32_t)(prof_callgrind_add_line(profile, line) + 1);
		if (!call->excess)
			return false;
	}
	prof_callgrind_costs(profile, call->line)[column] -= excess;
	prof_callgrind_costs(profile, call->excess - 1)[column] = excess;
	return true;
}

static bool fit_calls(struct balance *balance, uint32_t column, bool within_cycles)
{
	for (uint32_t i = 0; i < balance->arc_count; i++) {
		const struct prof_arc *arc = &balance->arcs[i];
		if (balance->profile->lines[balance->calls[i].line].is_recursive ||
		    within_cycles != (balance->nodes[arc->caller].cycle ==
				      balance->nodes[arc->callee].cycle))
			continue;
		int64_t *missing = &missing_of(balance, arc->callee)[column];
		int64_t kept = PROF_MIN(arc->cost.whole, *missing);
		*missing -= kept;
		if (kept < arc->cost.whole && !move_excess(balance->profile, &balance->calls[i],
							   column, arc->cost.whole - kept))
			return false;
	}
	return true;
}

static int fit_column(struct balance *balance, uint32_t column, struct prof_error *err)
{
	const struct prof_callgrind_profile *profile = balance->profile;
	memset(balance->nodes, 0, balance->name_count * sizeof *balance->nodes);
	for (size_t i = 0; i < balance->line_count; i++) {
		const struct prof_callgrind_line *line = &profile->lines[i];
		if (line->in_graph && line->callee == PROF_CALLGRIND_SELF)
			balance->nodes[balance->functions[line->function].name].self.whole +=
				prof_callgrind_costs(profile, i)[column];
	}
	for (uint32_t i = 0; i < balance->arc_count; i++) {
		uint32_t line = balance->calls[i].line;
		balance->arcs[i].cost.whole = prof_callgrind_costs(profile, line)[column];
		if (profile->lines[line].is_recursive)
			balance->arcs[i].recursive = balance->arcs[i].cost;
	}
	if (prof_arc_totals(balance->nodes, balance->name_count, balance->arcs, balance->arc_count,
			    err) < 0)
		return -1;
	for (uint32_t name = 0; name < balance->name_count; name++)
		missing_of(balance, name)[column] = balance->nodes[name].total.whole;
	/* Calls from outside a cycle have the first claim. */
	if (!fit_calls(balance, column, false) || !fit_calls(balance, column, true))
		return prof_fail_memory(err);
	return 0;
}

/* The costs of the one made-up call to a function, or NULL. */
static int64_t *made_up_call(struct balance *balance, uint32_t function, uint32_t caller,
			     uint32_t callee)
{
	uint32_t *number = &balance->functions[function].made_up_call;
	struct prof_callgrind_line line = { .function = caller,
					    .callee = callee,
					    .is_made_up = true };
	if (!*number)
		*number = (uint32_t)(prof_callgrind_add_line(balance->profile, line) + 1);
	return *number ? prof_callgrind_costs(balance->profile, *number - 1) : NULL;
}

/* Adopts a line of a function that nothing calls. If its name is called in another file, this is
 * code that was inlined from elsewhere, and it becomes a second level. Otherwise the root calls. */
static bool adopt(struct balance *balance, size_t index)
{
	struct prof_callgrind_profile *profile = balance->profile;
	struct prof_callgrind_line line = profile->lines[index];
	uint32_t name = balance->functions[line.function].name, home = balance->homes[name];
	int64_t owner = home ? second_level(profile, line.function) : line.function;
	int64_t *sums =
		owner < 0 ? NULL
			  : made_up_call(balance, line.function,
					 home ? home - 1 : PROF_CALLGRIND_ROOT, (uint32_t)owner);
	if (!sums)
		return false;
	profile->lines[index].function = (uint32_t)owner;
	if (line.callee != PROF_CALLGRIND_SELF &&
	    profile->functions[line.callee].name == profile->functions[owner].name)
		return true;
	const int64_t *costs = prof_callgrind_costs(profile, index);
	int64_t *missing = missing_of(balance, name);
	for (uint32_t i = 0; i < profile->width; i++) {
		int64_t share = PROF_MIN(costs[i], home ? INT64_MAX - sums[i] : missing[i]);
		sums[i] += share;
		missing[i] -= home ? 0 : share;
	}
	return true;
}

static bool supply_missing(struct balance *balance)
{
	struct prof_callgrind_profile *profile = balance->profile;
	for (size_t i = 0, count = profile->line_count; i < count; i++) {
		const struct prof_callgrind_line *line = &profile->lines[i];
		if (line->in_graph && !balance->functions[line->function].is_called &&
		    !adopt(balance, i))
			return false;
	}
	for (uint32_t name = 0; name < balance->name_count; name++) {
		const int64_t *missing = missing_of(balance, name);
		for (uint32_t i = 0, home = balance->homes[name]; home && i < profile->width; i++) {
			if (!missing[i])
				continue;
			int64_t *sums =
				made_up_call(balance, home - 1, PROF_CALLGRIND_ROOT, home - 1);
			if (!sums)
				return false;
			sums[i] = missing[i];
		}
	}
	return true;
}

static int run(struct balance *balance, struct prof_error *err)
{
	size_t functions = balance->function_count, columns = balance->profile->width;
	size_t calls = 0;
	for (size_t i = 0; i < balance->line_count; i++)
		calls += balance->profile->lines[i].callee != PROF_CALLGRIND_SELF;
	balance->functions = prof_alloc(functions, sizeof *balance->functions);
	balance->homes = prof_alloc(functions, sizeof *balance->homes);
	balance->missing = prof_alloc(functions * columns, sizeof *balance->missing);
	balance->nodes = prof_alloc(functions, sizeof *balance->nodes);
	balance->arcs = prof_alloc(calls, sizeof *balance->arcs);
	balance->calls = prof_alloc(calls, sizeof *balance->calls);
	if (!balance->functions || !balance->homes || !balance->missing || !balance->nodes ||
	    !balance->arcs || !balance->calls || !number_names(balance) || !list_arcs(balance))
		return prof_fail_memory(err);
	for (uint32_t column = 0; column < columns; column++)
		if (fit_column(balance, column, err) < 0)
			return -1;
	return supply_missing(balance) ? 0 : prof_fail_memory(err);
}

int prof_callgrind_balance(struct prof_callgrind_profile *profile, struct prof_error *err)
{
	struct balance balance = { .profile = profile,
				   .line_count = profile->line_count,
				   .function_count = profile->function_keys.count };
	int result = run(&balance, err);
	free(balance.functions);
	free(balance.homes);
	free(balance.missing);
	free(balance.nodes);
	free(balance.arcs);
	free(balance.calls);
	return result;
}
