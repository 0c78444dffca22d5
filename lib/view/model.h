/* The sums behind all views but the timeline, made by the reports' own sinks. */
#ifndef PROF_VIEW_MODEL_H
#define PROF_VIEW_MODEL_H
#include "analysis/graph.h"
#include "analysis/tree.h"
#include "report/sides.h"
#include "run/compare.h"
#include "view/choice.h"
#include "view/subject.h"

/* Without a base, its costs are zero. */
struct prof_figures {
	const struct prof_name *name;
	struct prof_num self[PROF_SIDE_COUNT], total[PROF_SIDE_COUNT];
	int64_t calls; /* of the new side; -1 if unknown */
	bool lacks_self;
};

enum prof_rank {
	PROF_RANK_SELF,
	PROF_RANK_TOTAL,
	PROF_RANK_CALLS,
	PROF_RANK_CHANGE, /* by self and then by total, as prof-diff does */
};

/* One call tree for both sides. Node 0 is the root. */
struct prof_forest {
	struct prof_tree trees[PROF_SIDE_COUNT];
	struct prof_twig {
		struct prof_figures figures;
		uint32_t branches[PROF_SIDE_COUNT]; /* plus one; 0 if that side has none */
		uint32_t parent, depth;
		uint32_t first_child, child_count; /* the largest first */
		bool has_grown;			   /* its children are known */
		bool is_unfolded;		   /* the view's own */
	} * twigs;
	size_t count, capacity;
};

/* Zeroed is not loaded. */
struct prof_model {
	bool is_loaded, has_base;
	const struct prof_metric *metric; /* NULL if nothing is left */
	struct prof_comparison comparison;
	struct prof_graph graphs[PROF_SIDE_COUNT];
	struct prof_forest top_down, bottom_up;
	/* All that the input has, whatever was chosen. */
	const struct prof_metric **metrics;
	size_t metric_count, metric_capacity;
	struct prof_map known_metrics;
};

/* The base may be NULL. Free the model even after a failure. */
int prof_model_load(struct prof_model *model, struct prof_run *run, const struct prof_subject *base,
		    const struct prof_subject *subject, const struct prof_choice *choice);
void prof_model_free(struct prof_model *model);

struct prof_figures prof_model_whole(const struct prof_model *model);
struct prof_figures prof_model_function(const struct prof_model *model,
					const struct prof_name *name);

/* Zeroed is empty. */
struct prof_figure_list {
	struct prof_figures *items;
	size_t count, capacity;
};

/* Of the total, or with a base of its change. */
double prof_figures_size(const struct prof_figures *figures);
/* For qsort_r, with a pointer to a rank. */
int prof_figures_compare(const void *left, const void *right, void *rank);
/* These append, the largest first. With a base, that goes by the change. */
void prof_model_rank(const struct prof_model *model, enum prof_rank rank,
		     struct prof_figure_list *to);
void prof_model_calls(const struct prof_model *model, const struct prof_name *name, bool of_callers,
		      struct prof_figure_list *to);

/* Makes the root if need be. NULL on failure. */
struct prof_forest *prof_model_forest(struct prof_model *model, bool bottom_up,
				      struct prof_error *err);
/* Finds the twig's children. It may move the twigs. */
int prof_forest_grow(struct prof_forest *forest, uint32_t twig, struct prof_error *err);
/* The twig that follows all that is below this one in an outline, or 0. */
uint32_t prof_forest_after(const struct prof_forest *forest, uint32_t twig);
/* The next or last twig in the order of an outline whose name is sought: 0 if there is none, or
 * -1. */
int64_t prof_forest_find(struct prof_forest *forest, uint32_t from, bool forward,
			 bool (*is_sought)(void *context, const struct prof_name *name),
			 void *context, struct prof_error *err);
#endif
