#include "report/flame/layout.h"

#include "report/amount.h"

#define BOX_BYTES 230
#define LONGEST_NAME 2000
#define LEAST_COVER 0.05

/* A box whose right edge is not yet known, with the pile's running sums at its left edge. */
struct prof_flame_open {
	prof_wide x;
	struct prof_flame_cost before, self;
	const struct prof_name *name;
};

static int by_position(const void *left, const void *right)
{
	const struct prof_flame_box *a = left, *b = right;
	if (a->strip != b->strip)
		return PROF_ORDER(a->strip, b->strip);
	return a->x != b->x ? PROF_ORDER(a->x, b->x) : PROF_ORDER(a->level, b->level);
}

/* A caller comes before its callees, so cutting this order short leaves no box floating. */
static int by_importance(const void *left, const void *right)
{
	const struct prof_flame_box *a = left, *b = right;
	if (a->width != b->width)
		return PROF_ORDER(b->width, a->width);
	return a->level != b->level ? PROF_ORDER(a->level, b->level) : by_position(a, b);
}

static void add_cost(struct prof_flame_cost *sum, struct prof_flame_cost cost)
{
	sum->base += cost.base;
	sum->now += cost.now;
}

/* True if the box has been made a part of the run. Thin boxes of several names join too: left out,
 * they would pass for their caller's own time. */
static bool join(const struct prof_flame_layout *layout, struct prof_flame_box *run,
		 const struct prof_flame_box *box)
{
	prof_wide gap = box->x - (run->x + run->width), thin = layout->min_width;
	bool is_mixed = run->name != box->name;
	if (!run->name || (is_mixed && PROF_MAX(run->width, box->width) >= thin) ||
	    run->strip != box->strip || run->level != box->level || gap < 0 || gap >= thin ||
	    (!run->joined && run->width >= thin) || (!box->joined && box->width >= thin))
		return false;
	run->name = is_mixed ? layout->mixed : run->name;
	run->width += gap + box->width;
	run->joined += box->joined + 1;
	add_cost(&run->total, box->total);
	add_cost(&run->self, box->self);
	return true;
}

static int by_row(const void *left, const void *right)
{
	const struct prof_flame_box *a = left, *b = right;
	return a->strip == b->strip && a->level != b->level ? PROF_ORDER(a->level, b->level)
							    : by_position(a, b);
}

static void drop_thin(struct prof_flame_layout *layout)
{
	size_t kept = 0;
	for (size_t i = 0; i < layout->count; i++)
		if (layout->boxes[i].width >= layout->min_width ||
		    (layout->is_chart && !layout->boxes[i].level))
			layout->boxes[kept++] = layout->boxes[i];
	layout->left_out |= kept < layout->count;
	layout->count = kept;
}

/* At most, near enough: a name stands in the tooltip, and in two shorter forms. */
static size_t bytes_of(const struct prof_flame_layout *layout)
{
	size_t bytes = 0;
	for (size_t i = 0; i < layout->count; i++)
		bytes += BOX_BYTES + 2 * PROF_MIN(layout->boxes[i].name->text.len, LONGEST_NAME);
	return bytes;
}

static void join_neighbours(struct prof_flame_layout *layout)
{
	size_t kept = 0;
	for (size_t i = 0; i < layout->count; i++)
		if (!kept || !join(layout, &layout->boxes[kept - 1], &layout->boxes[i]))
			layout->boxes[kept++] = layout->boxes[i];
	layout->count = kept;
}

static void prune_chart(struct prof_flame_layout *layout)
{
	qsort(layout->boxes, layout->count, sizeof *layout->boxes, by_row);
	for (;;) {
		join_neighbours(layout);
		drop_thin(layout);
		join_neighbours(layout); /* those that a thin box kept apart */
		if (bytes_of(layout) <= PROF_FLAME_CHART_BYTES ||
		    layout->min_width > layout->extent / 8)
			return;
		layout->min_width += layout->min_width / 4 + PROF_BILLION;
	}
}

static void prune(struct prof_flame_layout *layout)
{
	if (layout->is_chart && layout->count)
		prune_chart(layout);
	drop_thin(layout);
	if (layout->count > PROF_FLAME_MAX_BOXES) {
		qsort(layout->boxes, layout->count, sizeof *layout->boxes, by_importance);
		layout->count = PROF_FLAME_MAX_BOXES;
		layout->min_width = layout->boxes[layout->count - 1].width;
		layout->left_out = true;
	}
}

static void keep(struct prof_flame_layout *layout, const struct prof_flame_box *box)
{
	if (!box->width || box->width < layout->min_width) {
		layout->left_out |= box->width > 0;
		return;
	}
	if (PROF_GROW(layout->boxes, layout->capacity, layout->count + 1))
		layout->boxes[layout->count++] = *box;
	if (layout->count == 2 * PROF_FLAME_MAX_BOXES)
		prune(layout);
}

