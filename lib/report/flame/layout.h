/* The boxes of a flame graph, before they have pixels. Positions and costs are exact billionths.
 * Boxes too thin to see are forgotten as they arrive, so a layout stays small. */
#ifndef PROF_REPORT_FLAME_LAYOUT_H
#define PROF_REPORT_FLAME_LAYOUT_H
#include "analysis/stacks.h"

#define PROF_FLAME_MAX_BOXES 50000
#define PROF_FLAME_CHART_BYTES 2800000

/* With one profile, `base` holds the negative costs, as positive numbers. */
struct prof_flame_cost {
	prof_wide base, now;
};

struct prof_flame_box {
	prof_wide x, width;
	struct prof_flame_cost total, self;
	const struct prof_name *name;
	uint64_t joined;       /* how many further boxes it stands for */
	uint32_t strip, level; /* level 0 stands for the whole strip */
};

/* Zero it and set the first three. */
struct prof_flame_layout {
	double min_share; /* of the extent */
	/* A chart has many like boxes in a row. Thin ones are joined, and the page has a budget. */
	bool is_chart;
	const struct prof_name *mixed; /* for a box that stands for several names */
	struct prof_flame_box *boxes;
	size_t count;
	prof_wide extent;	      /* of the picture */
	prof_wide weight;	      /* the widths of all self costs together */
	struct prof_flame_cost total; /* of all strips */
	bool left_out;		      /* some box was too thin */
	bool is_estimated;	      /* from a call graph */

	size_t capacity;
	prof_wide min_width;
	struct prof_flame_box *runs; /* that may yet grow */
	size_t run_capacity;
	struct prof_map run_places; /* by strip and level */
};

void prof_flame_layout_add(struct prof_flame_layout *layout, const struct prof_flame_box *box);
/* For a chart, before its boxes are moved or renumbered. */
void prof_flame_layout_end_runs(struct prof_flame_layout *layout);
/* Accounts for a self cost that takes up `width`. It fails if the sums outgrow a prof_num. */
int prof_flame_layout_count(struct prof_flame_layout *layout, struct prof_flame_cost cost,
			    prof_wide width, struct prof_error *err);
/* Tells that the picture is at least this wide. */
void prof_flame_layout_widen(struct prof_flame_layout *layout, prof_wide extent);
/* Drops what has become too thin, and puts each strip's boxes in order, callers first. */
void prof_flame_layout_finish(struct prof_flame_layout *layout);
void prof_flame_layout_free(struct prof_flame_layout *layout);

/* Lays stacks side by side in one strip, joining the frames that neighbours have in common. Zero it
 * and set the first four. */
struct prof_flame_pile {
	struct prof_flame_layout *layout;
	struct prof_stacks *stacks; /* nothing else gets a stack from it meanwhile */
	const struct prof_name *name;
	uint32_t strip;

	struct prof_flame_open *open;
	size_t depth, capacity;
	prof_wide x;
	struct prof_flame_cost total;
};

int prof_flame_pile_add(struct prof_flame_pile *pile, uint32_t row, struct prof_flame_cost cost,
			struct prof_error *err);
/* Closes the open boxes and frees the pile. */
void prof_flame_pile_end(struct prof_flame_pile *pile);

/* The share of a box's width that its calls fill. */
static inline double prof_flame_cover(const struct prof_flame_box *box)
{
	return box->joined ? (double)(box->total.base + box->total.now) / (double)box->width : 1;
}

/* The cost of one profile's sample. */
static inline struct prof_flame_cost prof_flame_signed_cost(struct prof_num amount)
{
	prof_wide wide = prof_num_to_wide(amount);
	return wide < 0 ? (struct prof_flame_cost){ -wide, 0 }
			: (struct prof_flame_cost){ 0, wide };
}

/* The name of the root, which no function's label can change. */
static inline const struct prof_name *prof_flame_all(void)
{
	return prof_name_twin(prof_name(PROF_TEXT("all")), UINT32_MAX);
}
#endif
