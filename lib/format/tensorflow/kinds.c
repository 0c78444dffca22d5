#include "format/tensorflow/kinds.h"

#include <ctype.h>

#include "base/wire.h"

/* A GraphDef is field 2 of a MetaGraphDef, which is field 2 of a SavedModel. */
#define GRAPH_WRAPPERS 2

static bool is_printable(struct prof_text text)
{
	for (size_t i = 0; i < text.len; i++)
		if (iscntrl((unsigned char)text.data[i]))
			return false;
	return text.len > 0;
}

/* step_stats, its first dev_stats and that one's device are each field 1. The two around the name
 * may reach past what we see, but the inner one not past the outer. */
bool prof_tf_is_run_metadata(struct prof_text start)
{
	struct prof_wire_field field;
	bool may_be_cut = true;
	for (int level = 0; level < 2; level++) {
		enum prof_wire_status status = prof_wire_take(&start, &field);
		may_be_cut &= status == PROF_WIRE_CUT;
		if ((status != PROF_WIRE_FIELD && !may_be_cut) || field.number != 1 ||
		    field.type != PROF_WIRE_BYTES)
			return false;
		start = field.bytes;
	}
	if (prof_wire_take(&start, &field) != PROF_WIRE_FIELD || field.number != 1 ||
	    field.type != PROF_WIRE_BYTES || !is_printable(field.bytes))
		return false;
	return !start.len || start.data[0] == (2 << 3 | PROF_WIRE_BYTES) ||
	       start.data[0] == (3 << 3 | PROF_WIRE_BYTES);
}

/* Takes the token if it is next, apart from white space and comments. */
static bool skip_token(struct prof_text *rest, const char *token)
{
	while (prof_text_starts(*rest = prof_text_trim(*rest), "#")) {
		prof_text_cut(rest, '\n');
		if (!rest->data)
			*rest = PROF_TEXT("");
	}
	return prof_text_skip(rest, token);
}

const char *prof_tf_text_format(struct prof_text start)
{
	static const struct {
		const char *outer, *inner, *message;
	} starts[] = {
		{ "step_stats", "dev_stats", "RunMetadata" },
		{ "node", "name", "GraphDef" },
		{ "meta_info_def", "", "MetaGraphDef" },
		{ "log_entries", "name", "OpLogProto" },
	};
	for (size_t i = 0; i < PROF_COUNT_OF(starts); i++) {
		struct prof_text rest = start;
		if (!skip_token(&rest, starts[i].outer))
			continue;
		skip_token(&rest, ":");
		if (skip_token(&rest, "{") && skip_token(&rest, starts[i].inner))
			return starts[i].message;
	}
	return NULL;
}

int prof_tf_refuse_text_format(struct prof_text file, struct prof_error *err)
{
	const char *message = prof_tf_text_format(file);
	if (!message)
		return 0;
	return prof_fail_line(err, 1,
			      "this is a TensorFlow %s in protobuf's text format; convert it in "
			      "Python with text_format.Parse(text, %s()).SerializeToString()",
			      message, message);
}

/* Empty if there is none. */
static struct prof_text first_part(struct prof_text message, uint32_t number)
{
	struct prof_wire_field field;
	while (prof_wire_take(&message, &field) == PROF_WIRE_FIELD)
		if (field.number == number && field.type == PROF_WIRE_BYTES)
			return field.bytes;
	return PROF_TEXT("");
}

/* Only a node has both a name and a type. */
struct prof_text prof_tf_find_graph(struct prof_text file)
{
	for (int level = 0; level <= GRAPH_WRAPPERS; level++) {
		struct prof_text node = first_part(file, 1);
		if (is_printable(first_part(node, 1)) && is_printable(first_part(node, 2)))
			return file;
		file = first_part(file, 2);
	}
	return (struct prof_text){ NULL, 0 };
}

/* It starts with the paths of files, and its maps have the names of ops for keys. */
bool prof_tf_is_debug_info(struct prof_text file)
{
	return is_printable(first_part(file, 1)) ||
	       is_printable(first_part(first_part(file, 5), 1));
}

bool prof_tf_is_op_log(struct prof_text file)
{
	return is_printable(first_part(first_part(file, 1), 1));
}
