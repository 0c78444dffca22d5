#include "analysis/tree.h"

/* How far one stack has been followed. */
struct prof_tree_cursor {
	uint32_t row;
	uint32_t passed, depth; /* frames */
	uint32_t node;		/* bottom up in a table of calls: that of the next frame */
	uint32_t child; /* the branch that it goes to; 0 if it ends in the one being opened */
};

int prof_tree_add(struct prof_tree *tree, const struct prof_record *rec, struct prof_error *err)
{
	if (rec->kind != PROF_SAMPLE)
		return 0;
	if (!tree->calls) {
		tree->stacks.by_name = !(prof_grouping_wants(&tree->grouping) & PROF_WANT_SITES);
		tree->calls = prof_metric(PROF_TEXT("\0calls"), PROF_TEXT("")); /* no input's */
	}
	uint32_t tag = rec->group ? (uint32_t)prof_map_get(&tree->tags, rec->group->id) : 0;
	if (rec->group && !tag) {
		tag = (uint32_t)tree->tags.count + 1;
		if (!PROF_GROW(tree->groups, tree->group_capacity, tag + 1) ||
		    !prof_map_put(&tree->tags, rec->group->id, tag))
			return prof_fail_memory(err);
		tree->groups[tag] = rec->group;
	}
	int64_t row = prof_stacks_add(&tree->stacks, rec, tag, err);
	struct prof_value calls = { tree->calls, prof_num_of(rec->call != NULL) };
	tree->has_calls |= rec->call != NULL;
	return row < 0 ? -1 : prof_sums_add(&tree->stacks.sums, (size_t)row, &calls, 1, err);
}

/* Of the cursor's next frame. */
static const struct prof_name *label_at(struct prof_tree *tree, const struct prof_tree_cursor *at)
{
	struct prof_stacks *stacks = tree->summed;
	uint32_t frame =
		!tree->bottom_up ? prof_stacks_get(stacks, at->row).frames[at->passed]
		: stacks->tree_rows
			? stacks->tree.nodes[at->node].frame
			: prof_stacks_whole(stacks, at->row).frames[at->depth - 1 - at->passed];
	if (!tree->labels[frame])
		tree->labels[frame] = prof_label_of_frame(&tree->grouping, stacks->frames[frame]);
	return tree->labels[frame];
}

/* Passes the frames of the next branch, and names it. Calls within a file or module make none. */
static const struct prof_name *advance(struct prof_tree *tree, struct prof_tree_cursor *at)
{
	bool merges = tree->grouping.by == PROF_BY_FILE || tree->grouping.by == PROF_BY_MODULE;
	const struct prof_name *label = label_at(tree, at);
	do {
		if (tree->summed->tree_rows)
			at->node = tree->summed->tree.nodes[at->node].parent;
	} while (++at->passed < at->depth && merges && label_at(tree, at) == label);
	return label;
}

static bool count_in(const struct prof_tree *tree, struct prof_branch *branch, uint32_t row,
		     bool ends_here)
{
	struct prof_num cost = prof_sums_get(&tree->summed->sums, row, 0);
	/* Bottom up, all of a branch's stacks end in the function at its first level. */
	ends_here |= tree->bottom_up;
	branch->end++;
	branch->calls += ends_here ? prof_sums_get(&tree->summed->sums, row, 1).whole : 0;
	return prof_num_add(&branch->total, cost) &&
	       (!ends_here || prof_num_add(&branch->self, cost));
}

static uint32_t first_frame_depth(const struct prof_tree *tree)
{
	return prof_grouping_is_by_frame(&tree->grouping) ? 1 : 2;
}

static bool add_branch(struct prof_tree *tree, const struct prof_name *name, uint32_t depth)
{
	if (!PROF_GROW(tree->branches, tree->capacity, (size_t)tree->count + 1))
		return false;
	tree->branches[tree->count++] = (struct prof_branch){
		.name = name,
		.calls = tree->has_calls ? 0 : -1,
		.lacks_self = tree->bottom_up && depth > first_frame_depth(tree),
		.depth = depth,
	};
	return true;
}

static int add_cursor(void *context, uint32_t row, struct prof_error *err)
{
	struct prof_tree *tree = context;
	tree->cursors[tree->cursor_count++] = (struct prof_tree_cursor){
		.row = row,
		.depth = prof_stacks_get(tree->summed, row).depth,
		.node = tree->summed->tree_rows ? tree->summed->tree_rows[row].node : 0,
	};
	return count_in(tree, tree->branches, row, false) ? 0 : prof_fail_overflow(err);
}

