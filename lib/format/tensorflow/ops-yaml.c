/* Our own file of ops:
 *
 *   ops:
 *     NAME: {type: TYPE, traceback: [[FILE, LINE, FUNCTION], ...]}
 */
#include "base/yaml.h"
#include "format/tensorflow/ops.h"

enum {
	FRAME_FILE,
	FRAME_LINE,
	FRAME_FUNCTION,
	FRAME_FIELDS
};

struct loader {
	struct prof_tf_ops *ops;
	yaml_document_t document;
	/* By node, since aliases let any number of ops share one. */
	const struct prof_tf_traceback **tracebacks;
};

static bool is_null(const yaml_node_t *node)
{
	if (!node || node->type != YAML_SCALAR_NODE)
		return !node;
	struct prof_text text = prof_yaml_text(node);
	return node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
	       (!text.len || prof_text_is(text, "null") || prof_text_is(text, "~"));
}

/* Python adds the text of the line as a fourth field. */
static int add_frame(struct loader *loader, const yaml_node_t *frame, struct prof_error *err)
{
	if (frame->type != YAML_SEQUENCE_NODE ||
	    frame->data.sequence.items.top - frame->data.sequence.items.start < FRAME_FIELDS)
		return prof_yaml_fail(err, frame, "a frame must be [file, line, function]");
	struct prof_text fields[FRAME_FIELDS];
	for (size_t i = 0; i < FRAME_FIELDS; i++) {
		const yaml_node_t *field = yaml_document_get_node(
			&loader->document, frame->data.sequence.items.start[i]);
		if (prof_yaml_expect(field, YAML_SCALAR_NODE, "a frame's field", err) < 0)
			return -1;
		fields[i] = is_null(field) ? PROF_TEXT("") : prof_yaml_text(field);
	}
	int64_t line = 0;
	if (fields[FRAME_LINE].len &&
	    (!prof_parse_int(fields[FRAME_LINE], &line) || line != (int32_t)line))
		return prof_yaml_fail(err, frame, "\"%.*s\" is not a line number",
				      PROF_QUOTE(fields[FRAME_LINE]));
	prof_tf_ops_add_frame(loader->ops, fields[FRAME_FUNCTION], fields[FRAME_FILE],
			      (struct prof_frame){ .line = (int32_t)line });
	return 0;
}

static int add_traceback(struct loader *loader, struct prof_text name, const yaml_node_t *frames,
			 struct prof_error *err)
{
	const struct prof_tf_traceback **known =
		&loader->tracebacks[frames - loader->document.nodes.start];
	if (!*known) {
		if (prof_yaml_expect(frames, YAML_SEQUENCE_NODE, "a traceback", err) < 0)
			return -1;
		for (const yaml_node_item_t *item = frames->data.sequence.items.start;
		     item < frames->data.sequence.items.top; item++)
			if (add_frame(loader, yaml_document_get_node(&loader->document, *item),
				      err) < 0)
				return -1;
		if (!(*known = prof_tf_ops_end_traceback(loader->ops, err)))
			return prof_error_at(err, PROF_PLACE_LINE, frames->start_mark.line + 1);
	}
	prof_tf_ops_set_traceback(loader->ops, name, *known, false);
	return 0;
}

static int add_op(struct loader *loader, const yaml_node_pair_t *pair, struct prof_error *err)
{
	static const char *const keys[] = { "type", "traceback", NULL };
	const yaml_node_t *name = yaml_document_get_node(&loader->document, pair->key);
	const yaml_node_t *op = yaml_document_get_node(&loader->document, pair->value);
	yaml_node_t *values[2];
	if (prof_yaml_expect(name, YAML_SCALAR_NODE, "an op's name", err) < 0 ||
	    prof_yaml_fields(&loader->document, op, keys, values, err) < 0)
		return -1;
	const yaml_node_t *type = values[0], *traceback = values[1];
	if (!is_null(type)) {
		if (prof_yaml_expect(type, YAML_SCALAR_NODE, "a type", err) < 0)
			return -1;
		prof_tf_ops_set_type(loader->ops, prof_yaml_text(name), prof_yaml_text(type));
	}
	return is_null(traceback) ? 0 : add_traceback(loader, prof_yaml_text(name), traceback, err);
}

static int add_ops(struct loader *loader, struct prof_error *err)
{
	static const char *const keys[] = { "ops", NULL };
	yaml_document_t *document = &loader->document;
	yaml_node_t *root = yaml_document_get_root_node(document), *ops = NULL;
	if (root && prof_yaml_fields(document, root, keys, &ops, err) < 0)
		return -1;
	if (!ops)
		return prof_fail_line(err, 1, "there is no \"ops\"");
	if (prof_yaml_expect(ops, YAML_MAPPING_NODE, "ops", err) < 0)
		return -1;
	loader->tracebacks = prof_alloc((size_t)(document->nodes.top - document->nodes.start),
					sizeof *loader->tracebacks);
	if (!loader->tracebacks)
		return prof_fail_memory(err);
	for (const yaml_node_pair_t *pair = ops->data.mapping.pairs.start;
	     pair < ops->data.mapping.pairs.top; pair++)
		if (add_op(loader, pair, err) < 0)
			return -1;
	return 0;
}

int prof_tf_ops_read_yaml(struct prof_tf_ops *ops, struct prof_input *in, struct prof_error *err)
{
	struct loader loader = { .ops = ops };
	if (prof_yaml_load(in, &loader.document, err) < 0)
		return -1;
	int result = add_ops(&loader, err);
	free(loader.tracebacks);
	yaml_document_delete(&loader.document);
	return result;
}
