/* A thread's time falls into stretches: idle, inside a span that matches, and busy otherwise. Those
 * that are not idle are sorted by their start for each row, and one sweep then measures unions. */
#include "analysis/busy.h"

#include "analysis/gap.h"
#include "analysis/owners.h"
#include "analysis/spans.h"
#include "base/sorter.h"

enum stretch {
	UNJUDGED,
	MATCHED,
	OTHER,
};

struct group {
	struct prof_owner owner; /* the first that had a span */
	uint32_t owner_number;
};

struct measure {
	struct prof_sink sink;
	struct prof_busy *result;
	struct prof_spans spans;
	struct prof_owners owners;
	/* A track for each group. The key is start and length, and a matched one has a byte. */
	struct prof_sorter stretches;

	struct prof_arena arena;
	struct group **groups, **by_owner;
	size_t group_count, group_capacity, owner_capacity;
	struct prof_map by_key;
	uint8_t *by_name; /* enum stretch */
	size_t name_capacity;
	struct input {
		bool has_spans, has_samples;
	} * inputs;
	size_t input_capacity;
};

/* A track's state. */
struct thread {
	const struct group *group;
	struct prof_num since; /* the start of its stretch */
	uint32_t match_depth;  /* of the outermost open span that matches, or 0 */
};

static struct input *input_of(struct measure *self, const struct prof_known_input *input)
{
	return PROF_GROW(self->inputs, self->input_capacity, (size_t)input->index + 1)
		       ? &self->inputs[input->index]
		       : NULL;
}

/* NULL if memory ran out. */
PROF_OUT_OF_LINE static struct group *join_group(struct measure *self, uint32_t number)
{
	struct prof_owner owner = self->owners.items[number];
	if (owner.thread) {
		const struct prof_thread *whole = prof_thread_without_lane(owner.thread);
		self->result->has_lanes |= whole != owner.thread;
		owner.thread = whole;
	}
	/* Its thread may have had no record of its own so far. */
	uint32_t whole_number = prof_owners_add(&self->owners, owner);
	struct input *input = input_of(self, owner.input);
	if (!input || whole_number == PROF_NO_OWNER)
		return NULL;
	input->has_spans = true;
	/* Those without ids share a row, but not with another input, whose clock may differ. */
	uint64_t key = prof_owner_key(owner, self->result->by);
	key = key ? key : prof_map_pair(0, owner.input->index);
	struct group *group = prof_map_get_pointer(&self->by_key, key);
	if (group)
		return group;
	if (!(group = prof_arena_alloc(&self->arena, sizeof *group)) ||
	    !PROF_GROW(self->groups, self->group_capacity, self->group_count + 1) ||
	    !prof_map_put(&self->by_key, key, (uintptr_t)group))
		return NULL;
	*group = (struct group){ owner, whole_number };
	return self->groups[self->group_count++] = group;
}

static const struct group *group_of(struct measure *self, const struct prof_record *rec)
{
	uint32_t number = prof_owners_find(&self->owners, rec);
	if (number == PROF_NO_OWNER ||
	    !PROF_GROW(self->by_owner, self->owner_capacity, (size_t)number + 1))
		return NULL;
	if (!self->by_owner[number])
		self->by_owner[number] = join_group(self, number);
	return self->by_owner[number];
}

/* 1 or 0. */
static int matches(struct measure *self, const struct prof_name *name, struct prof_error *err)
{
	if (!PROF_GROW(self->by_name, self->name_capacity, (size_t)name->id + 1))
		return prof_fail_memory(err);
	if (self->by_name[name->id] == UNJUDGED) {
		int found = prof_pattern_match(self->result->pattern, name->text, err);
		if (found < 0)
			return -1;
		self->by_name[name->id] = found ? MATCHED : OTHER;
		self->result->has_matches |= found;
	}
	return self->by_name[name->id] == MATCHED;
}

static int end_stretch(struct measure *self, struct thread *thread, enum stretch kind,
		       struct prof_num time, struct prof_error *err)
{
	struct prof_sort_key key = { thread->since, time };
	if (!prof_num_subtract(&key.minor, key.major))
		return prof_fail_overflow(err);
	thread->since = time;
	return prof_sorter_add(&self->stretches, thread->group, &key,
			       (struct prof_text){ "", kind == MATCHED }, err);
}

static int open_span(void *context, struct prof_track *track, const struct prof_record *enter,
		     struct prof_error *err)
{
	struct measure *self = context;
	struct thread *thread = track->state;
	if (track->depth == 1) {
		*thread = (struct thread){ group_of(self, enter), enter->time, 0 };
		if (!thread->group)
			return prof_fail_memory(err);
	}
	if (thread->match_depth || !self->result->pattern)
		return 0;
	int found = matches(self, enter->stack[0]->name, err);
	if (found <= 0)
		return found;
	thread->match_depth = track->depth;
	return track->depth > 1 ? end_stretch(self, thread, OTHER, enter->time, err) : 0;
}

static int close_span(void *context, struct prof_track *track, const struct prof_record *leave,
		      bool repaired, struct prof_error *err)
{
	(void)repaired;
	struct thread *thread = track->state;
	if (track->depth != thread->match_depth)
		return track->depth > 1 ? 0 : end_stretch(context, thread, OTHER, leave->time, err);
	thread->match_depth = 0;
	return end_stretch(context, thread, MATCHED, leave->time, err);
}

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct measure *self = (struct measure *)sink;
	if (rec->kind == PROF_META) {
		prof_owners_describe(&self->owners, rec);
		return 0;
	}
	/* Any span may bring its thread's last name. */
	if (prof_is_span(rec) && prof_owners_find(&self->owners, rec) == PROF_NO_OWNER)
		return prof_fail_memory(err);
	if (!prof_is_span(rec)) {
		struct input *input = input_of(self, prof_inputs_see(&self->owners.inputs, rec));
		if (!input)
			return prof_fail_memory(err);
		input->has_samples |= rec->kind != PROF_MARK && !prof_is_gap(rec);
	}
	return prof_spans_put(&self->spans, rec, err);
}

