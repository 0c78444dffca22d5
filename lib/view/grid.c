#include "view/grid.h"

static bool has_metric(const struct prof_band *band, const struct prof_name *metric)
{
	return band->metric ? band->metric->name == metric : metric == prof_metric_time()->name;
}

int prof_grid_init(struct prof_grid *grid, struct prof_bands *all, const struct prof_choice *choice,
		   struct prof_error *err)
{
	prof_grid_free(grid);
	grid->all = all;
	if (prof_sieve_init(&grid->sieve, choice, err) < 0)
		return -1;
	if (!(grid->bands = prof_alloc(all->count + 1, sizeof(struct prof_band *))))
		return prof_fail_memory(err);
	for (size_t i = 0; i < choice->step_count; i++)
		grid->matchers[i].rules = &grid->sieve.rules[i];
	/* A further metric of samples or spans has no bands of its own. */
	bool goes_by_metric = false;
	for (size_t i = 0; i < all->count; i++)
		goes_by_metric |= has_metric(&all->items[i], choice->metric);
	for (size_t i = 0; i < all->count; i++) {
		struct prof_band *band = &all->items[i];
		int is_chosen =
			prof_selection_has_thread(&grid->sieve.selection, band->thread, err);
		if (is_chosen < 0)
			return -1;
		band->depth = 1;
		if (is_chosen && (!goes_by_metric || has_metric(band, choice->metric)))
			grid->bands[grid->count++] = band;
	}
	grid->is_ready = true;
	return 0;
}

static uint32_t rows_of(const struct prof_band *band)
{
	return band->is_open ? band->depth : 1;
}

/* Takes the rows of the bands before it off *number. */
static size_t band_at(const struct prof_grid *grid, int64_t *number)
{
	size_t i = 0;
	while (i + 1 < grid->count && *number >= rows_of(grid->bands[i]))
		*number -= rows_of(grid->bands[i++]);
	return i;
}

struct prof_grid_row prof_grid_row(const struct prof_grid *grid, int64_t number)
{
	struct prof_band *band = grid->bands[band_at(grid, &number)];
	return (struct prof_grid_row){ band, (uint32_t)PROF_MIN(number, rows_of(band) - 1) };
}

int64_t prof_grid_first_row(const struct prof_grid *grid, const struct prof_band *band)
{
	int64_t row = 0;
	for (size_t i = 0; i < grid->count && grid->bands[i] != band; i++)
		row += rows_of(grid->bands[i]);
	return row;
}

/* Keeps those of the frames that a step leaves, and returns how many. */
static int64_t apply(struct prof_matcher *matcher, struct prof_grid_frame *frames, uint32_t depth,
		     struct prof_error *err)
{
	struct prof_path path = prof_path_empty(matcher->rules);
	for (uint32_t i = 0; i < depth; i++) {
		int matches = prof_matches_of(matcher, frames[i].frame, err);
		if (matches < 0)
			return -1;
		if (prof_path_extend(&path, matcher->rules, frames[i].frame, (unsigned)matches) ==
		    PROF_STEP_KEPT)
			frames[path.kept - 1] = frames[i];
	}
	return prof_path_depth(&path, matcher->rules);
}

static int learn_stack(struct prof_grid *grid, uint32_t node, struct prof_error *err)
{
	struct prof_stack_tree *tree = &grid->all->stacks;
	int64_t depth = prof_stack_tree_depth(tree, node);
	if (!PROF_GROW(grid->stacks, grid->stack_capacity, node + 1) ||
	    !PROF_GROW(grid->frames, grid->frame_capacity, grid->frame_count + (size_t)depth + 1))
		return prof_fail_memory(err);
	if (grid->stacks[node].is_known)
		return 0;
	struct prof_grid_frame *frames = grid->frames + grid->frame_count;
	for (uint32_t at = node, level = (uint32_t)depth; level--;
	     at = tree->calls.nodes[at].parent)
		frames[level] =
			(struct prof_grid_frame){ tree->by_id[tree->calls.nodes[at].frame], at };
	for (size_t i = 0; i < grid->sieve.choice->step_count && depth > 0; i++)
		depth = apply(&grid->matchers[i], frames, (uint32_t)depth, err);
	if (depth < 0)
		return -1;
	grid->stacks[node] = (struct prof_grid_stack){ true, (uint32_t)depth, grid->frame_count };
	grid->frame_count += (size_t)depth;
	return 0;
}

static int paint_bands(struct prof_grid *grid, struct prof_error *err)
{
	struct prof_band **bands = grid->bands + grid->first_painted;
	if (prof_bands_paint(grid->all, bands, grid->painted_count, grid->start, grid->end,
			     grid->columns, err) < 0)
		return -1;
	grid->frame_count = 0;
	if (grid->stack_capacity)
		memset(grid->stacks, 0, grid->stack_capacity * sizeof *grid->stacks);
	for (size_t i = 0; i < grid->painted_count; i++) {
		const struct prof_strip *strip = &grid->all->picture.strips[i];
		for (uint32_t x = 0; x < strip->count; x++) {
			if (learn_stack(grid, strip->cells[x] / 2, err) < 0)
				return -1;
			bands[i]->depth =
				PROF_MAX(bands[i]->depth, grid->stacks[strip->cells[x] / 2].depth);
		}
	}
	return 0;
}

