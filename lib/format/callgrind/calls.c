/* Readers take a called function's inclusive cost from the calls to it. So every stack hangs from
 * one root, and each level of recursion is a function of its own. */
#include "format/callgrind/profile.h"

/* A frame at one level of recursion. */
struct site {
	const struct prof_frame *frame;
	uint32_t function;
	uint32_t last_callee, last_line; /* spares most look-ups; last_line counts from 1 */
};

struct builder {
	struct prof_callgrind_profile *profile;
	struct site *sites; /* the frames at level 1 in their order, the root, then deeper levels */
	size_t site_count, site_capacity;
	struct prof_map deeper_sites, lines;

	uint32_t *name_ids; /* by frame */
	struct occurrence {
		uint32_t stack, count;
	} * occurrences; /* by name id */
	size_t occurrence_capacity;

	/* The stack being added. */
	const int64_t *costs;
	uint32_t thread_column;
	bool overflowed;
};

int64_t prof_callgrind_add_function(struct prof_callgrind_profile *profile,
				    struct prof_callgrind_function function)
{
	uint32_t count = profile->function_keys.count;
	if (!PROF_GROW(profile->functions, profile->function_capacity, count + 1))
		return -1;
	uint32_t number = prof_set_add(&profile->function_keys, &function,
				       offsetof(struct prof_callgrind_function, entry));
	if (number == count)
		profile->functions[number] = function;
	return number == PROF_SET_NONE ? -1 : (int64_t)number;
}

int64_t prof_callgrind_add_line(struct prof_callgrind_profile *profile,
				struct prof_callgrind_line line)
{
	size_t count = profile->line_count + 1;
	if (!PROF_GROW(profile->lines, profile->line_capacity, count) ||
	    !PROF_GROW(profile->line_costs, profile->cost_capacity, count * profile->column_count))
		return -1;
	profile->lines[profile->line_count] = line;
	return (int64_t)profile->line_count++;
}

/* This and the like return -1 if memory ran out. */
static int64_t add_site(struct builder *builder, const struct prof_frame *frame, uint32_t level)
{
	int64_t function = prof_callgrind_add_function(
		builder->profile,
		(struct prof_callgrind_function){ frame->name, frame->file, frame->module, level,
						  NULL, frame->start_line });
	if (function < 0 ||
	    !PROF_GROW(builder->sites, builder->site_capacity, builder->site_count + 1))
		return -1;
	builder->sites[builder->site_count] = (struct site){ frame, (uint32_t)function, 0, 0 };
	return (int64_t)builder->site_count++;
}

static int64_t deeper_site(struct builder *builder, uint32_t frame, uint32_t level)
{
	uint64_t key = prof_map_pair(frame, level);
	int64_t site = (int64_t)prof_map_get(&builder->deeper_sites, key);
	if (site)
		return site;
	site = add_site(builder, builder->sites[frame].frame, level);
	return site < 0 || !prof_map_put(&builder->deeper_sites, key, (uint64_t)site) ? -1 : site;
}

static int64_t find_line(struct builder *builder, uint32_t from, uint32_t callee, bool in_graph)
{
	uint64_t key = prof_map_pair(2 * from + in_graph, callee);
	int64_t number = (int64_t)prof_map_get(&builder->lines, key) - 1;
	if (number >= 0)
		return number;
	const struct site *site = &builder->sites[from];
	struct prof_callgrind_line line = { .site = site->frame,
					    .function = site->function,
					    .callee = callee,
					    .in_graph = in_graph,
					    .is_made_up = site->function == PROF_CALLGRIND_ROOT };
	number = prof_callgrind_add_line(builder->profile, line);
	return number < 0 || !prof_map_put(&builder->lines, key, (uint64_t)number + 1) ? -1
										       : number;
}

/* Adds the stack's costs to a line, and returns the line. */
static inline int64_t charge(struct builder *builder, int64_t line)
{
	if (line < 0)
		return -1;
	int64_t *sums = prof_callgrind_costs(builder->profile, (size_t)line);
	const int64_t *costs = builder->costs;
	bool overflowed = false;
	for (uint32_t i = 0, count = builder->profile->metric_columns; i < count; i++)
		overflowed |= __builtin_add_overflow(sums[i], costs[i], &sums[i]);
	if (builder->thread_column) {
		int64_t *sum = &sums[builder->thread_column];
		overflowed |= __builtin_add_overflow(*sum, costs[0], sum);
	}
	builder->overflowed |= overflowed;
	return line;
}