static void add_to_run(struct prof_flame_layout *layout, const struct prof_flame_box *box)
{
	uint64_t key = prof_map_pair(box->strip, box->level);
	uint64_t number = prof_map_get(&layout->run_places, key);
	if (!number && (!PROF_GROW(layout->runs, layout->run_capacity,
				   number = layout->run_places.count + 1) ||
			!prof_map_put(&layout->run_places, key, number)))
		return;
	struct prof_flame_box *run = &layout->runs[number - 1];
	if (join(layout, run, box))
		return;
	keep(layout, run);
	*run = *box;
}

void prof_flame_layout_add(struct prof_flame_layout *layout, const struct prof_flame_box *box)
{
	if (box->width > 0)
		(layout->is_chart && box->level && box->width < layout->min_width
			 ? add_to_run
			 : keep)(layout, box);
}

void prof_flame_layout_end_runs(struct prof_flame_layout *layout)
{
	for (size_t i = 0; i < layout->run_places.count; i++) {
		keep(layout, &layout->runs[i]);
		layout->runs[i].width = 0;
		layout->runs[i].name = NULL;
	}
}

/* A run may have outlived the boxes that it stood on, or be nearly all gaps. */
static void drop_floating(struct prof_flame_layout *layout)
{
	prof_wide *ends =
		prof_alloc(layout->count + 1, sizeof *ends); /* of the boxes that are open */
	size_t kept = 0, depth = 0;
	for (size_t i = 0; ends && i < layout->count; i++) {
		const struct prof_flame_box *box = &layout->boxes[i];
		depth = kept && layout->boxes[kept - 1].strip == box->strip ? depth : 0;
		if (box->level && (box->level > depth || prof_flame_cover(box) < LEAST_COVER ||
				   box->x + box->width > ends[box->level - 1] + layout->min_width))
			continue;
		ends[box->level] = box->x + box->width;
		depth = box->level + 1;
		layout->boxes[kept++] = *box;
	}
	layout->left_out |= kept < layout->count;
	layout->count = kept;
	free(ends);
}

int prof_flame_layout_count(struct prof_flame_layout *layout, struct prof_flame_cost cost,
			    prof_wide width, struct prof_error *err)
{
	layout->weight += width;
	add_cost(&layout->total, cost);
	return layout->weight > (prof_wide)INT64_MAX * PROF_BILLION ? prof_fail_overflow(err) : 0;
}

void prof_flame_layout_widen(struct prof_flame_layout *layout, prof_wide extent)
{
	if (extent <= layout->extent)
		return;
	layout->extent = extent;
	prof_wide min_width = (prof_wide)((double)extent * layout->min_share);
	layout->min_width = PROF_MAX(layout->min_width, PROF_MIN(min_width, extent));
}

void prof_flame_layout_finish(struct prof_flame_layout *layout)
{
	prune(layout);
	if (layout->count)
		qsort(layout->boxes, layout->count, sizeof *layout->boxes, by_position);
	if (layout->is_chart)
		drop_floating(layout);
}

void prof_flame_layout_free(struct prof_flame_layout *layout)
{
	free(layout->boxes);
	free(layout->runs);
	prof_map_free(&layout->run_places);
}

static void close_down_to(struct prof_flame_pile *pile, size_t depth)
{
	while (pile->depth > depth) {
		const struct prof_flame_open *open = &pile->open[--pile->depth];
		struct prof_flame_box box = {
			.x = open->x,
			.width = pile->x - open->x,
			.total = { pile->total.base - open->before.base,
				   pile->total.now - open->before.now },
			.self = open->self,
			.name = open->name,
			.strip = pile->strip,
			.level = (uint32_t)pile->depth,
		};
		prof_flame_layout_add(pile->layout, &box);
	}
}

static void open_box(struct prof_flame_pile *pile, const struct prof_name *name)
{
	pile->open[pile->depth++] =
		(struct prof_flame_open){ .x = pile->x, .before = pile->total, .name = name };
}

int prof_flame_pile_add(struct prof_flame_pile *pile, uint32_t row, struct prof_flame_cost cost,
			struct prof_error *err)
{
	prof_wide width = prof_wide_abs(cost.base) + prof_wide_abs(cost.now);
	if (!width)
		return 0;
	struct prof_stacks *stacks = pile->stacks;
	struct prof_stack stack = prof_stacks_get(stacks, row);
	if (!PROF_GROW(pile->open, pile->capacity, (size_t)stack.depth + 1))
		return prof_fail_memory(err);
	if (!pile->depth)
		open_box(pile, pile->name);

	size_t most = PROF_MIN(stack.depth, pile->depth - 1), shared = PROF_MIN(stack.shared, most);
	while (shared < most &&
	       pile->open[shared + 1].name == stacks->frames[stack.frames[shared]]->name)
		shared++;
	close_down_to(pile, shared + 1);
	for (size_t i = shared; i < stack.depth; i++)
		open_box(pile, stacks->frames[stack.frames[i]]->name);

	add_cost(&pile->open[stack.depth].self, cost);
	add_cost(&pile->total, cost);
	pile->x += width;
	prof_flame_layout_widen(pile->layout, pile->x);
	return prof_flame_layout_count(pile->layout, cost, width, err);
}

void prof_flame_pile_end(struct prof_flame_pile *pile)
{
	close_down_to(pile, 0);
	free(pile->open);
}
