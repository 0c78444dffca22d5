/* Callgrind's costs are integers from 0 up, in at most 200 columns. */
#include "base/note.h"
#include "format/callgrind/profile.h"

struct thread_rank {
	struct prof_callgrind_thread *entry;
	int64_t total;
};

static const struct prof_metric *renamed(const struct prof_metric *metric, struct prof_text first,
					 struct prof_text second)
{
	struct prof_buf name = { 0 };
	prof_buf_put_text(&name, first);
	prof_buf_put_text(&name, second);
	metric = prof_metric(prof_buf_text(&name), metric->unit->text);
	prof_buf_free(&name);
	return metric;
}

static void add_metric(struct prof_callgrind_profile *profile, uint32_t source)
{
	const struct prof_sums_column *sums = &profile->stacks.sums.columns[source];
	const struct prof_metric *metric = sums->metric;
	bool has_negative = false;
	for (size_t row = 0; row < sums->capacity; row++)
		has_negative |= sums->wholes[row] < 0;
	if (profile->column_count + has_negative >= PROF_CALLGRIND_EVENT_LIMIT) {
		prof_warn(1, "callgrind holds %d events: a metric was left out",
			  PROF_CALLGRIND_EVENT_LIMIT);
		return;
	}
	struct prof_callgrind_column column = { .metric = metric, .source = source, .sign = 1 };
	if (has_negative) {
		struct prof_text name = metric->name->text;
		prof_warn(1,
			  "callgrind holds no negative cost: %.*s is split into _plus and _minus",
			  PROF_QUOTE(name));
		column.metric = renamed(metric, name, PROF_TEXT("_plus"));
		profile->columns[profile->column_count++] = column;
		column.metric = renamed(metric, name, PROF_TEXT("_minus"));
		column.sign = -1;
	}
	profile->columns[profile->column_count++] = column;
}

static const struct prof_name *leaf_name(const struct prof_stacks *stacks, uint32_t row)
{
	struct prof_stack stack = prof_stacks_get(stacks, row);
	return stacks->frames[stack.frames[stack.depth - 1]]->name;
}

static int compare_leaves(const void *a, const void *b, void *stacks)
{
	uint32_t row_a = *(const uint32_t *)a, row_b = *(const uint32_t *)b;
	int order =
		prof_text_compare(leaf_name(stacks, row_a)->text, leaf_name(stacks, row_b)->text);
	return order ? order : PROF_ORDER(row_a, row_b);
}

/* Fractions are carried from one stack to the next. With the stacks of a function together, both
 * its self cost and the total are then right to within one. NULL if memory ran out. */
static uint32_t *rounding_order(struct prof_stacks *stacks)
{
	uint32_t count = prof_stacks_count(stacks), *order = prof_alloc(count + 1, sizeof *order);
	if (!order)
		return NULL;
	for (uint32_t row = 0; row < count; row++)
		order[row] = row;
	bool has_fractions = false;
	for (uint32_t i = 0; i < stacks->sums.column_count; i++)
		has_fractions |= stacks->sums.columns[i].fraction_capacity > 0;
	if (has_fractions)
		qsort_r(order, count, sizeof *order, compare_leaves, stacks);
	return order;
}

static int fill_column(struct prof_callgrind_profile *profile, uint32_t index,
		       const uint32_t *order, struct prof_error *err)
{
	struct prof_callgrind_column *column = &profile->columns[index];
	const struct prof_stacks *stacks = &profile->stacks;
	struct prof_rounder selves = { 0 }, arcs = { 0 };
	for (uint32_t i = 0; i < prof_stacks_count(stacks); i++) {
		struct prof_num sum = prof_sums_get(&stacks->sums, order[i], column->source);
		struct prof_num amount = prof_num_of(0);
		if ((sum.whole < 0) != (column->sign < 0))
			continue;
		if (!(column->sign < 0 ? prof_num_subtract(&amount, sum)
				       : prof_num_add(&amount, sum)))
			return prof_fail_overflow(err);
		bool is_arc = profile->has_graph &&
			      prof_callgrind_kind_of(prof_stacks_get(stacks, order[i])) ==
				      PROF_CALLGRIND_ARC;
		int64_t cost = prof_rounder_next(is_arc ? &arcs : &selves, amount);
		profile->stack_costs[(size_t)order[i] * profile->metric_columns + index] = cost;
		if (!is_arc && __builtin_add_overflow(column->total, cost, &column->total))
			return prof_fail_overflow(err);
	}
	prof_warn(selves.rounded + arcs.rounded,
		  "callgrind holds no fractions: a cost was rounded");
	return 0;
}

