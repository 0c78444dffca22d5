/* Tells TensorFlow's files apart. None has a magic number, so it goes by their first fields. */
#ifndef PROF_FORMAT_TENSORFLOW_KINDS_H
#define PROF_FORMAT_TENSORFLOW_KINDS_H
#include "base/error.h"
#include "base/text.h"

/* The start of the file is enough for these two. */
bool prof_tf_is_run_metadata(struct prof_text start);
/* The message that the text format describes, or NULL. */
const char *prof_tf_text_format(struct prof_text start);
/* Fails, saying how to convert it, if the file is in the text format. */
int prof_tf_refuse_text_format(struct prof_text file, struct prof_error *err);

/* The GraphDef that the file is, or holds as a MetaGraphDef or SavedModel; data is NULL if none. */
struct prof_text prof_tf_find_graph(struct prof_text file);
bool prof_tf_is_debug_info(struct prof_text file);
/* Also true of a GraphDef. */
bool prof_tf_is_op_log(struct prof_text file);
#endif
