/* The call tree, top down or bottom up. In the sorted stacks a branch is a range of rows, so only
 * the branches that are shown, and their children, are ever made. */
#include <math.h>

#include "analysis/stacks.h"
#include "base/heap.h"
#include "report/topcall/view.h"

struct branch {
	uint32_t start, end; /* in `order` */
	uint32_t first_child, child_count;
	bool is_shown;
};

struct tree {
	struct prof_view view;
	/* The first holds the samples as they came, tagged with a label if the grouping has one per
	 * record. The second holds them as the tree has them. Column 1 counts calls. */
	struct prof_stacks given, arranged;
	const struct prof_metric *calls;
	bool has_calls;
	struct prof_set labels;
	const struct prof_frame **frame_labels, **path;
	size_t path_capacity;

	uint32_t *order;
	struct branch *branches;    /* by a row's number */
	struct prof_view_row *rows; /* siblings stand together, sorted; the first row is the root */
	size_t count, branch_capacity, row_capacity;
};

static int put(struct prof_sink *self, const struct prof_record *rec, struct prof_error *err)
{
	struct tree *tree = (struct tree *)self;
	const struct prof_grouping *grouping = &tree->view.options->grouping;
	if (rec->kind != PROF_SAMPLE)
		return 0;
	uint32_t tag = 0;
	if (!prof_grouping_is_by_frame(grouping)) {
		struct prof_text label = prof_label_of_record(grouping, rec)->text;
		tag = prof_set_add(&tree->labels, label.data, label.len) + 1;
	}
	int64_t row = prof_stacks_add(&tree->given, rec, tag, err);
	struct prof_value calls = { tree->calls, prof_num_of(rec->call != NULL) };
	tree->has_calls |= rec->call != NULL;
	return row < 0 ? -1 : prof_sums_add(&tree->given.sums, (size_t)row, &calls, 1, err);
}

/* Fills tree->path for a given row, and returns its depth. */
static uint32_t arrange_path(struct tree *tree, struct prof_stack stack)
{
	const struct prof_frame **labels = tree->frame_labels;
	const struct prof_topcall_options *options = tree->view.options;
	bool merges =
		options->grouping.by == PROF_BY_FILE || options->grouping.by == PROF_BY_MODULE;
	uint32_t depth = 0;
	if (stack.tag)
		tree->path[depth++] = prof_frame_named(tree->labels.keys[stack.tag - 1]);
	if (!stack.depth)
		tree->path[depth++] = prof_frame_named(PROF_TEXT(PROF_NO_STACK));
	/* A branch that is deeper than there are rows is never shown. */
	size_t deepest = prof_view_most_rows(&tree->view);
	for (uint32_t i = 0; i < stack.depth && depth <= deepest; i++) {
		uint32_t frame = stack.frames[options->bottom_up ? stack.depth - 1 - i : i];
		if (!labels[frame])
			labels[frame] =
				&prof_label_of_frame(&options->grouping, tree->given.frames[frame])
					 ->bare;
		if (!merges || !depth || tree->path[depth - 1] != labels[frame])
			tree->path[depth++] = labels[frame];
	}
	return depth;
}

static int arrange_row(void *context, uint32_t row, struct prof_error *err)
{
	struct tree *tree = context;
	const struct prof_sums *sums = &tree->given.sums;
	struct prof_stack stack = prof_stacks_get(&tree->given, row);
	if (!PROF_GROW(tree->path, tree->path_capacity, stack.depth + 2))
		return prof_fail_memory(err);
	struct prof_value values[] = { { sums->columns[0].metric, prof_sums_get(sums, row, 0) },
				       { tree->calls, prof_sums_get(sums, row, 1) } };
	struct prof_record rec = { .stack = tree->path, .values = values, .value_count = 2 };
	rec.depth = arrange_path(tree, stack);
	return prof_stacks_add(&tree->arranged, &rec, 0, err) < 0 ? -1 : 0;
}

static int arrange(struct tree *tree, struct prof_error *err)
{
	tree->frame_labels = prof_alloc(tree->given.frame_count, sizeof *tree->frame_labels);
	int result = tree->frame_labels ? prof_stacks_each(&tree->given, arrange_row, tree, err)
					: prof_fail_memory(err);
	prof_stacks_free(&tree->given);
	return result;
}

