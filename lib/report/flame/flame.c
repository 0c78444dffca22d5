#include "report/flame/flame.h"

#include "report/flame/chart.h"
#include "report/flame/svg.h"

struct drawing {
	bool differential;
	struct prof_flame_pile pile;
};

static int pile_stack(void *context, uint32_t row, const struct prof_num costs[PROF_SIDE_COUNT],
		      struct prof_error *err)
{
	struct drawing *drawing = context;
	struct prof_flame_cost cost = { prof_num_to_wide(costs[PROF_BASE]),
					prof_num_to_wide(costs[PROF_NEW]) };
	if (!drawing->differential)
		cost = prof_flame_signed_cost(costs[PROF_NEW]);
	return prof_flame_pile_add(&drawing->pile, row, cost, err);
}

/* Knowing this first saves keeping boxes that turn out too thin. */
static prof_wide least_extent(const struct prof_stacks *stacks, bool normalize)
{
	prof_wide extent = 0;
	for (uint32_t row = 0; row < prof_stacks_count(stacks); row++)
		if (!normalize || prof_stacks_tag(stacks, row) == PROF_BASE)
			extent += prof_magnitude(prof_sums_get(&stacks->sums, row, 0));
	return extent;
}

static int draw(const struct prof_flame_options *options, struct prof_sides *sides,
		const struct prof_metric *metric, struct prof_output *out, struct prof_error *err)
{
	struct prof_flame_layout layout = prof_flame_layout_for(options);
	layout.is_estimated = sides->is_estimated;
	prof_flame_layout_widen(&layout, least_extent(&sides->stacks, options->normalize));
	struct drawing drawing = {
		.differential = options->differential,
		.pile = { .layout = &layout, .stacks = &sides->stacks, .name = prof_flame_all() },
	};
	struct prof_sides_visitor visitor = { &drawing, pile_stack, options->normalize };
	int result = prof_sides_walk(sides, &visitor, err);
	prof_flame_pile_end(&drawing.pile);
	if (!result)
		result = prof_flame_write_svg(&layout, options, metric, out, err);
	prof_flame_layout_free(&layout);
	return result;
}

int prof_flame_write(const struct prof_flame_options *options, struct prof_sides *sides,
		     const struct prof_metric *metric, struct prof_output *out,
		     struct prof_error *err)
{
	if (!options->reverse)
		return draw(options, sides, metric, out, err);
	struct prof_sides reversed = { .stacks.by_name = true };
	int result = prof_sides_reverse(sides, &reversed, err);
	if (!result)
		result = draw(options, &reversed, metric, out, err);
	prof_stacks_free(&reversed.stacks);
	return result;
}

struct flame {
	struct prof_sink sink;
	struct prof_flame_options options;
	const struct prof_metric_choice *choice;
	struct prof_output *out;
	struct prof_sides sides;
	struct prof_sink *summer; /* not `next`, since it must finish first */
};

static int flame_put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	return prof_sink_put(((struct flame *)sink)->summer, rec, err);
}

static int flame_finish(struct prof_sink *sink, struct prof_error *err)
{
	struct flame *self = (struct flame *)sink;
	if (prof_sink_finish(self->summer, err))
		return -1;
	return prof_flame_write(&self->options, &self->sides, self->choice->metric, self->out, err);
}

static void flame_release(struct prof_sink *sink)
{
	struct flame *self = (struct flame *)sink;
	prof_sink_destroy(self->summer);
	prof_stacks_free(&self->sides.stacks);
}

struct prof_sink *prof_flame_new(const struct prof_flame_options *options,
				 const struct prof_metric_choice *choice, struct prof_output *out)
{
	static const struct prof_sink methods = { .put = flame_put,
						  .finish = flame_finish,
						  .release = flame_release };
	if (options->chart)
		return prof_flame_chart_new(options, choice, out);
	struct flame *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->options = *options;
	self->choice = choice;
	self->out = out;
	self->sides.stacks.by_name = true;
	self->summer = prof_sides_sink(&self->sides, PROF_NEW);
	if (self->summer)
		return &self->sink;
	prof_sink_destroy(&self->sink);
	return NULL;
}
