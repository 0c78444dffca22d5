#include "report/sides.h"

#include "analysis/estimate.h"

struct side_sink {
	struct prof_sink sink;
	struct prof_sides *sides;
	enum prof_side side;
};

static int add_stack(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	struct side_sink *self = (struct side_sink *)sink;
	if (rec->kind != PROF_SAMPLE)
		return 0;
	struct prof_stacks *stacks = &self->sides->stacks;
	/* The sides may name the metric differently, but they share a column. */
	struct prof_value value = rec->values[0];
	if (stacks->sums.column_count)
		value.metric = stacks->sums.columns[0].metric;
	struct prof_record sample = *rec;
	sample.values = &value;
	return prof_stacks_add(stacks, &sample, self->side, err) < 0 ? -1 : 0;
}

static int notice_graph(struct prof_sink *sink, const struct prof_record *rec,
			struct prof_error *err)
{
	((struct side_sink *)sink)->sides->is_estimated |= rec->kind == PROF_ARC;
	return prof_sink_put(sink->next, rec, err);
}

struct prof_sink *prof_sides_sink(struct prof_sides *sides, enum prof_side side)
{
	struct prof_sink methods = { .put = add_stack,
				     .wants = sides->stacks.by_name ? 0 : PROF_WANT_SITES };
	struct side_sink *last = prof_sink_new(sizeof *last, &methods);
	struct side_sink *first =
		prof_filter_new(sizeof *first, &(struct prof_sink){ .put = notice_graph },
				prof_estimate_new((struct prof_sink *)last));
	if (!first || !last)
		return NULL;
	first->sides = last->sides = sides;
	last->side = side;
	return &first->sink;
}

static struct prof_num cost_of(const struct prof_sides *sides, uint32_t row)
{
	return prof_sums_get(&sides->stacks.sums, row, 0);
}

int prof_sides_reverse(struct prof_sides *from, struct prof_sides *to, struct prof_error *err)
{
	const struct prof_frame **frames = NULL;
	size_t capacity = 0;
	int64_t result = 0;
	to->is_estimated = from->is_estimated;
	for (uint32_t row = 0; result >= 0 && row < prof_stacks_count(&from->stacks); row++) {
		struct prof_stack stack = prof_stacks_get(&from->stacks, row);
		if (!PROF_GROW(frames, capacity, stack.depth)) {
			result = prof_fail_memory(err);
			break;
		}
		for (uint32_t i = 0; i < stack.depth; i++)
			frames[i] = from->stacks.frames[stack.frames[stack.depth - 1 - i]];
		struct prof_value value = { from->stacks.sums.columns[0].metric,
					    cost_of(from, row) };
		struct prof_record rec = {
			.depth = stack.depth, .stack = frames, .value_count = 1, .values = &value
		};
		result = prof_stacks_add(&to->stacks, &rec, stack.tag, err);
	}
	free(frames);
	return result < 0 ? -1 : 0;
}

static int find_factor(const struct prof_sides *sides, struct prof_factor *factor,
		       struct prof_error *err)
{
	struct prof_num totals[PROF_SIDE_COUNT] = { 0 };
	for (uint32_t row = 0; row < prof_stacks_count(&sides->stacks); row++)
		if (!prof_num_add(&totals[prof_stacks_tag(&sides->stacks, row)],
				  cost_of(sides, row)))
			return prof_fail_overflow(err);
	return prof_factor_to_normalize(totals[PROF_BASE], totals[PROF_NEW], factor, err);
}

int prof_sides_walk(const struct prof_sides *sides, const struct prof_sides_visitor *visitor,
		    struct prof_error *err)
{
	const struct prof_stacks *stacks = &sides->stacks;
	struct prof_factor factor = { 1, 1 };
	if (visitor->normalize && find_factor(sides, &factor, err))
		return -1;
	uint32_t count = prof_stacks_count(stacks);
	uint32_t *order = prof_stacks_sorted(stacks);
	int result = order ? 0 : prof_fail_memory(err);
	for (uint32_t i = 0; !result && i < count; i++) {
		uint32_t side = prof_stacks_tag(stacks, order[i]);
		struct prof_num costs[PROF_SIDE_COUNT] = { 0 };
		costs[side] = cost_of(sides, order[i]);
		if (side == PROF_BASE && i + 1 < count &&
		    prof_stacks_alike(stacks, order[i], order[i + 1]))
			costs[PROF_NEW] = cost_of(sides, order[++i]);
		if (visitor->normalize &&
		    !prof_num_scale(&costs[PROF_NEW], factor.times, factor.over))
			result = prof_fail_overflow(err);
		else
			result = visitor->visit(visitor->context, order[i], costs, err);
	}
	free(order);
	return result;
}
