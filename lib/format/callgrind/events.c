#include "format/callgrind/events.h"

#include "analysis/sums.h"
#include "base/note.h"

static void warn_of_left_out(void)
{
	prof_warn(1, "callgrind holds %d events: a metric was left out",
		  PROF_CALLGRIND_EVENT_LIMIT);
}

/* NULL if there is no room for it. */
static struct prof_callgrind_tally *tally_of(struct prof_callgrind_profile *profile,
					     const struct prof_metric *metric)
{
	uint64_t number = prof_map_get(&profile->tally_numbers, metric->id);
	if (!number && profile->tally_count < PROF_CALLGRIND_EVENT_LIMIT) {
		profile->tallies[profile->tally_count].metric = metric;
		number = profile->metric_count = ++profile->tally_count;
		prof_map_put(&profile->tally_numbers, metric->id, number);
	} else if (!number) {
		warn_of_left_out();
		prof_map_put(&profile->tally_numbers, metric->id, number = UINT64_MAX);
	}
	return number == UINT64_MAX ? NULL : &profile->tallies[number - 1];
}

/* These return false if memory ran out. */
static inline bool need_slot(struct prof_callgrind_profile *profile, uint32_t *slot)
{
	if (!*slot && prof_callgrind_widen(profile))
		*slot = profile->width;
	return *slot;
}

static inline bool add_part(struct prof_callgrind_profile *profile, uint32_t *slot, int64_t amount)
{
	if (!need_slot(profile, slot) ||
	    !PROF_GROW(profile->parts, profile->part_capacity, profile->part_count + 1))
		return false;
	if (amount)
		profile->parts[profile->part_count++] =
			(struct prof_callgrind_part){ *slot - 1, (uint64_t)amount };
	return true;
}

static inline bool add_parts(struct prof_callgrind_profile *profile,
			     struct prof_callgrind_slots *slots, struct prof_num amount)
{
	return add_part(profile, &slots->wholes, amount.whole) &&
	       (!amount.billionths || add_part(profile, &slots->billionths, amount.billionths));
}

int prof_callgrind_spread(struct prof_callgrind_profile *profile, const struct prof_value *values,
			  uint32_t count, struct prof_callgrind_tally *thread_tally,
			  struct prof_error *err)
{
	profile->part_count = 0;
	for (uint32_t i = 0; i < count; i++) {
		struct prof_callgrind_tally *tally = tally_of(profile, values[i].metric);
		if (!tally)
			continue;
		struct prof_num amount = values[i].amount, negated = { 0 };
		bool ok;
		if (amount.whole >= 0)
			ok = add_parts(profile, &tally->plus, amount) &&
			     (!thread_tally || tally != profile->tallies ||
			      add_parts(profile, &thread_tally->plus, amount));
		else if (prof_num_subtract(&negated, amount))
			ok = need_slot(profile, &tally->plus.wholes) &&
			     add_parts(profile, &tally->minus, negated);
		else
			return prof_fail_overflow(err);
		if (!ok)
			return prof_fail_memory(err);
	}
	return 0;
}

size_t prof_callgrind_room_for_threads(const struct prof_callgrind_profile *profile)
{
	size_t columns = profile->metric_count;
	for (uint32_t i = 0; i < profile->metric_count; i++)
		columns += profile->tallies[i].minus.wholes > 0;
	return PROF_CALLGRIND_EVENT_LIMIT - PROF_MIN(columns, PROF_CALLGRIND_EVENT_LIMIT);
}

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

struct prof_callgrind_tally *prof_callgrind_add_thread(struct prof_callgrind_profile *profile,
						       const struct prof_thread *thread,
						       const char *otherwise)
{
	struct prof_text id = prof_text_of(otherwise);
	if (thread && (thread->tid->text.len || thread->pid->text.len))
		id = thread->tid->text.len ? thread->tid->text : thread->pid->text;
	struct prof_callgrind_tally *tally = &profile->tallies[profile->tally_count++];
	tally->metric = renamed(profile->tallies[0].metric, PROF_TEXT("thread_"), id);
	tally->thread = thread;
	return need_slot(profile, &tally->plus.wholes) ? tally : NULL;
}