static int compare_threads(const void *a, const void *b)
{
	return prof_thread_compare(((const struct thread_rank *)a)->entry->thread,
				   ((const struct thread_rank *)b)->entry->thread);
}

static int compare_totals(const void *a, const void *b)
{
	int order = PROF_ORDER(((const struct thread_rank *)b)->total,
			       ((const struct thread_rank *)a)->total);
	return order ? order : compare_threads(a, b);
}

static void add_thread_column(struct prof_callgrind_profile *profile,
			      const struct prof_thread *thread, const char *otherwise)
{
	struct prof_text id = prof_text_of(otherwise);
	if (thread)
		id = thread->tid->text.len   ? thread->tid->text
		     : thread->pid->text.len ? thread->pid->text
					     : id;
	profile->columns[profile->column_count++] = (struct prof_callgrind_column){
		.metric = renamed(profile->columns[0].metric, PROF_TEXT("thread_"), id),
		.thread = thread,
	};
}

/* If there are too many, the cheapest threads share the last column. */
static int add_threads(struct prof_callgrind_profile *profile, struct prof_error *err)
{
	size_t count = profile->thread_count;
	size_t room = PROF_CALLGRIND_EVENT_LIMIT - profile->column_count;
	if (!room)
		return prof_fail(err, "the metrics leave no room for the threads: choose one");
	struct thread_rank *ranks = prof_alloc(count, sizeof *ranks);
	if (!ranks)
		return prof_fail_memory(err);
	for (size_t i = 0; i < count; i++)
		ranks[i].entry = &profile->threads[i];
	for (uint32_t row = 0; row < prof_stacks_count(&profile->stacks); row++) {
		struct prof_stack stack = prof_stacks_get(&profile->stacks, row);
		if (prof_callgrind_kind_of(stack) != PROF_CALLGRIND_ARC)
			ranks[stack.tag / PROF_CALLGRIND_KINDS].total +=
				profile->stack_costs[(size_t)row * profile->metric_columns];
	}
	size_t own = count <= room ? count : room - 1;
	qsort(ranks, count, sizeof *ranks, compare_totals);
	qsort(ranks, own, sizeof *ranks, compare_threads);
	for (size_t i = 0; i < count; i++) {
		if (i < own)
			add_thread_column(profile, ranks[i].entry->thread, "unknown");
		else if (i == own)
			add_thread_column(profile, NULL, "other");
		ranks[i].entry->column = profile->column_count - 1;
		profile->columns[profile->column_count - 1].total += ranks[i].total;
	}
	if (own < count)
		prof_warn(1, "callgrind holds %d events: %zu threads share thread_other",
			  PROF_CALLGRIND_EVENT_LIMIT, count - own);
	free(ranks);
	return 0;
}

int prof_callgrind_choose_events(struct prof_callgrind_profile *profile, struct prof_error *err)
{
	struct prof_stacks *stacks = &profile->stacks;
	for (uint32_t source = 0; source < stacks->sums.column_count; source++)
		add_metric(profile, source);
	profile->metric_columns = profile->column_count;
	profile->stack_costs =
		prof_alloc((size_t)prof_stacks_count(stacks) * profile->metric_columns + 1,
			   sizeof *profile->stack_costs);
	uint32_t *order = rounding_order(stacks);
	int result = profile->stack_costs && order ? 0 : prof_fail_memory(err);
	for (uint32_t i = 0; i < profile->metric_columns && !result; i++)
		result = fill_column(profile, i, order, err);
	free(order);
	return result < 0 || !profile->threads ? result : add_threads(profile, err);
}
