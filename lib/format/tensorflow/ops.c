#include "format/tensorflow/ops.h"

#include "record/anonymous.h"
#include "record/record.h"

const struct prof_tf_op *prof_tf_ops_find(const struct prof_tf_ops *ops, struct prof_text name)
{
	uint32_t row = prof_set_find(&ops->names, name.data, name.len);
	return row < ops->capacity ? &ops->rows[row] : NULL;
}

/* NULL if memory ran out. */
static struct prof_tf_op *add_op(struct prof_tf_ops *ops, struct prof_text name)
{
	uint32_t row = prof_set_add(&ops->names, name.data, name.len);
	return row != PROF_SET_NONE && PROF_GROW(ops->rows, ops->capacity, row + 1)
		       ? &ops->rows[row]
		       : NULL;
}

void prof_tf_ops_set_type(struct prof_tf_ops *ops, struct prof_text name, struct prof_text type)
{
	struct prof_tf_op *op = add_op(ops, name);
	if (op && !op->type)
		op->type = prof_name_or_null(type);
}

static bool are_equal(const struct prof_tf_traceback *a, const struct prof_tf_traceback *b)
{
	return a == b || (a->depth == b->depth &&
			  !memcmp(a->frames, b->frames, a->depth * sizeof *a->frames));
}

void prof_tf_ops_set_traceback(struct prof_tf_ops *ops, struct prof_text name,
			       const struct prof_tf_traceback *traceback, bool in_function)
{
	struct prof_tf_op *op = add_op(ops, name);
	if (!op || op->is_settled)
		return;
	op->is_settled = !in_function;
	op->is_disputed |= op->traceback && !are_equal(op->traceback, traceback);
	op->traceback = in_function && op->is_disputed ? NULL : traceback;
}

void prof_tf_ops_add_frame(struct prof_tf_ops *ops, struct prof_text function,
			   struct prof_text file, struct prof_frame site)
{
	/* TensorFlow writes -1 for what it does not know. */
	site.line = PROF_MAX(site.line, 0);
	site.start_line = PROF_MAX(site.start_line, 0);
	site.column = PROF_MAX(site.column, 0);
	site.file = prof_name_or_null(file);
	site.name = function.len ? prof_name(function) : prof_name_anonymous(site.file, site.line);
	if (PROF_GROW(ops->frames, ops->frame_capacity, ops->depth + 1))
		ops->frames[ops->depth++] = prof_frame(&site);
}

static bool makes_ops(const struct prof_frame *frame)
{
	return prof_text_is(frame->name->text, "apply_op") ||
	       prof_text_is(frame->name->text, "_apply_op_helper");
}

const struct prof_tf_traceback *prof_tf_ops_end_traceback(struct prof_tf_ops *ops,
							  struct prof_error *err)
{
	size_t depth = ops->depth;
	while (depth && !makes_ops(ops->frames[depth - 1]))
		depth--;
	/* In TensorFlow 2, apply_op calls the helper. */
	if (depth > 1 && ops->frames[depth - 2]->name != ops->frames[depth - 1]->name &&
	    makes_ops(ops->frames[depth - 2]))
		depth--;
	depth = depth ? depth - 1 : ops->depth;
	ops->depth = 0;
	if (depth >= PROF_MAX_DEPTH) {
		(void)prof_fail(err, "a stack has more than %d frames", PROF_MAX_DEPTH);
		return NULL;
	}
	struct prof_tf_traceback *traceback = prof_arena_alloc(
		&ops->arena, sizeof *traceback + depth * sizeof *traceback->frames);
	if (!traceback) {
		(void)prof_fail_memory(err);
		return NULL;
	}
	for (traceback->depth = 0; traceback->depth < depth; traceback->depth++)
		traceback->frames[traceback->depth] = ops->frames[traceback->depth];
	return traceback;
}

void prof_tf_ops_free(struct prof_tf_ops *ops)
{
	prof_set_free(&ops->names);
	free(ops->rows);
	prof_arena_free(&ops->arena);
	free(ops->frames);
}
