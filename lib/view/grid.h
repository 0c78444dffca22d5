/* The chosen bands as rows of boxes, with the choice's rules applied to their stacks. */
#ifndef PROF_VIEW_GRID_H
#define PROF_VIEW_GRID_H
#include "view/bands.h"
#include "view/widgets.h"

/* Zeroed is empty. */
struct prof_grid {
	bool is_ready;
	struct prof_bands *all;
	struct prof_band **bands;
	size_t count;

	struct prof_sieve sieve;
	struct prof_matcher matchers[PROF_MOST_STEPS];
	/* By a node of the picture's stacks: what the rules leave of it. */
	struct prof_grid_stack {
		bool is_known;
		uint32_t depth;
		size_t first; /* among the frames */
	} * stacks;
	struct prof_grid_frame {
		const struct prof_frame *frame;
		uint32_t node; /* in the picture's stacks */
	} * frames;
	size_t stack_capacity, frame_count, frame_capacity;

	/* What the picture shows. */
	size_t first_painted, painted_count;
	int64_t start, end;
	uint32_t columns;
};

struct prof_grid_row {
	struct prof_band *band;
	uint32_t level;
};

/* The columns in which a row shows one thing. */
struct prof_grid_box {
	const struct prof_name *name; /* NULL for a gap */
	uint32_t level_in_input;
	bool is_faint;
	int start, end;
};

/* The choice must outlive the grid. */
int prof_grid_init(struct prof_grid *grid, struct prof_bands *all, const struct prof_choice *choice,
		   struct prof_error *err);
/* Paints the bands in sight. Open ones grow to the depth that they turn out to have, and the scroll
 * follows. */
int prof_grid_paint(struct prof_grid *grid, struct prof_scroll *scroll, int64_t start, int64_t end,
		    uint32_t columns, struct prof_error *err);
struct prof_grid_row prof_grid_row(const struct prof_grid *grid, int64_t number);
int64_t prof_grid_first_row(const struct prof_grid *grid, const struct prof_band *band);
/* A row that was not in sight at the last painting is one gap. */
struct prof_grid_box prof_grid_box(const struct prof_grid *grid, struct prof_grid_row row,
				   int column);
void prof_grid_put_label(const struct prof_grid *grid, const struct prof_band *band,
			 struct prof_buf *to);
void prof_grid_free(struct prof_grid *grid);
#endif
