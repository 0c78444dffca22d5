/* Calls come thread by thread, children before their parent. So each leaves, for its parent, how
 * much time and cost it had in each interval. */
#include "analysis/share-out.h"

#include <math.h>

#include "base/unit.h"

/* What the calls within an open span had of one interval. */
struct part {
	uint32_t index;
	uint32_t level; /* the depth of that span */
	struct prof_num time, cost;
};

struct sharing {
	struct prof_intervals *intervals;
	struct prof_series *series;
	struct part *parts, *children; /* by level, and then by time; and those of a long call */
	size_t part_count, part_capacity, child_capacity;
};

/* Neither can exceed the call that holds them. */
static inline void join(struct part *sum, const struct part *part)
{
	prof_num_add(&sum->time, part->time);
	prof_num_add(&sum->cost, part->cost);
}

static inline int leave_part(struct sharing *self, const struct part *part, struct prof_error *err)
{
	struct part *last = self->part_count ? &self->parts[self->part_count - 1] : NULL;
	if (!part->level)
		return 0;
	if (last && last->level == part->level && last->index == part->index)
		join(last, part);
	else if (PROF_GROW(self->parts, self->part_capacity, self->part_count + 1))
		self->parts[self->part_count++] = *part;
	else
		return prof_fail_memory(err);
	return 0;
}

/* Where the parts of the call's children start. A span that lacked the metric has closed unseen,
 * and what was within it passes to the span around it. */
static inline size_t find_children(struct sharing *self, const struct prof_timed_call *call)
{
	size_t first = self->part_count;
	for (; first && self->parts[first - 1].level > call->kept; first--)
		self->parts[first - 1].level = call->kept;
	if (!call->kept)
		self->part_count = 0;
	if (call->kept < call->depth)
		return self->part_count;
	while (first && self->parts[first - 1].level == call->depth)
		first--;
	return first;
}

/* The cell for a call's self cost in the interval. *part turns from its children's into its own. */
static inline struct prof_series_cell settle(const struct prof_timed_call *call, struct part *part,
					     struct prof_num time, struct prof_num self)
{
	part->time = time;
	prof_num_add(&part->cost, self);
	return (struct prof_series_cell){ .node = call->node,
					  .self = self,
					  .total = call->total == PROF_TIMED_ALL ? part->cost
						   : call->total == PROF_TIMED_SELF
							   ? self
							   : prof_num_of(0) };
}

static inline struct prof_num less(struct prof_num from, struct prof_num amount)
{
	prof_num_subtract(&from, amount);
	return from;
}

/* What a counter has gained, in whole units, when so much of the call's own time is over. */
static struct prof_num gain_by(struct prof_num self, struct prof_num over, struct prof_num own)
{
	if (!prof_num_less(over, own))
		return self;
	long double share =
		(long double)prof_num_to_wide(over) / (long double)prof_num_to_wide(own);
	return prof_num_of((int64_t)roundl((long double)self.whole * share));
}

PROF_OUT_OF_LINE static int share_long_call(struct sharing *self,
					    const struct prof_timed_call *call, size_t first,
					    struct prof_num end, struct prof_error *err)
{
	size_t count = self->part_count - first;
	if (!PROF_GROW(self->children, self->child_capacity, count))
		return prof_fail_memory(err);
	struct prof_num own = call->length, over = { 0 }, dealt = { 0 };
	for (size_t i = 0; i < count; i++) {
		self->children[i] = self->parts[first + i];
		prof_num_subtract(&own, self->children[i].time);
	}
	self->part_count = first;
	const struct prof_intervals *now = self->intervals;
	size_t child = 0;
	for (struct prof_num from = call->start; prof_num_less(from, end); from = now->end) {
		if (prof_intervals_seek(self->intervals, from, err) < 0)
			return -1;
		bool is_last = !prof_num_less(now->end, end);
		struct part part = { (uint32_t)now->index, call->depth - 1, { 0 }, { 0 } };
		for (; child < count && (is_last || self->children[child].index <= part.index);
		     child++)
			join(&part, &self->children[child]);
		struct prof_num time = less(is_last ? end : now->end, from);
		prof_num_add(&over, less(time, part.time));
		struct prof_num due = call->is_time ? over : gain_by(call->self, over, own);
		struct prof_series_cell cell = settle(call, &part, time, less(due, dealt));
		cell.calls = !prof_num_less(call->start, from);
		dealt = due;
		if (prof_series_add_to(self->series, part.index, &cell, err) < 0 ||
		    leave_part(self, &part, err) < 0)
			return -1;
	}
	return 0;
}

