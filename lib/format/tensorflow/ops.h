/* What is known of a graph's ops: their types, and the Python stacks that made them. Zeroed is
 * empty. */
#ifndef PROF_FORMAT_TENSORFLOW_OPS_H
#define PROF_FORMAT_TENSORFLOW_OPS_H
#include "base/input.h"
#include "base/set.h"
#include "record/frame.h"

struct prof_tf_traceback {
	uint32_t depth;
	const struct prof_frame *frames[]; /* outermost first */
};

struct prof_tf_op {
	const struct prof_name *type;		   /* or NULL */
	const struct prof_tf_traceback *traceback; /* or NULL */
	bool is_settled; /* the traceback is the op's own, not that of a namesake in a function */
	bool is_disputed;
};

struct prof_tf_ops {
	struct prof_set names;
	struct prof_tf_op *rows;
	size_t capacity;
	struct prof_arena arena;
	const struct prof_frame **frames; /* of the traceback being built */
	size_t depth, frame_capacity;
};

/* NULL if nothing is known of it. */
const struct prof_tf_op *prof_tf_ops_find(const struct prof_tf_ops *ops, struct prof_text name);
void prof_tf_ops_free(struct prof_tf_ops *ops);

/* Of two types or tracebacks for one op, the first counts. */
void prof_tf_ops_set_type(struct prof_tf_ops *ops, struct prof_text name, struct prof_text type);
/* That of an op in a function counts only if no other op of its name has a different one. */
void prof_tf_ops_set_traceback(struct prof_tf_ops *ops, struct prof_text name,
			       const struct prof_tf_traceback *traceback, bool in_function);
/* Adds to the traceback being built, outermost first. `site` needs only its numbers. */
void prof_tf_ops_add_frame(struct prof_tf_ops *ops, struct prof_text function,
			   struct prof_text file, struct prof_frame site);
/* Ends it, without the frames that only tell how TensorFlow makes ops. NULL on failure. */
const struct prof_tf_traceback *prof_tf_ops_end_traceback(struct prof_tf_ops *ops,
							  struct prof_error *err);

/* Reads a file of any kind that --ops takes. */
int prof_tf_ops_load(struct prof_tf_ops *ops, const char *path, struct prof_error *err);
int prof_tf_ops_read_yaml(struct prof_tf_ops *ops, struct prof_input *in, struct prof_error *err);
/* These place their errors from `origin`. */
int prof_tf_ops_read_graph(struct prof_tf_ops *ops, struct prof_text message, const char *origin,
			   struct prof_error *err);
int prof_tf_ops_read_debug_info(struct prof_tf_ops *ops, struct prof_text message,
				const char *origin, struct prof_error *err);
int prof_tf_ops_read_log(struct prof_tf_ops *ops, struct prof_text message, const char *origin,
			 struct prof_error *err);
#endif
