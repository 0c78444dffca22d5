/* The file that --ops names. */
#include <ctype.h>

#include "base/wire.h"
#include "format/tensorflow/kinds.h"
#include "format/tensorflow/ops.h"

/* The fields of a protocol buffer start with control characters. Of text, only UTF-16 has them. */
static bool is_binary(struct prof_text file)
{
	if (prof_text_starts(file, "\xff\xfe") || prof_text_starts(file, "\xfe\xff"))
		return false;
	for (size_t i = 0; i < file.len; i++)
		if (iscntrl((unsigned char)file.data[i]) && !isspace((unsigned char)file.data[i]))
			return true;
	return false;
}

static int check_whole(struct prof_text file, struct prof_error *err)
{
	struct prof_wire_field field;
	int got;
	for (struct prof_text rest = file;
	     (got = prof_wire_next(&rest, file.data, &field, err)) > 0;)
		continue;
	return got;
}

static int read_any(struct prof_tf_ops *ops, struct prof_input *in, struct prof_error *err)
{
	if (in->is_directory)
		return prof_fail_file(err, in->name, "is a directory");
	if (prof_input_fill_all(in, err) < 0)
		return -1;
	struct prof_text file = prof_input_window(in);
	if (prof_tf_refuse_text_format(file, err) < 0)
		return -1;
	if (!is_binary(file))
		return prof_tf_ops_read_yaml(ops, in, err);
	if (check_whole(file, err) < 0)
		return -1;
	struct prof_text graph = prof_tf_find_graph(file);
	if (graph.data)
		return prof_tf_ops_read_graph(ops, graph, file.data, err);
	if (prof_tf_is_debug_info(file))
		return prof_tf_ops_read_debug_info(ops, file, file.data, err);
	if (prof_tf_is_op_log(file))
		return prof_tf_ops_read_log(ops, file, file.data, err);
	return prof_fail(err, "--ops takes YAML, a GraphDef, a GraphDebugInfo or an OpLogProto");
}

int prof_tf_ops_load(struct prof_tf_ops *ops, const char *path, struct prof_error *err)
{
	struct prof_input in;
	int result = prof_input_open(&in, path, err) < 0 ? -1 : read_any(ops, &in, err);
	if (result < 0) {
		prof_error_at(err, PROF_PLACE_BYTE, 0);
		prof_error_in(err, path);
	}
	prof_input_close(&in);
	return result;
}
