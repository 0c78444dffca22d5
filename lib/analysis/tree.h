/* The call tree, top down or bottom up, to be opened branch by branch. A branch is a range of the
 * summed stacks, so only the children of open branches are ever made. Feed it samples from behind
 * prof_cost_of_one. */
#ifndef PROF_ANALYSIS_TREE_H
#define PROF_ANALYSIS_TREE_H
#include "analysis/grouping.h"
#include "analysis/stacks.h"

struct prof_branch {
	const struct prof_name *name; /* NULL for the root */
	struct prof_num self, total;
	int64_t calls;	 /* -1 if unknown */
	bool lacks_self; /* bottom up, a caller has none */
	bool is_open;
	uint32_t depth;			   /* 0 for the root */
	uint32_t first_child, child_count; /* once it is open; they are in no order */

	uint32_t start, end; /* among the cursors */
};

/* Zero it, then set the first two. A group of whole records is the level above the frames. */
struct prof_tree {
	struct prof_grouping grouping;
	bool bottom_up;

	struct prof_branch *branches; /* the first is the root; opening one may move them */
	uint32_t count;
	bool has_calls;

	struct prof_stacks stacks;  /* tagged with their group; column 1 counts calls */
	struct prof_stacks *summed; /* those, or another tree's */
	const struct prof_metric *calls;
	struct prof_map tags;
	const struct prof_name **groups, **labels; /* by tag, and by frame */
	struct prof_tree_cursor *cursors, *moved;
	uint32_t cursor_count, *by_name; /* the latest branch of each */
	size_t capacity, group_capacity, name_capacity;
};

/* Ignores all but samples. */
int prof_tree_add(struct prof_tree *tree, const struct prof_record *rec, struct prof_error *err);
/* Makes the root; add nothing afterwards. */
int prof_tree_finish(struct prof_tree *tree, struct prof_error *err);
/* Appends the branch's children that have cost or calls, unless it is open already. */
int prof_tree_open(struct prof_tree *tree, uint32_t branch, struct prof_error *err);
/* For finished trees by function. The first makes one that reads the same stacks the other way, and
 * must be freed first. The second looks at all that lies below a branch, without opening it. */
int prof_tree_invert(struct prof_tree *from, struct prof_tree *to, struct prof_error *err);
bool prof_tree_holds(struct prof_tree *tree, uint32_t branch,
		     bool (*is_sought)(void *context, const struct prof_name *name), void *context);
void prof_tree_free(struct prof_tree *tree);
#endif