/* Adds the branch for order[start..end), whose stacks share their first `depth` frames. */
static int add_branch(struct tree *tree, const struct prof_frame *frame, uint32_t start,
		      uint32_t end, uint32_t depth, struct prof_error *err)
{
	const struct prof_topcall_options *options = tree->view.options;
	const struct prof_stacks *stacks = &tree->arranged;
	uint32_t first_frame = prof_grouping_is_by_frame(&options->grouping) ? 1 : 2;
	struct prof_view_row row = {
		.name = frame ? frame->name : NULL,
		.indent = depth,
		.number = (uint32_t)tree->count,
		.lacks_self = options->bottom_up && depth > first_frame,
	};
	for (uint32_t i = start; i < end; i++) {
		struct prof_num cost = prof_sums_get(&stacks->sums, tree->order[i], 0);
		/* Bottom up, all of a branch's stacks end in the function at its first level. */
		bool ends_here = options->bottom_up ||
				 prof_stacks_whole(stacks, tree->order[i]).depth == depth;
		if (!prof_num_add(&row.total, cost) ||
		    (ends_here && !prof_num_add(&row.self, cost)))
			return prof_fail_overflow(err);
		row.calls += ends_here ? prof_sums_get(&stacks->sums, tree->order[i], 1).whole : 0;
	}
	if (frame && prof_num_is_zero(row.total) && prof_num_is_zero(row.self) && !tree->has_calls)
		return 0;
	row.calls = tree->has_calls ? row.calls : -1;
	if (!PROF_GROW(tree->rows, tree->row_capacity, tree->count + 1) ||
	    !PROF_GROW(tree->branches, tree->branch_capacity, tree->count + 1))
		return prof_fail_memory(err);
	tree->branches[tree->count] = (struct branch){ .start = start, .end = end };
	tree->rows[tree->count++] = row;
	return 0;
}

static int add_children(struct tree *tree, struct prof_view_row parent, struct prof_error *err)
{
	const struct prof_stacks *stacks = &tree->arranged;
	struct branch branch = tree->branches[parent.number];
	uint32_t depth = parent.indent, first_child = (uint32_t)tree->count;
	for (uint32_t start = branch.start, end; start < branch.end; start = end) {
		struct prof_stack stack = prof_stacks_whole(stacks, tree->order[start]);
		end = start + 1;
		if (stack.depth == depth)
			continue;
		uint32_t frame = stack.frames[depth];
		while (end < branch.end &&
		       prof_stacks_whole(stacks, tree->order[end]).frames[depth] == frame)
			end++;
		if (add_branch(tree, stacks->frames[frame], start, end, depth + 1, err) < 0)
			return -1;
	}
	branch.first_child = first_child;
	branch.child_count = (uint32_t)tree->count - first_child;
	branch.is_shown = true;
	tree->branches[parent.number] = branch;
	prof_view_sort(&tree->view, tree->rows + first_child, branch.child_count, SIZE_MAX);
	return 0;
}

/* Opens the heaviest branch in sight until enough rows are shown. */
static int grow(struct tree *tree, struct prof_error *err)
{
	struct prof_heap closed = { 0 };
	int result = add_branch(tree, NULL, 0, prof_stacks_count(&tree->arranged), 0, err);
	if (result == 0)
		prof_heap_push(&closed, 0, 0);
	for (size_t shown = 0;
	     result == 0 && closed.count && shown <= prof_view_most_rows(&tree->view); shown++) {
		size_t known = tree->count;
		result = add_children(tree, tree->rows[prof_heap_pop(&closed)], err);
		for (; known < tree->count; known++)
			prof_heap_push(&closed, fabs(prof_num_to_double(tree->rows[known].total)),
				       (uint32_t)known);
	}
	prof_heap_free(&closed);
	return result;
}

/* Depth first. */
static int list_branches(struct tree *tree, struct prof_error *err)
{
	static const struct prof_column depth = { .name = "depth",
						  .type = PROF_COLUMN_COUNT,
						  .only_for_programs = true };
	uint32_t *waiting = prof_alloc(tree->count, sizeof *waiting);
	if (!waiting)
		return prof_fail_memory(err);
	tree->view.total = tree->rows[0].total;
	prof_view_start(&tree->view, &depth, 1, tree->has_calls);
	for (size_t count = 1; count;) {
		struct prof_view_row row = tree->rows[waiting[--count]];
		const struct branch *branch = &tree->branches[row.number];
		for (uint32_t i = branch->child_count; i--;)
			waiting[count++] = branch->first_child + i;
		if (!branch->is_shown || !row.indent--)
			continue;
		prof_view_start_row(&tree->view, &row);
		prof_table_add_num(&tree->view.table, prof_num_of(row.indent));
		prof_view_end_row(&tree->view, &row);
	}
	free(waiting);
	return prof_view_write(&tree->view, err);
}

static int finish(struct prof_sink *self, struct prof_error *err)
{
	struct tree *tree = (struct tree *)self;
	if (arrange(tree, err) < 0)
		return -1;
	if (!(tree->order = prof_stacks_sorted(&tree->arranged)))
		return prof_fail_memory(err);
	return grow(tree, err) < 0 ? -1 : list_branches(tree, err);
}

static void release(struct prof_sink *self)
{
	struct tree *tree = (struct tree *)self;
	prof_stacks_free(&tree->given);
	prof_stacks_free(&tree->arranged);
	prof_set_free(&tree->labels);
	free(tree->frame_labels);
	free(tree->path);
	free(tree->order);
	free(tree->branches);
	free(tree->rows);
}

struct prof_view *prof_tree_view_new(const struct prof_topcall_options *options)
{
	static const struct prof_sink methods = { .put = put,
						  .finish = finish,
						  .release = release };
	struct tree *tree = prof_sink_new(sizeof *tree, &methods);
	if (!tree)
		return NULL;
	tree->given.by_name = !(prof_grouping_wants(&options->grouping) & PROF_WANT_SITES);
	tree->calls = prof_metric(PROF_TEXT("\0calls"), PROF_TEXT("")); /* no input's metric */
	return &tree->view;
}
