/* The call tree, with its heaviest branches opened. */
#include "analysis/tree.h"

#include <math.h>

#include "base/heap.h"
#include "report/topcall/view.h"

struct tree_view {
	struct prof_view view;
	struct prof_tree tree;
	/* As the branches, which number them, but with siblings sorted. */
	struct prof_view_row *rows;
	size_t capacity;
};

static int put(struct prof_sink *sink, const struct prof_record *rec, struct prof_error *err)
{
	return prof_tree_add(&((struct tree_view *)sink)->tree, rec, err);
}

/* Makes the rows of the branches from `first` on, which are siblings, and offers them. */
static int add_rows(struct tree_view *self, uint32_t first, struct prof_heap *closed,
		    struct prof_error *err)
{
	uint32_t end = self->tree.count;
	if (!PROF_GROW(self->rows, self->capacity, end))
		return prof_fail_memory(err);
	for (uint32_t i = first; i < end; i++) {
		const struct prof_branch *branch = &self->tree.branches[i];
		self->rows[i] = (struct prof_view_row){ branch->name,
							branch->self,
							branch->total,
							branch->calls,
							branch->lacks_self,
							branch->depth,
							i };
	}
	prof_view_sort(&self->view, self->rows + first, end - first, SIZE_MAX);
	for (uint32_t i = first; i < end; i++)
		prof_heap_push(closed, fabs(prof_num_to_double(self->rows[i].total)), i);
	return 0;
}

/* The open branches are those that are shown. */
static int open_heaviest(struct tree_view *self, struct prof_error *err)
{
	struct prof_heap closed = { 0 };
	int result = add_rows(self, 0, &closed, err);
	for (size_t shown = 0;
	     result == 0 && closed.count && shown <= prof_view_most_rows(&self->view); shown++) {
		uint32_t first = self->tree.count;
		result =
			prof_tree_open(&self->tree, self->rows[prof_heap_pop(&closed)].number, err);
		if (result == 0)
			result = add_rows(self, first, &closed, err);
	}
	prof_heap_free(&closed);
	return result;
}

/* Depth first. */
static int list_branches(struct tree_view *self, struct prof_error *err)
{
	static const struct prof_column depth = { .name = "depth",
						  .type = PROF_COLUMN_COUNT,
						  .only_for_programs = true };
	uint32_t *waiting = prof_alloc(self->tree.count, sizeof *waiting);
	if (!waiting)
		return prof_fail_memory(err);
	self->view.total = self->rows[0].total;
	prof_view_start(&self->view, &depth, 1, self->tree.has_calls);
	for (size_t count = 1; count;) {
		struct prof_view_row row = self->rows[waiting[--count]];
		const struct prof_branch *branch = &self->tree.branches[row.number];
		for (uint32_t i = branch->child_count; i--;)
			waiting[count++] = branch->first_child + i;
		if (!branch->is_open || !row.indent--)
			continue;
		prof_view_start_row(&self->view, &row);
		prof_table_add_num(&self->view.table, prof_num_of(row.indent));
		prof_view_end_row(&self->view, &row);
	}
	free(waiting);
	return prof_view_write(&self->view, err);
}

static int finish(struct prof_sink *sink, struct prof_error *err)
{
	struct tree_view *self = (struct tree_view *)sink;
	if (prof_tree_finish(&self->tree, err) < 0 || open_heaviest(self, err) < 0)
		return -1;
	return list_branches(self, err);
}

static void release(struct prof_sink *sink)
{
	struct tree_view *self = (struct tree_view *)sink;
	prof_tree_free(&self->tree);
	free(self->rows);
}

struct prof_view *prof_tree_view_new(const struct prof_topcall_options *options)
{
	static const struct prof_sink methods = { .put = put,
						  .finish = finish,
						  .release = release };
	struct tree_view *self = prof_sink_new(sizeof *self, &methods);
	if (!self)
		return NULL;
	self->tree.grouping = options->grouping;
	self->tree.bottom_up = options->bottom_up;
	return &self->view;
}