static int end_input(struct prof_sink *sink, struct prof_error *err)
{
	struct measure *self = (struct measure *)sink;
	prof_inputs_end_input(&self->owners.inputs);
	return prof_spans_end_input(&self->spans, err);
}

/* The union of stretches that come in the order of their starts, in billionths. */
struct cover {
	prof_wide size, end;
};

static inline void widen(struct cover *cover, prof_wide start, prof_wide end)
{
	if (end > cover->end) {
		cover->size += end - PROF_MAX(start, cover->end);
		cover->end = end;
	}
}

static int sweep(const struct measure *self, const struct group *group, struct prof_busy_row *row,
		 struct prof_error *err)
{
	struct prof_sort_reader reader;
	const struct prof_sort_entry *entry;
	int result = prof_sort_open(&reader, &self->stretches, group, err) < 0
			     ? -1
			     : prof_sort_next(&reader, &entry, err);
	prof_wide first = result > 0 ? prof_num_to_wide(entry->key.major) : 0;
	struct cover all = { 0, first }, matched = all, other = all;
	for (; result > 0; result = prof_sort_next(&reader, &entry, err)) {
		prof_wide start = prof_num_to_wide(entry->key.major);
		prof_wide end = start + prof_num_to_wide(entry->key.minor);
		widen(&all, start, end);
		widen(entry->bytes.len ? &matched : &other, start, end);
	}
	prof_sort_close(&reader);
	if (result < 0)
		return -1;
	bool fits = prof_num_from_wide(all.end - first, &row->extent) &&
		    prof_num_from_wide(all.size, &row->busy) &&
		    prof_num_from_wide(all.end - first - all.size, &row->idle) &&
		    prof_num_from_wide(matched.size, &row->matched) &&
		    prof_num_from_wide(matched.size + other.size - all.size, &row->overlap);
	return fits ? 0 : prof_fail_overflow(err);
}

static int compare_groups(const void *left, const void *right)
{
	const struct prof_owner *a = &(*(struct group *const *)left)->owner;
	const struct prof_owner *b = &(*(struct group *const *)right)->owner;
	int order = PROF_ORDER(a->input->index, b->input->index);
	return order ? order : prof_thread_compare(a->thread, b->thread);
}

static const struct prof_name *label_of(const struct measure *self, struct prof_owner owner)
{
	const struct prof_name *name = prof_owner_label(&self->owners, owner, self->result->by);
	if (prof_owner_key(owner, self->result->by) || self->owners.inputs.with_records == 1)
		return name;
	struct prof_buf label = { 0 };
	prof_buf_printf(&label, "%s (%s)", name->text.data, owner.input->name->text.data);
	name = prof_name(prof_buf_text(&label));
	prof_buf_free(&label);
	return name;
}

static int check_inputs(const struct measure *self, struct prof_error *err)
{
	static const char remedy[] = "record a trace, such as Chrome JSON or OTF2, since samples "
				     "do not tell when work began and ended";
	if (!self->group_count)
		return prof_fail(err, "the input has no spans: %s", remedy);
	for (size_t i = 0; i < self->input_capacity; i++)
		if (self->inputs[i].has_samples && !self->inputs[i].has_spans)
			return prof_fail(err, "%.*s has no spans: %s",
					 PROF_QUOTE(self->owners.inputs.items[i]->name->text),
					 remedy);
	return 0;
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct measure *self = (struct measure *)sink;
	struct prof_busy *result = self->result;
	if (end_input(sink, err) < 0 || check_inputs(self, err) < 0 ||
	    prof_sorter_flush(&self->stretches, err) < 0)
		return -1;
	if (!(result->rows = prof_alloc(self->group_count, sizeof *result->rows)))
		return prof_fail_memory(err);
	qsort(self->groups, self->group_count, sizeof *self->groups, compare_groups);
	for (; result->row_count < self->group_count; result->row_count++) {
		const struct group *group = self->groups[result->row_count];
		struct prof_busy_row *row = &result->rows[result->row_count];
		row->name = label_of(self, self->owners.items[group->owner_number]);
		if (sweep(self, group, row, err) < 0)
			return -1;
	}
	return 0;
}

static void release(struct prof_sink *sink)
{
	struct measure *self = (struct measure *)sink;
	prof_spans_free(&self->spans);
	prof_owners_free(&self->owners);
	prof_sorter_free(&self->stretches);
	prof_arena_free(&self->arena);
	prof_map_free(&self->by_key);
	free(self->groups);
	free(self->by_owner);
	free(self->by_name);
	free(self->inputs);
	free(self->result->rows);
}

struct prof_sink *prof_busy_new(struct prof_busy *busy, struct prof_sink *next)
{
	static const struct prof_sink methods = { .wants = PROF_WANT_INPUTS,
						  .put = put,
						  .end_input = end_input,
						  .finish = finish,
						  .release = release };
	struct measure *self = prof_filter_new(sizeof *self, &methods, next);
	if (!self)
		return NULL;
	self->result = busy;
	self->stretches.budget_shift = 2; /* a decoder may be sorting too */
	self->spans.handler = (struct prof_span_handler){ .context = self,
							  .state_size = sizeof(struct thread),
							  .open = open_span,
							  .close = close_span };
	return &self->sink;
}