int prof_grid_paint(struct prof_grid *grid, struct prof_scroll *scroll, int64_t start, int64_t end,
		    uint32_t columns, struct prof_error *err)
{
	for (;;) {
		scroll->count = prof_grid_first_row(grid, NULL);
		prof_scroll_settle(scroll);
		size_t first = band_at(grid, &(int64_t){ scroll->top });
		size_t last = band_at(grid, &(int64_t){ scroll->top + scroll->height - 1 });
		if (start == grid->start && end == grid->end && columns == grid->columns &&
		    first >= grid->first_painted &&
		    last < grid->first_painted + grid->painted_count)
			return 0;
		struct prof_grid_row current = prof_grid_row(grid, scroll->cursor);
		grid->first_painted = first;
		grid->painted_count = last + 1 - first;
		grid->start = start;
		grid->end = end;
		grid->columns = columns;
		if (paint_bands(grid, err) < 0) {
			grid->painted_count = 0;
			return -1;
		}
		scroll->cursor = prof_grid_first_row(grid, current.band) + current.level;
	}
}

/* A closed band shows each stack's last frame. */
static const struct prof_grid_frame *frame_at(const struct prof_grid *grid,
					      struct prof_grid_row row, uint32_t cell)
{
	const struct prof_grid_stack *stack = &grid->stacks[cell / 2];
	uint32_t level = row.band->is_open ? row.level : stack->depth - 1;
	return level < stack->depth ? &grid->frames[stack->first + level] : NULL;
}

static uint32_t depth_in_input(const struct prof_grid *grid, const struct prof_grid_frame *frame)
{
	return prof_stack_tree_depth(&grid->all->stacks, frame->node);
}

/* True if the column shows more of what the one before it does. */
static bool continues(const struct prof_grid *grid, struct prof_grid_row row,
		      const struct prof_strip *strip, int column)
{
	uint32_t before = strip->cells[column - 1], cell = strip->cells[column];
	const struct prof_grid_frame *a = frame_at(grid, row, before),
				     *b = frame_at(grid, row, cell);
	if (!a || !b)
		return a == b;
	if ((before | cell) & PROF_FAINT ||
	    (strip->seams[column] && strip->seams[column] <= depth_in_input(grid, a)))
		return false;
	return row.band->is_open ? a->node == b->node : a->frame == b->frame;
}

struct prof_grid_box prof_grid_box(const struct prof_grid *grid, struct prof_grid_row row,
				   int column)
{
	const struct prof_strip *strip =
		grid->painted_count
			? prof_picture_find(&grid->all->picture, row.band->thread, row.band->metric)
			: NULL;
	if (!strip)
		return (struct prof_grid_box){ .end = (int)grid->columns };
	uint32_t cell = strip->cells[column];
	struct prof_grid_box box = { .is_faint = cell & PROF_FAINT,
				     .start = column,
				     .end = column + 1 };
	while (box.start && continues(grid, row, strip, box.start))
		box.start--;
	while (box.end < (int)strip->count && continues(grid, row, strip, box.end))
		box.end++;
	const struct prof_grid_frame *frame = frame_at(grid, row, cell);
	if (frame) {
		box.name = frame->frame->name;
		box.level_in_input = depth_in_input(grid, frame) - 1;
	}
	return box;
}

/* Its neighbours tell what sets a thread apart. MPI's ranks, say, differ only in their processes.
 */
void prof_grid_put_label(const struct prof_grid *grid, const struct prof_band *band,
			 struct prof_buf *to)
{
	const struct prof_bands *all = grid->all;
	const struct prof_thread *thread = band->thread, *last = all->items[all->count - 1].thread;
	bool shares_process = false, shares_thread = false, shares_name = false;
	for (int step = -1; thread && step <= 1; step += 2) {
		size_t place = (size_t)(band - all->items + step);
		const struct prof_thread *other =
			place < all->count ? all->items[place].thread : NULL;
		bool is_other = other && other->identity != thread->identity;
		shares_thread |= other && !is_other;
		shares_process |= is_other && other->pid == thread->pid;
		shares_name |= is_other && other->name == thread->name;
	}
	if (band->metric && (shares_thread || !thread))
		prof_buf_printf(to, "%s: ", band->metric->name->text.data);
	if (!thread)
		return;
	struct prof_text process =
		prof_name_text(prof_map_get_pointer(&all->process_names, thread->pid->id));
	if (process.len && !shares_process && (shares_name || !thread->name->text.len)) {
		prof_buf_put_text(to, process);
	} else if (shares_name || !thread->name->text.len) {
		prof_buf_printf(to, "%s %s", thread->tid->text.data, thread->name->text.data);
	} else {
		if (all->items->thread && all->items->thread->pid != last->pid && shares_process)
			prof_buf_printf(to, "%s ", thread->pid->text.data);
		prof_buf_put_text(to, thread->name->text);
	}
}

void prof_grid_free(struct prof_grid *grid)
{
	prof_sieve_free(&grid->sieve);
	for (size_t i = 0; i < PROF_MOST_STEPS; i++)
		prof_matcher_free(&grid->matchers[i]);
	free(grid->bands);
	free(grid->stacks);
	free(grid->frames);
	*grid = (struct prof_grid){ 0 };
}
