/* Functions that return a site or a line return -1 if memory ran out. */
#include "format/callgrind/calls.h"

#include "analysis/arc-totals.h"

/* A frame at one level of recursion. */
struct prof_callgrind_site {
	const struct prof_frame *frame;
	uint32_t function, name;
	struct recent_line {
		uint32_t callee, line; /* the line counts from 1 */
	} recent[2];		       /* spares most look-ups */
};

struct prof_callgrind_step {
	uint32_t site, name;
	uint32_t line; /* of the call that leads here */
};

static int64_t add_site(struct prof_callgrind_calls *calls, const struct prof_frame *frame,
			uint32_t level)
{
	struct prof_callgrind_function key = { .name = frame->name,
					       .file = prof_frame_home(frame),
					       .module = frame->module,
					       .level = level,
					       .start_line = frame->start_line };
	int64_t function = prof_callgrind_add_function(calls->profile, key);
	if (function < 0 || !PROF_GROW(calls->sites, calls->site_capacity, calls->site_count + 1) ||
	    !PROF_GROW(calls->levels, calls->name_capacity, frame->name->id + 1))
		return -1;
	calls->profile->has_addresses |= frame->address != 0;
	calls->sites[calls->site_count] = (struct prof_callgrind_site){
		.frame = frame, .function = (uint32_t)function, .name = frame->name->id
	};
	return (int64_t)calls->site_count++;
}

static inline int64_t first_site(struct prof_callgrind_calls *calls, const struct prof_frame *frame)
{
	if (!PROF_GROW(calls->site_by_frame, calls->frame_capacity, frame->id + 1))
		return -1;
	if (calls->site_by_frame[frame->id])
		return calls->site_by_frame[frame->id];
	int64_t site = add_site(calls, frame, 1);
	if (site > 0)
		calls->site_by_frame[frame->id] = (uint32_t)site;
	return site;
}

static int64_t deeper_site(struct prof_callgrind_calls *calls, const struct prof_frame *frame,
			   uint32_t level)
{
	uint64_t key = prof_map_pair(frame->id, level);
	int64_t site = (int64_t)prof_map_get(&calls->deeper_sites, key);
	if (site)
		return site;
	site = add_site(calls, frame, level);
	return site < 0 || !prof_map_put(&calls->deeper_sites, key, (uint64_t)site) ? -1 : site;
}

static int64_t find_line(struct prof_callgrind_calls *calls, uint32_t from, uint32_t callee,
			 bool in_graph)
{
	uint64_t key = prof_map_pair(2 * from + in_graph, callee);
	int64_t number = (int64_t)prof_map_get(&calls->lines, key) - 1;
	if (number >= 0)
		return number;
	const struct prof_callgrind_site *site = &calls->sites[from];
	struct prof_callgrind_line line = { .site = site->frame,
					    .function = site->function,
					    .callee = callee,
					    .in_graph = in_graph,
					    .is_made_up = site->function == PROF_CALLGRIND_ROOT };
	line.is_recursive =
		callee != PROF_CALLGRIND_SELF && calls->profile->functions[callee].level > 1;
	number = prof_callgrind_add_line(calls->profile, line);
	return number < 0 || !prof_map_put(&calls->lines, key, (uint64_t)number + 1) ? -1 : number;
}

/* The line from the innermost frame so far. */
static inline int64_t line_to(struct prof_callgrind_calls *calls, uint32_t callee)
{
	uint32_t from = calls->depth ? calls->steps[calls->depth - 1].site : 0;
	struct recent_line *recent = calls->sites[from].recent;
	const struct recent_line *guess = &recent[recent[1].callee == callee];
	if (guess->callee == callee && guess->line)
		return guess->line - 1;
	int64_t line = find_line(calls, from, callee, false);
	recent[1] = recent[0];
	recent[0] = (struct recent_line){ callee, (uint32_t)(line + 1) };
	return line;
}

/* A call costs what is added while it is on the stack: the running totals when it leaves, less
 * those when it came. In between its sums wrap around. */
static inline void settle(struct prof_callgrind_calls *calls, uint32_t line, bool leaves)
{
	uint64_t *sums = (uint64_t *)prof_callgrind_costs(calls->profile, line);
	for (uint32_t i = 0, width = calls->profile->width; i < width; i++)
		sums[i] += leaves ? calls->running[i] : -calls->running[i];
}

void prof_callgrind_leave(struct prof_callgrind_calls *calls, size_t depth)
{
	while (calls->depth > depth) {
		const struct prof_callgrind_step *step = &calls->steps[--calls->depth];
		calls->levels[step->name]--;
		settle(calls, step->line, true);
	}
}