static inline int share_call(struct sharing *self, const struct prof_timed_call *call,
			     struct prof_error *err)
{
	size_t first = find_children(self, call);
	struct prof_num end = call->start;
	prof_num_add(&end, call->length);
	if (prof_intervals_seek(self->intervals, call->start, err) < 0)
		return -1;
	if (prof_num_less(self->intervals->end, end))
		return share_long_call(self, call, first, end, err);
	struct part part = { (uint32_t)self->intervals->index, call->depth - 1, { 0 }, { 0 } };
	while (self->part_count > first)
		join(&part, &self->parts[--self->part_count]);
	struct prof_series_cell cell =
		settle(call, &part, call->length,
		       call->is_time ? less(call->length, part.time) : call->self);
	cell.calls = 1;
	if (prof_series_move(self->series, part.index, err) < 0 ||
	    prof_series_add(self->series, &cell, err) < 0)
		return -1;
	return leave_part(self, &part, err);
}

static int share_calls(struct sharing *self, struct prof_timed_costs *costs, size_t thread,
		       struct prof_error *err)
{
	struct prof_timed_call call;
	int more;
	while ((more = prof_timed_take_call(costs, thread, &call, err)) > 0)
		if (share_call(self, &call, err) < 0)
			return -1;
	return more;
}

static int share_sample(struct sharing *self, const struct prof_timed_sample *sample, bool lasts,
			struct prof_error *err)
{
	const struct prof_intervals *now = self->intervals;
	struct prof_num from = sample->time, rest = sample->amount;
	for (; !prof_num_is_zero(rest); from = now->end) {
		if (prof_intervals_seek(self->intervals, from, err) < 0 ||
		    prof_series_move(self->series, now->index, err) < 0)
			return -1;
		struct prof_num room = less(now->end, from);
		struct prof_num amount = lasts && prof_num_less(room, rest) ? room : rest;
		struct prof_series_cell cell = { .self = amount, .total = amount };
		for (uint32_t i = 0; i < sample->node_count; i++, cell.self = prof_num_of(0)) {
			cell.node = sample->nodes[i];
			if (prof_series_add(self->series, &cell, err) < 0)
				return -1;
		}
		rest = less(rest, amount);
	}
	return 0;
}

static int share_samples(struct sharing *self, struct prof_timed_costs *costs,
			 struct prof_error *err)
{
	struct prof_timed_sample sample;
	int more;
	while ((more = prof_timed_take_sample(costs, &sample, err)) > 0)
		if (share_sample(self, &sample, costs->samples_last, err) < 0)
			return -1;
	return more;
}

static int check_count(const struct prof_intervals *intervals, struct prof_error *err)
{
	struct prof_num length = intervals->range.last;
	if (!prof_num_subtract(&length, intervals->range.first))
		return prof_fail_overflow(err);
	if (prof_num_to_wide(length) / PROF_MAX_INTERVALS <= prof_num_to_wide(intervals->length))
		return 0;
	struct prof_buf text = { 0 };
	prof_buf_put_quantity(&text, length, PROF_TEXT("ns"));
	(void)prof_fail(err, "the input lasts %s, which is past the limit of %d intervals",
			prof_buf_string(&text), PROF_MAX_INTERVALS);
	prof_buf_free(&text);
	return -1;
}

int prof_share_out(struct prof_timed_costs *costs, struct prof_intervals *intervals,
		   struct prof_series *series, struct prof_error *err)
{
	if (costs->ends.known && prof_num_less(intervals->range.last, costs->ends.last))
		intervals->range.last = costs->ends.last;
	if (check_count(intervals, err) < 0 ||
	    prof_series_start(series, costs->graph.node_count, err) < 0)
		return -1;
	struct sharing self = { .intervals = intervals, .series = series };
	int result = share_samples(&self, costs, err);
	for (size_t i = 0; result == 0 && i < costs->thread_capacity; i++)
		result = share_calls(&self, costs, i, err);
	free(self.parts);
	free(self.children);
	return result;
}