static uint32_t list_columns(struct prof_callgrind_profile *profile)
{
	uint32_t count = 0;
	for (uint32_t i = 0; i < profile->tally_count; i++) {
		const struct prof_callgrind_tally *tally = &profile->tallies[i];
		struct prof_callgrind_column column = { tally->metric, tally->thread, tally->plus,
							0 };
		struct prof_text name = tally->metric->name->text;
		if (count + (tally->minus.wholes > 0) >= PROF_CALLGRIND_EVENT_LIMIT) {
			warn_of_left_out();
			continue;
		}
		if (tally->minus.wholes) {
			prof_warn(1,
				  "callgrind holds no negative cost: %.*s is split into _plus and "
				  "_minus",
				  PROF_QUOTE(name));
			column.metric = renamed(tally->metric, name, PROF_TEXT("_plus"));
			profile->columns[count++] = column;
			column.metric = renamed(tally->metric, name, PROF_TEXT("_minus"));
			column.slots = tally->minus;
		}
		profile->columns[count++] = column;
		if (i < profile->metric_count)
			profile->metric_columns = count;
	}
	return count;
}

static int compare_names(const void *a, const void *b, void *context)
{
	const struct prof_callgrind_profile *profile = context;
	uint32_t line_a = *(const uint32_t *)a, line_b = *(const uint32_t *)b;
	int order =
		prof_text_compare(profile->functions[profile->lines[line_a].function].name->text,
				  profile->functions[profile->lines[line_b].function].name->text);
	return order ? order : PROF_ORDER(line_a, line_b);
}

/* Fractions are carried from one self cost to the next. With the lines of a name together, both
 * its self cost and the total are then right to within one. NULL if memory ran out. */
static uint32_t *rounding_order(struct prof_callgrind_profile *profile, uint32_t column_count)
{
	uint32_t *order = prof_alloc(profile->line_count, sizeof *order);
	if (!order)
		return NULL;
	for (uint32_t line = 0; line < profile->line_count; line++)
		order[line] = line;
	bool has_fractions = false;
	for (uint32_t i = 0; i < column_count; i++)
		has_fractions |= profile->columns[i].slots.billionths > 0;
	if (has_fractions)
		qsort_r(order, profile->line_count, sizeof *order, compare_names, profile);
	return order;
}

/* Fills one line's columns. False on overflow. */
static bool round_line(struct prof_callgrind_profile *profile, uint32_t line, int64_t *costs,
		       struct prof_rounder *rounders, uint32_t column_count)
{
	const int64_t *slots = prof_callgrind_costs(profile, line);
	bool is_self = profile->lines[line].callee == PROF_CALLGRIND_SELF;
	for (uint32_t i = 0; i < column_count; i++) {
		struct prof_callgrind_column *column = &profile->columns[i];
		struct prof_num sum = prof_num_of(slots[column->slots.wholes - 1]);
		int64_t billionths =
			column->slots.billionths ? slots[column->slots.billionths - 1] : 0;
		if (!prof_num_add(&sum, (struct prof_num){ billionths / PROF_BILLION,
							   billionths % PROF_BILLION }))
			return false;
		costs[i] = !billionths ? sum.whole
			   : is_self   ? prof_rounder_next(&rounders[i], sum)
				       : prof_num_round(sum);
		if (is_self && __builtin_add_overflow(column->total, costs[i], &column->total))
			return false;
	}
	return true;
}

int prof_callgrind_make_columns(struct prof_callgrind_profile *profile, struct prof_error *err)
{
	uint32_t count = list_columns(profile), *order = rounding_order(profile, count);
	int64_t *costs = prof_alloc(profile->line_count * count, sizeof *costs);
	struct prof_rounder rounders[PROF_CALLGRIND_EVENT_LIMIT] = { 0 };
	int result = order && costs ? 0 : prof_fail_memory(err);
	for (size_t i = 0; i < profile->line_count && !result; i++)
		if (!round_line(profile, order[i], costs + (size_t)order[i] * count, rounders,
				count))
			result = prof_fail_overflow(err);
	for (uint32_t i = 0; i < profile->metric_columns; i++)
		prof_warn(prof_rounder_losses(&rounders[i]),
			  "callgrind holds no fractions: a cost was rounded");
	free(order);
	free(profile->costs);
	profile->costs = costs;
	profile->cost_capacity = profile->line_count * count;
	profile->width = count;
	return result;
}
