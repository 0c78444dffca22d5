/* Functions that return a site or a line return -1 if memory ran out. */
#include "format/callgrind/calls.h"

#include "analysis/arc-totals.h"

/* A frame at one level of recursion. */
struct prof_callgrind_site {
	struct place {
		uint64_t address;
		int32_t line;
		uint32_t file, function;
	} place;
	uint32_t name;
	struct recent_line {
		uint32_t callee, line; /* the line counts from 1 */
	} recent[2];		       /* spares most look-ups */
};

struct prof_callgrind_step {
	uint32_t site, name;
	uint32_t line; /* of the call that leads here */
};

static int64_t function_of(struct prof_callgrind_calls *calls, const struct prof_frame *frame,
			   uint32_t level)
{
	const struct prof_callgrind_function
		key = { .name = frame->name,
			.file = prof_frame_home(frame),
			.module = frame->module,
			.level = level,
			.entry_line = frame->start_line },
		*last = level ? &calls->profile->functions[calls->last_function] : NULL;
	calls->profile->has_addresses |= frame->address != 0;
	if (last && last->name == key.name && last->level == level && last->file && last->module)
		return calls->last_function;
	int64_t function = prof_callgrind_add_function(calls->profile, key);
	calls->last_function = (uint32_t)PROF_MAX(function, 0);
	return function;
}

static struct place place_of(struct prof_callgrind_calls *calls, const struct prof_frame *frame,
			     uint32_t function)
{
	if (frame->file != calls->last_file) {
		calls->last_file = frame->file;
		calls->last_file_number = frame->file
						  ? 1 + prof_set_add(&calls->profile->files,
								     &frame->file, sizeof(void *))
						  : 0;
	}
	return (struct place){ frame->address, frame->line, calls->last_file_number, function };
}

static int64_t add_site(struct prof_callgrind_calls *calls, const struct prof_frame *frame,
			uint32_t level)
{
	int64_t function = function_of(calls, frame, level);
	if (function < 0 || !PROF_GROW(calls->sites, calls->site_capacity, calls->site_count + 1) ||
	    !PROF_GROW(calls->levels, calls->name_capacity, frame->name->id + 1))
		return -1;
	calls->sites[calls->site_count] =
		(struct prof_callgrind_site){ .place = place_of(calls, frame, (uint32_t)function),
					      .name = frame->name->id };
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

/* The slot that has this line, or else the empty one for it, and what is to mark it there.
 * Neighbouring instructions get neighbouring slots, which spares most cache misses. */
static inline uint32_t *slot_for(const struct prof_callgrind_calls *calls,
				 const struct prof_callgrind_line *line, uint32_t *mark)
{
	uint64_t place = line->address + (uint32_t)line->number, mask = calls->slot_count - 1;
	uint64_t hash = prof_hash_int(prof_map_pair(line->function, line->callee)) + line->file;
	*mark = (uint32_t)(prof_hash_int(hash + place) & ~mask);
	for (uint64_t at = prof_hash_int(prof_hash_int(hash) + place / 16) + place % 16;; at++) {
		uint32_t *slot = &calls->slots[at & mask];
		if (!*slot || ((*slot & ~mask) == *mark &&
			       !memcmp(&calls->profile->lines[(*slot & mask) - 1], line,
				       offsetof(struct prof_callgrind_line, calls))))
			return slot;
	}
}

static bool grow_slots(struct prof_callgrind_calls *calls)
{
	free(calls->slots);
	calls->slot_count = PROF_MAX(2 * calls->slot_count, 1024);
	calls->slots = prof_alloc_table(calls->slot_count * sizeof *calls->slots);
	for (uint32_t i = 0, mark; calls->slots && i < calls->profile->line_count; i++) {
		uint32_t *slot = slot_for(calls, &calls->profile->lines[i], &mark);
		*slot = mark | (i + 1);
	}
	return calls->slots;
}

static int64_t find_line(struct prof_callgrind_calls *calls, const struct place *from,
			 uint32_t callee, bool in_graph)
{
	struct prof_callgrind_profile *profile = calls->profile;
	const struct prof_callgrind_line line = {
		.address = from->address,
		.number = from->line,
		.file = from->file,
		.function = from->function,
		.callee = callee,
		.in_graph = in_graph,
		.is_made_up = from->function == PROF_CALLGRIND_ROOT,
		.is_recursive =
			callee != PROF_CALLGRIND_SELF && profile->functions[callee].level > 1,
	};
	if (profile->line_count >= calls->slot_count / 2 && !grow_slots(calls))
		return -1;
	uint32_t mark, *slot = slot_for(calls, &line, &mark);
	if (*slot)
		return (int64_t)(*slot & (calls->slot_count - 1)) - 1;
	int64_t number = prof_callgrind_add_line(profile, line);
	*slot = number < 0 ? 0 : mark | (uint32_t)(number + 1);
	return number;
}

/* The line from the innermost frame so far. */
static inline int64_t line_to(struct prof_callgrind_calls *calls, uint32_t callee)
{
	uint32_t from = calls->depth ? calls->steps[calls->depth - 1].site : 0;
	struct recent_line *recent = calls->sites[from].recent;
	const struct recent_line *guess = &recent[recent[1].callee == callee];
	if (guess->callee == callee && guess->line)
		return guess->line - 1;
	int64_t line = find_line(calls, &calls->sites[from].place, callee, false);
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
	int64_t line = site < 0 ? -1 : line_to(calls, calls->sites[site].place.function);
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

/* Its frames may be lent. */
static int64_t graph_line(struct prof_callgrind_calls *calls, const struct prof_record *rec)
{
	const struct prof_frame *frame = rec->stack[rec->depth - 1];
	int64_t callee = PROF_CALLGRIND_SELF, function = function_of(calls, frame, 1);
	calls->profile->has_graph = true;
	if (function >= 0 && rec->kind == PROF_ARC) {
		callee = prof_arc_is_recursive(rec) ? function_of(calls, frame, 2) : function;
		if (callee < 0)
			return -1;
		calls->profile->functions[callee].entry_address = frame->address;
		calls->profile->functions[callee].entry_line = frame->line;
		function = function_of(calls, frame = rec->stack[0], 1);
	}
	if (function < 0)
		return -1;
	const struct place place = place_of(calls, frame, (uint32_t)function);
	return find_line(calls, &place, (uint32_t)callee, true);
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
	free(calls->slots);
	free(calls->sites);
	free(calls->site_by_frame);
	free(calls->frames);
	free(calls->steps);
	free(calls->levels);
	*calls = (struct prof_callgrind_calls){ .profile = calls->profile };
}