int prof_tree_finish(struct prof_tree *tree, struct prof_error *err)
{
	if (!tree->summed)
		tree->summed = &tree->stacks;
	uint32_t rows = prof_stacks_count(tree->summed);
	tree->labels = prof_alloc(tree->summed->frame_count, sizeof *tree->labels);
	tree->cursors = prof_alloc(rows, sizeof *tree->cursors);
	tree->moved = prof_alloc(rows, sizeof *tree->moved);
	if (!tree->labels || !tree->cursors || !tree->moved || !add_branch(tree, NULL, 0))
		return prof_fail_memory(err);
	return prof_stacks_each(tree->summed, add_cursor, tree, err);
}

/* Finds the cursor's child, among those from `first` on, and counts its stack there. */
static int descend(struct prof_tree *tree, struct prof_tree_cursor *at, uint32_t depth,
		   uint32_t first, struct prof_error *err)
{
	bool is_group = depth < first_frame_depth(tree);
	at->child = 0;
	if (at->passed == at->depth && depth > first_frame_depth(tree))
		return 0;
	const struct prof_name *name =
		is_group    ? tree->groups[prof_stacks_tag(tree->summed, at->row)]
		: at->depth ? advance(tree, at)
			    : prof_name(PROF_TEXT(PROF_NO_STACK));
	if (!PROF_GROW(tree->by_name, tree->name_capacity, (size_t)name->id + 1))
		return prof_fail_memory(err);
	uint32_t *child = &tree->by_name[name->id];
	if (*child < first || *child >= tree->count || tree->branches[*child].name != name) {
		*child = tree->count;
		if (!add_branch(tree, name, depth))
			return prof_fail_memory(err);
	}
	at->child = *child;
	return count_in(tree, &tree->branches[*child], at->row,
			!is_group && at->passed == at->depth)
		       ? 0
		       : prof_fail_overflow(err);
}

int prof_tree_open(struct prof_tree *tree, uint32_t branch, struct prof_error *err)
{
	struct prof_branch parent = tree->branches[branch];
	if (parent.is_open)
		return 0;
	uint32_t first = tree->count, end = parent.start;
	for (uint32_t i = parent.start; i < parent.end; i++) {
		if (descend(tree, &tree->cursors[i], parent.depth + 1, first, err) < 0)
			return -1;
		tree->moved[i] = tree->cursors[i];
	}
	/* So far `end` has counted a child's cursors. They keep their order, which is the cheapest.
	 */
	for (struct prof_branch *child = &tree->branches[first];
	     child < tree->branches + tree->count; child++) {
		child->start = end;
		end += child->end;
		child->end = child->start;
	}
	for (uint32_t i = parent.start; i < parent.end; i++)
		if (tree->moved[i].child)
			tree->cursors[tree->branches[tree->moved[i].child].end++] = tree->moved[i];
	parent.is_open = true;
	parent.first_child = first;
	for (uint32_t i = first; i < tree->count; i++)
		if (tree->has_calls || !prof_num_is_zero(tree->branches[i].total) ||
		    !prof_num_is_zero(tree->branches[i].self))
			tree->branches[first + parent.child_count++] = tree->branches[i];
	tree->count = first + parent.child_count;
	tree->branches[branch] = parent;
	return 0;
}

int prof_tree_invert(struct prof_tree *from, struct prof_tree *to, struct prof_error *err)
{
	*to = (struct prof_tree){ .grouping = from->grouping,
				  .bottom_up = !from->bottom_up,
				  .has_calls = from->has_calls,
				  .summed = from->summed };
	return prof_tree_finish(to, err);
}

bool prof_tree_holds(struct prof_tree *tree, uint32_t branch,
		     bool (*is_sought)(void *context, const struct prof_name *name), void *context)
{
	for (uint32_t i = tree->branches[branch].start; i < tree->branches[branch].end; i++) {
		struct prof_tree_cursor at = tree->cursors[i];
		at.passed = tree->branches[branch].depth;
		at.node = tree->summed->tree_rows ? tree->summed->tree_rows[at.row].node : 0;
		for (uint32_t level = 0; at.node && level < at.passed; level++)
			at.node = tree->summed->tree.nodes[at.node].parent;
		while (at.passed < at.depth)
			if (is_sought(context, advance(tree, &at)))
				return true;
	}
	return false;
}

void prof_tree_free(struct prof_tree *tree)
{
	prof_stacks_free(&tree->stacks);
	prof_map_free(&tree->tags);
	free(tree->branches);
	free(tree->groups);
	free(tree->labels);
	free(tree->cursors);
	free(tree->moved);
	free(tree->by_name);
}
