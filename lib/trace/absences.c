#include "trace/absences.h"

/* One switch can be told once by each of these. A second time, it is another switch. */
enum witness {
	COUNTER_SAMPLE = 1,
	TRACEPOINT_SAMPLE = 2,
	EXIT_SAMPLE = 4,
	MARK = 8,
};

static enum witness witness_of(const struct prof_record *rec, enum prof_sched_kind kind)
{
	return rec->kind == PROF_MARK	    ? MARK
	       : kind == PROF_SCHED_LEAVING ? COUNTER_SAMPLE
	       : kind == PROF_SCHED_EXITED  ? EXIT_SAMPLE
					    : TRACEPOINT_SAMPLE;
}

int prof_absences_change_input(struct prof_absences *self, const struct prof_record *rec,
			       struct prof_error *err)
{
	uint64_t number = prof_map_get(&self->by_input, (uintptr_t)rec->input);
	if (!number) {
		number = self->by_input.count + 1;
		if (!PROF_GROW(self->inputs, self->input_capacity, number) ||
		    !prof_map_put(&self->by_input, (uintptr_t)rec->input, number))
			return prof_fail_memory(err);
		self->inputs[number - 1] =
			(struct prof_absences_input){ rec->input, rec->time, false };
	}
	self->input = &self->inputs[number - 1];
	return 0;
}

struct prof_absence *prof_absences_find(const struct prof_absences *self,
					const struct prof_record *rec)
{
	uint64_t number = rec->thread ? prof_map_get(&self->by_thread, prof_sched_key(rec)) : 0;
	struct prof_absence *absence = number ? &self->items[number - 1] : NULL;
	return absence && absence->witnesses && absence->why != PROF_SCHED_EXITED ? absence : NULL;
}

/* NULL if memory ran out. */
static struct prof_absence *slot_of(struct prof_absences *self, const struct prof_record *rec)
{
	uint64_t number = prof_map_get(&self->by_thread, prof_sched_key(rec));
	if (!number) {
		if (!PROF_GROW(self->items, self->capacity, self->count + 1) ||
		    !prof_map_put(&self->by_thread, prof_sched_key(rec), self->count + 1))
			return NULL;
		number = ++self->count;
	}
	return &self->items[number - 1];
}

static bool is_told_again(const struct prof_absence *absence, const struct prof_record *rec,
			  enum witness witness)
{
	if (!absence->witnesses)
		return false;
	/* The kernel takes its samples first, but a cut may put one back at its window's start. */
	if (absence->witnesses & (witness | MARK))
		return !prof_num_less(absence->left, rec->time);
	return true;
}

static void lose(struct prof_absences *self, struct prof_absence *absence, struct prof_num by)
{
	if (absence->witnesses && absence->why != PROF_SCHED_EXITED) {
		self->lost++;
		if (prof_num_less(absence->since, by))
			self->lost_billionths +=
				prof_num_to_wide(by) - prof_num_to_wide(absence->since);
	}
	absence->witnesses = 0;
}

static int leave(struct prof_absences *self, struct prof_absence *absence,
		 const struct prof_record *rec, const struct prof_sched *event,
		 struct prof_error *err)
{
	enum witness witness = witness_of(rec, event->kind);
	if (!is_told_again(absence, rec, witness)) {
		lose(self, absence, rec->time);
		absence->why = PROF_SCHED_LEAVING;
		absence->is_woken = false;
	}
	if (!absence->witnesses || (absence->witnesses == MARK && witness != MARK)) {
		if (!PROF_GROW(absence->stack, absence->stack_capacity, rec->depth))
			return prof_fail_memory(err);
		if (rec->depth)
			memcpy(absence->stack, rec->stack, rec->depth * sizeof(void *));
		absence->depth = rec->depth;
		absence->metric = witness == MARK ? NULL : rec->values[0].metric;
		absence->thread = rec->thread;
		absence->input = rec->input;
		absence->left = absence->since = absence->note = rec->time;
	}
	if (absence->why == PROF_SCHED_LEAVING) {
		absence->why = event->kind;
		absence->state.len = 0;
		prof_buf_put_text(&absence->state, event->state);
	}
	absence->witnesses |= witness;
	self->input->has_samples |= witness != MARK;
	return 0;
}

int prof_absences_put(struct prof_absences *self, const struct prof_record *rec,
		      const struct prof_sched *event, struct prof_error *err)
{
	struct prof_absence *absence = slot_of(self, rec);
	if (!absence)
		return prof_fail_memory(err);
	if (prof_sched_leaves(event->kind))
		return leave(self, absence, rec, event, err);
	bool is_wake = event->kind == PROF_SCHED_WOKEN;
	if (!absence->witnesses ||
	    (is_wake && (absence->why != PROF_SCHED_BLOCKED || absence->is_woken ||
			 prof_num_less(rec->time, absence->since))))
		return 0;
	if (absence->why == PROF_SCHED_EXITED || prof_num_less(rec->time, absence->since)) {
		lose(self, absence, rec->time);
		return 0;
	}
	int result = self->visit(self->context, absence, rec->time, event, err);
	absence->is_woken = is_wake;
	absence->since = rec->time;
	if (!is_wake)
		absence->witnesses = 0;
	return result;
}

/* One without a reason is from a recording that shows no returns. One that lacks its sample is from
 * before perf began to take them, and nothing else shows whether the thread exited. */
static bool lasts(const struct prof_absence *absence, const struct prof_absences_input *input)
{
	return absence->why != PROF_SCHED_EXITED && absence->why != PROF_SCHED_LEAVING &&
	       (absence->metric || !input->has_samples);
}

int prof_absences_end_input(struct prof_absences *self, struct prof_error *err)
{
	for (size_t i = 0; i < self->count; i++) {
		struct prof_absence *absence = &self->items[i];
		if (!absence->witnesses)
			continue;
		const struct prof_absences_input *input =
			&self->inputs[prof_map_get(&self->by_input, (uintptr_t)absence->input) - 1];
		if (lasts(absence, input) &&
		    self->visit(self->context, absence, input->last_time, NULL, err) < 0)
			return -1;
		absence->witnesses = 0;
	}
	self->count = 0;
	self->input = NULL;
	prof_map_free(&self->by_thread);
	prof_map_free(&self->by_input);
	return 0;
}

void prof_absences_free(struct prof_absences *self)
{
	for (size_t i = 0; i < self->capacity; i++) {
		free(self->items[i].stack);
		prof_buf_free(&self->items[i].state);
	}
	free(self->items);
	free(self->inputs);
	prof_map_free(&self->by_thread);
	prof_map_free(&self->by_input);
}