/* These return false if memory ran out. */
static inline bool enter(struct prof_callgrind_calls *calls, const struct prof_frame *frame)
{
	int64_t site = first_site(calls, frame);
	if (site < 0)
		return false;
	uint32_t name = calls->sites[site].name, level = ++calls->levels[name];
	if (level > 1)
		site = deeper_site(calls, frame, level);
	int64_t line = site < 0 ? -1 : line_to(calls, calls->sites[site].function);
	if (line < 0)
		return false;
	calls->frames[calls->depth] = frame;
	calls->steps[calls->depth++] =
		(struct prof_callgrind_step){ (uint32_t)site, name, (uint32_t)line };
	__builtin_prefetch(prof_callgrind_costs(calls->profile, (size_t)line));
	return true;
}

static bool follow_stack(struct prof_callgrind_calls *calls, const struct prof_record *rec,
			 size_t shared)
{
	size_t limit = PROF_MIN(calls->depth, rec->depth);
	shared = PROF_MIN(shared, limit);
	while (shared < limit && calls->frames[shared] == rec->stack[shared])
		shared++;
	prof_callgrind_leave(calls, shared);
	if (!PROF_GROW(calls->frames, calls->depth_capacity, rec->depth) ||
	    !PROF_GROW(calls->steps, calls->step_capacity, rec->depth))
		return false;
	while (calls->depth < rec->depth)
		if (!enter(calls, rec->stack[calls->depth]))
			return false;
	for (size_t i = shared; i < rec->depth; i++)
		settle(calls, calls->steps[i].line, false);
	return true;
}

static int64_t graph_line(struct prof_callgrind_calls *calls, const struct prof_record *rec)
{
	struct prof_callgrind_profile *profile = calls->profile;
	int64_t last = first_site(calls, rec->stack[rec->depth - 1]);
	profile->has_graph = true;
	if (last < 0 || rec->kind != PROF_ARC)
		return last < 0 ? -1 : find_line(calls, (uint32_t)last, PROF_CALLGRIND_SELF, true);
	if (prof_arc_is_recursive(rec) && (last = deeper_site(calls, rec->stack[1], 2)) < 0)
		return -1;
	uint32_t callee = calls->sites[last].function;
	profile->functions[callee].entry = rec->stack[1];
	int64_t caller = first_site(calls, rec->stack[0]);
	return caller < 0 ? -1 : find_line(calls, (uint32_t)caller, callee, true);
}

/* False on overflow. */
static bool add_parts(const struct prof_callgrind_profile *profile, uint64_t *sums)
{
	for (size_t i = 0; i < profile->part_count; i++) {
		uint64_t *sum = &sums[profile->parts[i].slot];
		*sum += profile->parts[i].amount;
		if (*sum > INT64_MAX)
			return false;
	}
	return true;
}

int prof_callgrind_add(struct prof_callgrind_calls *calls, const struct prof_record *rec,
		       size_t shared, struct prof_error *err)
{
	struct prof_callgrind_profile *profile = calls->profile;
	if (!calls->site_count && add_site(calls, prof_frame_named(PROF_TEXT("(root)")), 0) < 0)
		return prof_fail_memory(err);
	bool in_graph = rec->kind == PROF_ARC || rec->graph;
	shared = calls->after_graph ? 0 : shared;
	calls->after_graph = in_graph;
	int64_t line = in_graph				  ? graph_line(calls, rec)
		       : follow_stack(calls, rec, shared) ? line_to(calls, PROF_CALLGRIND_SELF)
							  : -1;
	if (line < 0)
		return prof_fail_memory(err);
	if (!add_parts(profile, (uint64_t *)prof_callgrind_costs(profile, (size_t)line)) ||
	    (!in_graph && !add_parts(profile, calls->running)))
		return prof_fail_overflow(err);
	if (rec->calls < 0)
		return 0;
	profile->has_calls = true;
	int64_t *count =
		&profile->lines[in_graph ? line : calls->steps[calls->depth - 1].line].calls;
	return __builtin_add_overflow(*count, rec->calls, count) ? prof_fail_overflow(err) : 0;
}

void prof_callgrind_calls_free(struct prof_callgrind_calls *calls)
{
	prof_map_free(&calls->deeper_sites);
	prof_map_free(&calls->lines);
	free(calls->sites);
	free(calls->site_by_frame);
	free(calls->frames);
	free(calls->steps);
	free(calls->levels);
	*calls = (struct prof_callgrind_calls){ .profile = calls->profile };
}