static inline int64_t charge_frame(struct builder *builder, uint32_t from, uint32_t callee)
{
	struct site *site = &builder->sites[from];
	if (site->last_callee != callee || !site->last_line) {
		site->last_callee = callee;
		site->last_line = (uint32_t)(find_line(builder, from, callee, false) + 1);
	}
	return charge(builder, (int64_t)site->last_line - 1);
}

/* Returns the line of the last call. */
static int64_t add_stack(struct builder *builder, struct prof_stack stack, uint32_t row)
{
	int64_t caller = builder->profile->stacks.frame_count, line = -1;
	for (uint32_t i = 0; i < stack.depth; i++) {
		uint32_t frame = stack.frames[i];
		struct occurrence *seen = &builder->occurrences[builder->name_ids[frame]];
		uint32_t level = seen->stack == row ? seen->count + 1 : 1;
		*seen = (struct occurrence){ row, level };
		int64_t site = level == 1 ? frame : deeper_site(builder, frame, level);
		if (site < 0)
			return -1;
		line = charge_frame(builder, (uint32_t)caller, builder->sites[site].function);
		if (line < 0)
			return -1;
		caller = site;
	}
	return charge_frame(builder, (uint32_t)caller, PROF_CALLGRIND_SELF) < 0 ? -1 : line;
}

static int add_row(struct builder *builder, uint32_t row, struct prof_error *err)
{
	struct prof_callgrind_profile *profile = builder->profile;
	struct prof_stack stack = prof_stacks_get(&profile->stacks, row);
	builder->costs = profile->stack_costs + (size_t)row * profile->metric_columns;
	builder->thread_column = prof_callgrind_thread_column(profile, stack);
	uint32_t last = stack.frames[stack.depth - 1];
	int64_t line;
	if (prof_callgrind_kind_of(stack) == PROF_CALLGRIND_STACK) {
		line = add_stack(builder, stack, row);
	} else if (prof_callgrind_kind_of(stack) == PROF_CALLGRIND_ARC) {
		const struct site *callee = &builder->sites[last];
		profile->functions[callee->function].entry = callee->frame;
		line = charge(builder, find_line(builder, stack.frames[0], callee->function, true));
	} else {
		line = charge(builder, find_line(builder, last, PROF_CALLGRIND_SELF, true));
	}
	if (line < 0)
		return prof_fail_memory(err);
	int64_t *calls = &profile->lines[line].calls;
	if (builder->overflowed || (row < profile->call_capacity &&
				    __builtin_add_overflow(*calls, profile->calls[row], calls)))
		return prof_fail_overflow(err);
	return 0;
}

static int build(struct builder *builder, struct prof_error *err)
{
	const struct prof_stacks *stacks = &builder->profile->stacks;
	/* Level 0 keeps the root apart from a function of its name. */
	const struct prof_frame *root = prof_frame_named(PROF_TEXT("(root)"));
	builder->name_ids = prof_alloc(stacks->frame_count + 1, sizeof *builder->name_ids);
	if (!builder->name_ids ||
	    prof_callgrind_add_function(builder->profile,
					(struct prof_callgrind_function){ .name = root->name }) < 0)
		return prof_fail_memory(err);
	for (uint32_t i = 0; i < stacks->frame_count; i++) {
		builder->name_ids[i] = stacks->frames[i]->name->id;
		if (add_site(builder, stacks->frames[i], 1) < 0 ||
		    !PROF_GROW(builder->occurrences, builder->occurrence_capacity,
			       builder->name_ids[i] + 1))
			return prof_fail_memory(err);
	}
	if (add_site(builder, root, 0) < 0)
		return prof_fail_memory(err);
	for (uint32_t row = 0; row < prof_stacks_count(stacks); row++)
		if (add_row(builder, row, err) < 0)
			return -1;
	return 0;
}

int prof_callgrind_make_calls(struct prof_callgrind_profile *profile, struct prof_error *err)
{
	struct builder builder = { .profile = profile };
	int result = build(&builder, err);
	prof_map_free(&builder.deeper_sites);
	prof_map_free(&builder.lines);
	free(builder.sites);
	free(builder.name_ids);
	free(builder.occurrences);
	return result;
}
